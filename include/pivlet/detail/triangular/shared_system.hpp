// Triangular factors that many vectors share, and the substitution for a tile of those vectors.
// triangular/shared_proof.hpp proves most of a solve's accuracy beforehand, so no residual is
// needed.
#pragma once

#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/context/vector_tile.hpp"
#include "pivlet/detail/triangular/substitute.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// On the GPU it lies in shared memory, and only one member of the team writes each value.
template <class V>
struct shared_system {
  using T = part_of<V>;
  static constexpr int parts = rows_per_entry<V>;
  static constexpr int capacity = largest_order_in_tiles<V>;
  static constexpr int pitch = pitch_for(capacity);

  V entries[capacity * pitch];
  diagonal_kind lower;
  diagonal_kind upper;
  int order;
  int rows_of_b[most_rows_in_tiles];  // The row of a tile that holds each part of b.
  int rows_of_x[most_rows_in_tiles];
  // A finite x is accurate if ||x|| is over `lowest`, and over each |x_j| times any weight.
  bool has_weights;
  T weights[capacity];
  T lowest;

  PIVLET_HOST_DEVICE PIVLET_INLINE array_view<V> square() { return {entries, pitch, 1}; }
  PIVLET_HOST_DEVICE PIVLET_INLINE triangles<array_view<V>> factors() {
    return {square(), lower, upper};
  }
  /// The row of the factors that an equation went to.
  PIVLET_HOST_DEVICE PIVLET_INLINE int place_of(int equation) const {
    return rows_of_b[equation * parts] / parts;
  }

  /// Solves in place, for the vectors in `rows[0]`, `rows[stride]` and so on, and returns whether
  /// it accepts all. Unless `doubts` is null, it sets the flag there of each that it does not. If
  /// it is null, they are columns of one result, whose largest entry is the measure of their
  /// errors.
  template <bool Checked, class P, int Count>
  PIVLET_HOST_DEVICE PIVLET_INLINE bool solve(bundle<P, Count>* rows, int stride,
                                              [[maybe_unused]] bool* doubts) const {
    // A zero b is in no range, and needs no test. Its bits tell it from a b that is flushed.
    bundle<P, Count> given;
    for_packs<Count>([&](int p) PIVLET_INLINE_LAMBDA { given.packs[p] = constant<P>(0); });
    const int n = order;
    PIVLET_ROLLED
    for (int i = 0; Checked && i < n * parts; ++i) {
      const bundle<P, Count>& row = rows[i * stride];
      for_packs<Count>([&](int p) PIVLET_INLINE_LAMBDA {
        given.packs[p] = with_bits_of(given.packs[p], row.packs[p]);
      });
    }
    substitute<1>(lower, entries, rows, stride);
    substitute<-1>(upper, entries + (n - 1) * (pitch + 1), rows + (n - 1) * parts * stride, stride);
    if constexpr (Checked) {
      return are_accurate(rows, stride, given, doubts);
    } else {
      return true;
    }
  }

 private:
  template <int Count, class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void for_packs(Visit visit) {
    for_each_from<fixed_extent<Count>>(0, Count, visit);
  }

  template <class P>
  PIVLET_HOST_DEVICE PIVLET_INLINE static P with_bits_of(P a, P b) {
    if constexpr (is_real<P>) {
      return bit_cast<P>(bits_of(a) | bits_of(b));
    } else {
      using words = typename P::words;
      return P(typename P::native(words(a.lanes) | words(b.lanes)));
    }
  }

  /// Entry `i` of the vectors in pack `p`.
  template <class P, int Count>
  PIVLET_HOST_DEVICE PIVLET_INLINE static with_part<V, P> entry_at(const bundle<P, Count>* rows,
                                                                   int stride, int i, int p) {
    if constexpr (is_complex<V>) {
      return {rows[2 * i * stride].packs[p], rows[(2 * i + 1) * stride].packs[p]};
    } else {
      return rows[i * stride].packs[p];
    }
  }

  template <class P>
  PIVLET_HOST_DEVICE PIVLET_INLINE static with_part<V, P> spread(V value) {
    if constexpr (is_complex<V>) {
      return {P(value.re), P(value.im)};
    } else {
      return P(value);
    }
  }

  /// Goes forward or backward from the `corner` of a triangle. The sums are in the order that
  /// `acceptance::solve_error` assumes.
  template <int Step, class P, int Count>
  PIVLET_HOST_DEVICE PIVLET_INLINE void substitute(diagonal_kind kind, const V* corner,
                                                   bundle<P, Count>* rows, int stride) const {
    using W = with_part<V, P>;
    const int n = kind == diagonal_kind::absent ? 0 : order;
    PIVLET_ROLLED
    for (int i = kind == diagonal_kind::unit ? 1 : 0; i < n; ++i) {
      const V* coefficients = corner + Step * i * pitch;
      W sums[std::size_t{Count}];
      for_packs<Count>([&](int p)
                           PIVLET_INLINE_LAMBDA { sums[p] = entry_at(rows, stride, Step * i, p); });
      for (int k = 0; k < i; ++k) {
        const W entry = spread<P>(coefficients[Step * k]);
        for_packs<Count>([&](int p) PIVLET_INLINE_LAMBDA {
          sums[p] = multiply_subtract(entry, entry_at(rows, stride, Step * k, p), sums[p]);
        });
      }
      if (kind == diagonal_kind::stored) {
        const divisor<W> pivot(spread<P>(coefficients[Step * i]));
        for_packs<Count>([&](int p) PIVLET_INLINE_LAMBDA { sums[p] = pivot.divide(sums[p]); });
      }
      for_packs<Count>([&](int p) PIVLET_INLINE_LAMBDA {
        rows[Step * i * parts * stride].packs[p] = real_part(sums[p]);
        if constexpr (is_complex<V>) rows[(Step * i * parts + 1) * stride].packs[p] = sums[p].im;
      });
    }
  }

  template <class P, int Count>
  PIVLET_HOST_DEVICE PIVLET_INLINE bool are_accurate(const bundle<P, Count>* rows, int stride,
                                                     const bundle<P, Count>& given,
                                                     bool* doubts) const {
    const int n = order;
    // The last entry to be solved for is at one end, and is finite only if all else was.
    const auto ends = [&](int p) PIVLET_INLINE_LAMBDA {
      return magnitude(entry_at(rows, stride, 0, p)) + magnitude(entry_at(rows, stride, n - 1, p));
    };
    // Without weights, the ends are nearly always enough to show what the full test would.
    mask_of<P> are_plain(!has_weights);
    const P well_over_lowest(4 * lowest);
    for_packs<Count>([&](int p) PIVLET_INLINE_LAMBDA {
      are_plain = both(are_plain, both(is_far_from_overflow(ends(p)), well_over_lowest < ends(p)));
    });
    if (!any(!are_plain)) return true;

    P sizes[std::size_t{Count}];
    P errors[std::size_t{Count}];
    for_packs<Count>([&](int p) PIVLET_INLINE_LAMBDA { sizes[p] = errors[p] = constant<P>(0); });
    PIVLET_ROLLED
    for (int i = 0; i < n; ++i) {
      const P weight(has_weights ? weights[i] : 0);
      for_packs<Count>([&](int p) PIVLET_INLINE_LAMBDA {
        const P size = magnitude(entry_at(rows, stride, i, p));
        sizes[p] = larger(sizes[p], size);
        errors[p] = larger(errors[p], size * weight);
      });
    }
    P largest = constant<P>(0);
    if (doubts == nullptr)
      for_packs<Count>([&](int p) PIVLET_INLINE_LAMBDA { largest = larger(largest, sizes[p]); });

    bool are_accepted = true;
    for (int p = 0; p < Count; ++p) {
      const auto is_in_range = both(is_far_from_overflow(ends(p)), P(lowest) < sizes[p]);
      const auto accepted =
          either(is_zero(given.packs[p]), both(is_in_range, errors[p] < larger(largest, sizes[p])));
      if (!any(!accepted)) continue;
      are_accepted = false;
      constexpr int lanes = lane_traits<P>::lanes;
      const P flags = select(accepted, constant<P>(0), constant<P>(1));
      for (int lane = 0; lane < lanes && doubts != nullptr; ++lane)
        doubts[p * lanes + lane] |= lane_of(flags, lane) > 0;
    }
    return are_accepted;
  }
};

PIVLET_NAMESPACE_END
