// A = L D L^T for one real matrix, by one thread or in one SIMD lane. L has a unit diagonal
// (Higham, chapter 10): that needs no square root, and scaling A by powers of two changes no digit.
// Only the lower triangle of A is read.
#pragma once

#include "pivlet/detail/base/arithmetic.hpp"
#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/cholesky/ldl_certificate.hpp"

PIVLET_NAMESPACE_BEGIN(detail::thread)

/// Checked factors of a matrix with a pivot out of range are refused, and may be anything.
template <class V, class Order, bool Checked>
class ldl_factors {
  using T = scalar_of<V>;
  using square = local_matrix<V, Order, Order>;
  static constexpr std::size_t capacity = Order::capacity;
  /// How many independent sums a loop keeps in registers. That changes no sum's order.
  static constexpr int strip = 4;

 public:
  PIVLET_HOST_DEVICE PIVLET_INLINE V pivot(int k) const { return pivots_[k]; }

  /// Step `k` is this and then `fill_column`. It finds the pivot, from the entry of A's diagonal,
  /// and row `k` of L, whose entries it shows to `visit(j, entry)`.
  template <class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE void finish_row(int k, V pivot, Visit visit) {
    V* own = row(k);
    for_each_from<Order>(0, k, [&](int j) PIVLET_INLINE_LAMBDA {
      const V multiplier = opaque(own[j] * reciprocals_[j]);
      pivot = multiply_subtract(multiplier, own[j], pivot);
      visit(j, multiplier);
      own[j] = multiplier;
    });
    pivots_[k] = pivot;
    reciprocals_[k] = opaque(Checked ? reciprocal_of_normal(pivot) : reciprocal(pivot));
  }

  /// Finds column `k` of L D.
  PIVLET_HOST_DEVICE PIVLET_INLINE void fill_column(const square& a, int k) {
    const int n = a.rows;
    int first = k + 1;
    if constexpr (!Order::is_fixed) {
      PIVLET_ROLLED
      for (; first + strip <= n; first += strip) fill_entries<strip>(a, k, first);
      if (first + 2 <= n) {
        fill_entries<2>(a, k, first);
        first += 2;
      }
    }
    for_each_from<Order>(first, n, [&](int i) PIVLET_INLINE_LAMBDA { fill_entries<1>(a, k, i); });
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void compute(const square& a) {
    for_each_from<Order>(0, a.rows, [&](int k) PIVLET_INLINE_LAMBDA {
      finish_row(k, a(k, k), [](int /*j*/, V /*entry*/) PIVLET_INLINE_LAMBDA {});
      fill_column(a, k);
    });
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> has_positive_pivots(int n) const {
    mask_of<V> are_positive(true);
    for_each_from<Order>(0, n, [&](int k) PIVLET_INLINE_LAMBDA {
      are_positive = both(are_positive, is_positive_pivot(pivots_[k]));
    });
    return are_positive;
  }

  /// Solves with D L^T, in place.
  template <int Columns>
  PIVLET_HOST_DEVICE PIVLET_INLINE void substitute_back(
      local_matrix<V, Order, fixed_extent<Columns>>& x) {
    const int n = x.rows;
    for_each_of<Columns>([&](int c) PIVLET_INLINE_LAMBDA {
      for_each_from<Order>(
          0, n, [&](int i) PIVLET_INLINE_LAMBDA { x(i, c) = opaque(x(i, c) * reciprocals_[i]); });
      for_each_from<Order>(1, n, [&](int back) PIVLET_INLINE_LAMBDA {
        const int k = n - back;
        const V solved = x(k, c);
        for_each_from<Order>(0, k, [&](int i) PIVLET_INLINE_LAMBDA {
          x(i, c) = multiply_subtract(row(k)[i], solved, x(i, c));
        });
      });
    });
  }

  /// The diagonal of the inverse, with room after it for the last strip.
  struct diagonal {
    V entries[capacity + (Order::is_fixed ? 0 : strip - 1)];
  };
  PIVLET_HOST_DEVICE PIVLET_INLINE void invert_diagonal(Order order, diagonal& found) {
    constexpr int width = Order::is_fixed ? 1 : strip;
    for_each_from<Order>(0, (order + width - 1) / width, [&](int part) PIVLET_INLINE_LAMBDA {
      invert_diagonal<width>(order, part * width, found.entries);
    });
  }

  /// X = W^T D^-1 W, where W is the inverse of L, which it replaces.
  PIVLET_HOST_DEVICE PIVLET_INLINE void invert(square& x) {
    const int n = x.rows;
    for_each_from<Order>(1, n, [&](int i) PIVLET_INLINE_LAMBDA {
      for_each_from<Order>(0, i, [&](int j) PIVLET_INLINE_LAMBDA {
        V sum = -row(i)[j];
        for_each_from<Order>(j + 1, i, [&](int k) PIVLET_INLINE_LAMBDA {
          sum = multiply_subtract(row(i)[k], row(k)[j], sum);
        });
        row(i)[j] = opaque(sum);
      });
    });
    for_each_from<Order>(0, n, [&](int k) PIVLET_INLINE_LAMBDA {
      x(k, k) = reciprocals_[k];
      for_each_from<Order>(0, k, [&](int i) PIVLET_INLINE_LAMBDA {
        x(i, k) = x(k, i) = opaque(row(k)[i] * reciprocals_[k]);
        for_each_from<Order>(0, i + 1, [&](int j) PIVLET_INLINE_LAMBDA {
          x(j, i) = x(i, j) = multiply_add(x(k, i), row(k)[j], x(i, j));
        });
      });
    });
  }

 private:
  /// Row `i` of the packed lower triangle. It holds L D until step `i`, and L afterwards.
  PIVLET_HOST_DEVICE PIVLET_INLINE V* row(int i) { return lower_ + i * (i - 1) / 2; }

  template <int Count>
  PIVLET_HOST_DEVICE PIVLET_INLINE void fill_entries(const square& a, int k, int first) {
    V sums[std::size_t{Count}];
    for_each_of<Count>([&](int c) PIVLET_INLINE_LAMBDA { sums[c] = a(first + c, k); });
    for_each_from<Order>(0, k, [&](int j) PIVLET_INLINE_LAMBDA {
      const V multiplier = row(k)[j];
      for_each_of<Count>([&](int c) PIVLET_INLINE_LAMBDA {
        sums[c] = multiply_subtract(multiplier, row(first + c)[j], sums[c]);
      });
    });
    for_each_of<Count>([&](int c) PIVLET_INLINE_LAMBDA { row(first + c)[k] = sums[c]; });
  }

  /// `Count` entries of the inverse's diagonal, from `first` on, through those columns of the
  /// inverse of L. Any past the order come out as zero.
  template <int Count>
  PIVLET_HOST_DEVICE PIVLET_INLINE void invert_diagonal(Order order, int first, V* entries) {
    local_matrix<V, Order, fixed_extent<Count>> columns(order, {});
    const int n = order;
    V totals[std::size_t{Count}];
    for_each_of<Count>(
        [&](int c) PIVLET_INLINE_LAMBDA { totals[c] = c == 0 ? reciprocals_[first] : V(T{0}); });
    for_each_from<Order>(first + 1, n, [&](int k) PIVLET_INLINE_LAMBDA {
      V sums[std::size_t{Count}];
      for_each_of<Count>([&](int c) PIVLET_INLINE_LAMBDA {
        sums[c] = c == 0 ? -row(k)[first] : V(k == first + c ? T{1} : T{0});
      });
      for_each_from<Order>(first + 1, k, [&](int j) PIVLET_INLINE_LAMBDA {
        const V multiplier = row(k)[j];
        for_each_of<Count>([&](int c) PIVLET_INLINE_LAMBDA {
          sums[c] = multiply_subtract(multiplier, columns(j, c), sums[c]);
        });
      });
      for_each_of<Count>([&](int c) PIVLET_INLINE_LAMBDA {
        columns(k, c) = sums[c];
        totals[c] = multiply_add(opaque(sums[c] * reciprocals_[k]), sums[c], totals[c]);
      });
    });
    for_each_of<Count>([&](int c) PIVLET_INLINE_LAMBDA { entries[first + c] = totals[c]; });
  }

  V lower_[capacity * (capacity - 1) / 2 + 1];
  V pivots_[capacity];
  V reciprocals_[capacity];
};

PIVLET_NAMESPACE_END
