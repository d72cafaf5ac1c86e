// Sums along the rows of a large matrix that is contiguous along one axis, on the CPU. Each is
// split between lanes, so it has fewer roundings in a row than one that goes entry by entry.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/pack.hpp"
#include "pivlet/detail/base/row_pack.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/context/passes.hpp"
#include "pivlet/layout.hpp"

#if PIVLET_SIMD_BYTES != 0

PIVLET_NAMESPACE_BEGIN(detail::host)

template <class Run>
PIVLET_INLINE Run add_product(Run a, Run b, Run sum) {
  if constexpr (is_complex<Run>) {
    return {multiply_subtract(a.im, b.im, multiply_add(a.re, b.re, sum.re)),
            multiply_add(a.im, b.re, multiply_add(a.re, b.im, sum.im))};
  } else {
    return multiply_add(a, b, sum);
  }
}

/// Finds `A x`, or `|A| x` if `OfMagnitudes`, in the precision of `Part`, with the rows of A
/// scaled.
template <class V, class Part, bool OfMagnitudes>
class row_sums {
  using T = part_of<V>;
  using P = widest_pack<Part>;
  using Sum = std::conditional_t<OfMagnitudes, Part, with_part<V, Part>>;
  using run = run_of<Sum>;
  static constexpr int lanes = lanes_of<Part>;
  static constexpr int block = is_complex<Sum> ? lanes : block_order<Part>;
  // A wider sum cannot leave its range, so it can be scaled afterwards.
  static constexpr bool scales_entries = std::is_same_v<T, Part>;

 public:
  PIVLET_ONE_COPY static void find(const strided_matrix<const V>& given, int n, const T* scales,
                                   const Sum* x, Sum* sums) {
    const strided_matrix<const V> a = given;
    if (a.column_stride == 1) {
      for_each_run<block>(n,
                          [&](int i) { across(&a(i), a.row_stride, n, scales + i, x, sums + i); });
    } else {
      down(a.data, a.column_stride, n, scales, x, sums);
    }
  }

 private:
  PIVLET_INLINE static run add_term(const V* source, P scale, run unknown, run sum) {
    auto entries = load_as<Part>(source);
    if constexpr (scales_entries) entries = opaque(entries * scale);
    if constexpr (OfMagnitudes) {
      return multiply_add(magnitude(entries), unknown, sum);
    } else {
      return add_product(entries, unknown, sum);
    }
  }

  PIVLET_INLINE static void deliver(run total, const T* scales, Sum* sums) {
    store_run(sums, scales_entries ? total : total * load_as<Part>(scales));
  }

  /// For a matrix whose rows are contiguous: the sums of `block` rows.
  PIVLET_INLINE static void across(const V* top, std::ptrdiff_t pitch, int n, const T* scales,
                                   const Sum* x, Sum* sums) {
    run totals[std::size_t{block}] = {};
    const auto add = [&](std::ptrdiff_t j, run unknowns) PIVLET_INLINE_LAMBDA {
      unrolled<block>([&](int i) PIVLET_INLINE_LAMBDA {
        totals[i] = add_term(top + i * pitch + j, P(Part{scales[i]}), unknowns, totals[i]);
      });
    };
    const int head = first_run<lanes>(n);
    add(0, select(entry_indices<Part>() < constant<P>(head), load_as<Part>(x), constant<run>(0)));
    for (std::ptrdiff_t j = head; j < n; j += lanes) add(j, load_as<Part>(x + j));
    unrolled<block / lanes>([&](int p) PIVLET_INLINE_LAMBDA {
      deliver(sum_each(totals + p * lanes), scales + p * lanes, sums + p * lanes);
    });
  }

  /// For one whose columns are: all the sums, from a few columns at a time.
  PIVLET_INLINE static void down(const V* a, std::ptrdiff_t pitch, int n, const T* scales,
                                 const Sum* x, Sum* sums) {
    constexpr int few = is_complex<V> ? 4 : 8;
    run totals[std::size_t{largest_order / lanes}];
    for_each_run<few>(n, [&](int j) PIVLET_INLINE_LAMBDA {
      run unknowns[few];
      unrolled<few>([&](int k) PIVLET_INLINE_LAMBDA {
        unknowns[k] = spread_entry(j > 0 || k < first_run<few>(n) ? x[j + k] : constant<Sum>(0));
      });
      run* total = totals;
      for_each_run<lanes>(n, [&](int i) PIVLET_INLINE_LAMBDA {
        run sum = j == 0 ? constant<run>(0) : *total;
        unrolled<few>([&](int k) PIVLET_INLINE_LAMBDA {
          sum = add_term(a + (j + k) * pitch + i, load_as<Part>(scales + i), unknowns[k], sum);
        });
        *total++ = sum;
      });
    });
    const run* total = totals;
    for_each_run<lanes>(
        n, [&](int i) PIVLET_INLINE_LAMBDA { deliver(*total++, scales + i, sums + i); });
  }
};

/// For each row of a triangle without its diagonal, a total of its terms `t(i, j) x[j]`. Unless
/// they are `products`, no `x[j]` is negative. A NaN is passed on, perhaps to other rows too.
///
/// It takes a few *lines* at a time: rows or columns, whichever are contiguous.
template <class V, total_of Kind>
class triangle_terms {
  static constexpr bool is_signed = Kind == total_of::products;
  using Part = std::conditional_t<is_signed, double, part_of<V>>;
  using Sum = std::conditional_t<is_signed, with_part<V, double>, Part>;
  using P = widest_pack<Part>;
  using run = run_of<Sum>;
  static constexpr int lanes = lanes_of<Part>;

 public:
  PIVLET_ONE_COPY static void find(const strided_matrix<const V>& given, int n, bool is_upper,
                                   const Sum* x, Sum* totals) {
    const strided_matrix<const V> t = given;
    if (t.column_stride == 1) {
      for_each_run<lanes>(n, [&](int top) PIVLET_INLINE_LAMBDA {
        run of_row[std::size_t{lanes}] = {};
        for_each_part(&t(top), t.row_stride, top, n, is_upper,
                      [&](int j, auto entries) PIVLET_INLINE_LAMBDA {
                        const run unknowns = load_as<Part>(x + j);
                        unrolled<lanes>([&](int l) PIVLET_INLINE_LAMBDA {
                          of_row[l] = add(of_row[l], entries(l), unknowns);
                        });
                      });
        if constexpr (Kind == total_of::largest) {
          store_run(totals + top, fold_each<P>([&](int l) { return of_row[l]; },
                                               [](P a, P b) { return larger_magnitude(a, b); }));
        } else {
          store_run(totals + top, sum_each(of_row));
        }
      });
      return;
    }
    for (int i = 0; i < n; ++i) totals[i] = constant<Sum>(0);
    for_each_run<lanes>(n, [&](int left) PIVLET_INLINE_LAMBDA {
      run unknowns[std::size_t{lanes}];
      unrolled<lanes>([&](int l) PIVLET_INLINE_LAMBDA {
        const bool is_new = left > 0 || l < first_run<lanes>(n);
        unknowns[l] = spread_entry(is_new ? x[left + l] : constant<Sum>(0));
      });
      for_each_part(&t(0, left), t.column_stride, left, n, !is_upper,
                    [&](int i, auto entries) PIVLET_INLINE_LAMBDA {
                      run total = load_as<Part>(totals + i);
                      unrolled<lanes>([&](int l) PIVLET_INLINE_LAMBDA {
                        total = add(total, entries(l), unknowns[l]);
                      });
                      store_run(totals + i, total);
                    });
    });
  }

 private:
  PIVLET_INLINE static run add(run total, run_of<V, Part> entries, run unknowns) {
    if constexpr (is_signed) {
      return add_product(entries, unknowns, total);
    } else if constexpr (Kind == total_of::magnitudes && !is_complex<V>) {
      return multiply_add(magnitude(entries), unknowns, total);
    } else {  // A complex entry's own magnitude could overflow.
      const P term = magnitude(opaque(entries * unknowns));
      if constexpr (Kind == total_of::largest) return larger_magnitude(total, term);
      return Kind == total_of::squares ? multiply_add(term, term, total) : total + term;
    }
  }

  /// For the lines from `index` on, calls `visit(start, entries)` for runs that cover their parts
  /// after the diagonal, or before it. `entries(l)` is a line's run, with zeros for the other
  /// lanes.
  template <class Visit>
  PIVLET_INLINE static void for_each_part(const V* lines, std::ptrdiff_t pitch, int index, int n,
                                          bool is_after, Visit visit) {
    const int first = is_after ? index + lanes : 0;
    const int last = is_after ? n : index;
    const int head = (last - first) & (lanes - 1);
    const P sign = constant<P>(is_after ? -1 : 1);
    const P order = entry_indices<Part>() * sign;
    // The run on the diagonal, and then any short one.
    for (int part = 0; part < (head > 0 ? 2 : 1); ++part) {
      const int start = part == 0 ? index : is_after ? first + head - lanes : 0;
      P limit = constant<P>(part == 0 ? 0 : is_after ? head + 1 - lanes : head);
      const P step = part == 0 ? sign : constant<P>(0);
      visit(start, [&](int l) PIVLET_INLINE_LAMBDA {
        const auto is_inside = order < limit;
        limit = limit + step;
        return select(is_inside, load_as<Part>(lines + l * pitch + start),
                      constant<run_of<V, Part>>(0));
      });
    }
    for (int start = first + head; start < last; start += lanes)
      visit(start,
            [&](int l) PIVLET_INLINE_LAMBDA { return load_as<Part>(lines + l * pitch + start); });
  }
};

/// The largest magnitude in each column of a matrix with contiguous rows. If `Upper`, only down to
/// the diagonal, and a NaN is passed on.
template <bool Upper, class V, class T>
PIVLET_ONE_COPY void find_column_sizes(const V* a, std::ptrdiff_t pitch, int n, T* sizes) {
  using P = widest_pack<T>;
  for_each_run<lanes_of<T>>(n, [&](int j) PIVLET_INLINE_LAMBDA {
    const auto row = [&](std::ptrdiff_t i)
                         PIVLET_INLINE_LAMBDA { return magnitude(load_as<T>(a + i * pitch + j)); };
    P size(T{0});
    if constexpr (Upper) {
      for (int i = 0; i < j; ++i) size = larger_magnitude(size, row(i));
      for (int i = 0; i < lanes_of<T>; ++i)
        size =
            select(entry_indices<T>() < constant<P>(i), size, larger_magnitude(size, row(j + i)));
    } else {
      for_each_run<4>(n, [&](int i) PIVLET_INLINE_LAMBDA {
        size = larger(size, larger(larger(row(i), row(i + 1)), larger(row(i + 2), row(i + 3))));
      });
    }
    store_row_pack(sizes + j, size);
  });
}

PIVLET_NAMESPACE_END

#endif
