// The CPU's forward substitution for one or two right-hand sides, as BLAS's trsv. A SIMD pack holds
// a run of neighbouring rows.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/pack.hpp"
#include "pivlet/detail/base/pack_transpose.hpp"
#include "pivlet/detail/base/row_pack.hpp"
#include "pivlet/detail/triangular/probe_rhs.hpp"

#if PIVLET_SIMD_BYTES != 0

PIVLET_NAMESPACE_BEGIN(detail::host)

/// A pack split into 16-byte pieces. Each row waits for a shuffle of the unknown before it, and
/// shuffles are quickest within 16 bytes.
template <class T>
struct pack_in_pieces {
  using piece = pack<T, 16>;
  static constexpr int length = lane_traits<piece>::lanes;

  piece part[std::size_t{lanes_of<T> / length}];

  pack_in_pieces() = default;
  PIVLET_INLINE explicit pack_in_pieces(widest_pack<T> values) {
    unrolled<lanes_of<T> / length>([&](int p) PIVLET_INLINE_LAMBDA {
      part[p] = piece_of(values, p * length, std::make_integer_sequence<int, length>{});
    });
  }

  PIVLET_INLINE widest_pack<T> whole() const {
    return join(std::make_integer_sequence<int, lanes_of<T>>{});
  }

 private:
  template <int... Lane>
  PIVLET_INLINE static piece piece_of(widest_pack<T> values, int first,
                                      std::integer_sequence<int, Lane...> /*lanes*/) {
    return piece(typename piece::native{values.lanes[first + Lane]...});
  }
  template <int... Lane>
  PIVLET_INLINE widest_pack<T> join(
      [[maybe_unused]] std::integer_sequence<int, Lane...> lanes) const {
#if PIVLET_SIMD_BYTES == 32 && !defined(__clang__)
    using quad = typename simd_register<float, 16>::type;
    return widest_pack<T>(typename widest_pack<T>::native(__builtin_ia32_vinsertf128_ps256(
        __builtin_ia32_ps256_ps(quad(part[0].lanes)), quad(part[1].lanes), 1)));
#else
    return widest_pack<T>(
        typename widest_pack<T>::native{part[Lane / length].lanes[Lane % length]...});
#endif
  }
};

/// Solves rows [from, to) of the small triangle that starts at row `top`, for pivots of any size.
template <class T>
PIVLET_ONE_COPY void solve_in_scalars(array_view<T> t, array_view<T> x, probe_rhs<T> probe, int top,
                                      int from, int to) {
  for (int i = from; i < to; ++i) {
    T sum = x(i);
    for (int k = from; k < i; ++k) sum = multiply_subtract(t(i, k), x(k), sum);
    if (probe.is_added) sum += with_sign_of(probe.size(top + i), sum);
    x(i) = divisor<T>(t(i, i)).divide(sum);
  }
}

/// Solves for `RhsCount` columns in place. They and one axis of the triangle have the stride
/// `Step`, which is 1 or -1; packs keep the order of memory. Entries near the diagonal of the other
/// triangle are loaded, and ignored.
template <class T, int Step, int RhsCount>
class column_solver {
  using P = widest_pack<T>;
  using transposer = piece_transposer<T>;
  static constexpr int lanes = lanes_of<T>;
  static constexpr int length = transposer::length;
  using pieces = pack_in_pieces<T>;
  using piece = typename pieces::piece;
  using square = P[std::size_t{lanes}];
  using per_rhs = P[std::size_t{RhsCount}];

 public:
  struct problem {
    const T* entries;
    std::ptrdiff_t pitch;  // The other axis's stride.
    int order;
    bool is_unit;
    T* x[std::size_t{RhsCount}];
    probe_rhs<T> probe[std::size_t{RhsCount}];  // Added to all the columns, or to none.
  };

  /// For contiguous rows. Each run of rows subtracts its products with the unknowns so far. If the
  /// order is not a whole number of runs, the last run overlaps rows that are already solved.
  PIVLET_ONE_COPY static void along_rows(const problem& task) {
    const int n = task.order;
    const std::ptrdiff_t lane_pitch = Step * task.pitch;
    for (int first = 0; first < n; first += lanes) {
      const int top = least(first, n - lanes);
      const T* const rows = task.entries + (top + lane_of(0)) * task.pitch;
      per_rhs x;
      for_each_rhs([&](int rhs) PIVLET_INLINE_LAMBDA {
        square sums = {};
        for (int k = 0; k < first; k += lanes) {
          const P unknowns = load_row_pack(run_at(task.x[rhs], k));
          unrolled<lanes>([&](int l) PIVLET_INLINE_LAMBDA {
            sums[l] =
                multiply_add(load_row_pack(run_at(rows + l * lane_pitch, k)), unknowns, sums[l]);
          });
        }
        x[rhs] = load_row_pack(run_at(task.x[rhs], top));
        if (first > 0) x[rhs] = x[rhs] - sum_each(sums);
      });

      square columns;
      unrolled<lanes / length>([&](int p) PIVLET_INLINE_LAMBDA {
        const int l = p * length;
        transposer::load(run_at(rows, top) + l, lane_pitch, columns + l);
      });
      solve_run(task, top, columns, first - top, lanes, x);
      for_each_rhs([&](int rhs) PIVLET_INLINE_LAMBDA {
        T* const place = run_at(task.x[rhs], top);
        if (top < first) x[rhs] = select(is_before(first - top), load_row_pack(place), x[rhs]);
        store_row_pack(place, x[rhs]);
      });
    }
  }

  /// For contiguous columns. Each run of unknowns is solved for, and its products are subtracted
  /// from the later rows. Only the first run can be short.
  PIVLET_ONE_COPY static void along_columns(const problem& task) {
    const int n = task.order;
    const std::ptrdiff_t pitch = task.pitch;
    const int head = first_run<lanes>(n);
    T short_run[std::size_t{RhsCount}][std::size_t{lanes}];
    for (int first = 0, last = head; first < n; first = last, last += lanes) {
      const T* const entries = task.entries + first * pitch;
      square columns;
      unrolled<lanes>([&](int k) PIVLET_INLINE_LAMBDA {
        columns[lane_of(k)] = load_row_pack(run_at(entries + k * pitch, first));
      });
      per_rhs x;
      T* solved[std::size_t{RhsCount}];
      for_each_rhs([&](int rhs) PIVLET_INLINE_LAMBDA {
        x[rhs] = load_row_pack(run_at(task.x[rhs], first));
        solved[rhs] = first == 0 ? short_run[rhs] : run_at(task.x[rhs], first);
      });
      solve_run(task, first, columns, 0, last - first, x);
      for_each_rhs([&](int rhs) PIVLET_INLINE_LAMBDA { store_row_pack(solved[rhs], x[rhs]); });

      for (int i = last; i < n; i += lanes) {
        const auto subtract_column = [&](int k) PIVLET_INLINE_LAMBDA {
          const P column = load_row_pack(run_at(entries + k * pitch, i));
          for_each_rhs([&](int rhs) PIVLET_INLINE_LAMBDA {
            x[rhs] = subtract_product(column, P(solved[rhs][lane_of(k)]), x[rhs]);
          });
        };
        for_each_rhs([&](int rhs)
                         PIVLET_INLINE_LAMBDA { x[rhs] = load_row_pack(run_at(task.x[rhs], i)); });
        if (last < lanes) {
          for (int k = 0; k < head; ++k) subtract_column(k);
        } else {
          unrolled<lanes>(subtract_column);
        }
        for_each_rhs([&](int rhs)
                         PIVLET_INLINE_LAMBDA { store_row_pack(run_at(task.x[rhs], i), x[rhs]); });
      }
    }
    for_each_rhs([&](int rhs) PIVLET_INLINE_LAMBDA {
      T* const place = run_at(task.x[rhs], 0);
      store_row_pack(place,
                     select(is_before(head), load_row_pack(short_run[rhs]), load_row_pack(place)));
    });
  }

 private:
  /// The lane that holds a run's entry `k`.
  static constexpr int lane_of(int k) { return Step > 0 ? k : lanes - 1 - k; }

  /// Where the pack of the entries from `index` on begins.
  template <class Entry>
  PIVLET_INLINE static Entry* run_at(Entry* start, std::ptrdiff_t index) {
    return Step > 0 ? start + index : start - index - (lanes - 1);
  }

  PIVLET_INLINE static mask_of<P> is_before(int k) {
    const P boundary(static_cast<T>(lane_of(k)));
    return Step > 0 ? entry_indices<T>() < boundary : boundary < entry_indices<T>();
  }

  template <class Visit>
  PIVLET_INLINE static void for_each_rhs(const Visit& visit) {
    unrolled<RhsCount>(visit);
  }

  /// Solves for entries [from, to) of the run of rows at `top`, and leaves garbage in the others.
  /// `columns` is the run's block on the diagonal.
  PIVLET_INLINE static void solve_run(const problem& task, int top, const square& columns, int from,
                                      int to, per_rhs& x) {
    const bool is_unit = task.is_unit;
    const bool has_probe = task.probe[0].is_added;
    P diagonal(T{1});
    if (!is_unit) {
      visit_lanes([&](auto l) PIVLET_INLINE_LAMBDA {
        constexpr int lane = decltype(l)::value;
        diagonal = take_lanes<lane, lane + 1>(columns[lane], diagonal);
      });
    }
    // Extreme pivots need a `divisor`, whose extra multiplication ordinary ones are spared.
    const P size = magnitude(diagonal);
    if (PIVLET_UNLIKELY(any(either(size < P(T{real_traits<T>::smallest_safe}),
                                   P(1 / real_traits<T>::smallest_safe) < size))))
      return solve_with_care(task, top, columns, from, to, x);
    const pieces reciprocals(opaque(reciprocal_of_normal(diagonal)));

    pieces sums[std::size_t{RhsCount}];
    pieces sizes[std::size_t{RhsCount}] = {};
    for_each_rhs([&](int rhs) PIVLET_INLINE_LAMBDA {
      sums[rhs] = pieces(x[rhs]);
      if (has_probe) sizes[rhs] = pieces(probe_sizes(task.probe[rhs], top));
    });
    pieces solved[std::size_t{RhsCount}] = {};
    visit_lanes([&](auto step) PIVLET_INLINE_LAMBDA {
      constexpr int k = decltype(step)::value;
      constexpr int own = lane_of(k) / length;
      constexpr int lane = lane_of(k) % length;
      if (PIVLET_UNLIKELY(k < from || k >= to)) return;
      const pieces column(columns[lane_of(k)]);
      for_each_rhs([&](int rhs) PIVLET_INLINE_LAMBDA {
        piece unknowns = sums[rhs].part[own];
        if (has_probe) unknowns = unknowns + with_sign_of(sizes[rhs].part[own], unknowns);
        if (!is_unit) unknowns = opaque(unknowns) * reciprocals.part[own];
        solved[rhs].part[own] = take_lanes<lane, lane + 1>(unknowns, solved[rhs].part[own]);
        const auto unknown = spread_lane<lane>(unknowns).lanes;
        unrolled<lanes / length - (k + 1) / length>([&](int later) PIVLET_INLINE_LAMBDA {
          const int p = lane_of(lanes - 1 - later * length) / length;
          sums[rhs].part[p].lanes -= column.part[p].lanes * unknown;
        });
      });
    });
    for_each_rhs([&](int rhs) PIVLET_INLINE_LAMBDA { x[rhs] = solved[rhs].whole(); });
  }

  PIVLET_INLINE static void solve_with_care(const problem& task, int top, const square& columns,
                                            int from, int to, per_rhs& x) {
    T t[std::size_t{lanes}][std::size_t{lanes}];
    T sums[std::size_t{RhsCount}][std::size_t{lanes}];
    unrolled<lanes>([&](int l) PIVLET_INLINE_LAMBDA { store_row_pack(t[l], columns[l]); });
    for_each_rhs([&](int rhs) PIVLET_INLINE_LAMBDA { store_row_pack(sums[rhs], x[rhs]); });
    for (int rhs = 0; rhs < RhsCount; ++rhs) {
      solve_in_scalars<T>({&t[lane_of(0)][lane_of(0)], Step, Step * lanes},
                          {&sums[rhs][lane_of(0)], Step, 1}, task.probe[rhs], top, from, to);
    }
    for_each_rhs([&](int rhs) PIVLET_INLINE_LAMBDA { x[rhs] = load_row_pack(sums[rhs]); });
  }

  PIVLET_INLINE static P probe_sizes(probe_rhs<T> probe, int top) {
    P sizes = load_as<T>(size_table.of_row + top);
    if (probe.sizes != nullptr) sizes = sizes * load_row_pack(probe.sizes + top);
    return flip_lanes<lane_of(0)>(sizes);
  }

  template <class Visit, int... Lane>
  PIVLET_INLINE static void visit_lanes(const Visit& visit,
                                        std::integer_sequence<int, Lane...> /*lanes*/) {
    (visit(std::integral_constant<int, Lane>{}), ...);
  }
  template <class Visit>
  PIVLET_INLINE static void visit_lanes(const Visit& visit) {
    visit_lanes(visit, std::make_integer_sequence<int, lanes>{});
  }
};

PIVLET_NAMESPACE_END

#endif
