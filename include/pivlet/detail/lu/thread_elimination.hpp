// LU with partial pivoting (Higham, chapter 9) of one system, by one thread or in one SIMD lane.
// The right-hand sides are eliminated along with the matrix, so the solve itself never needs L.
#pragma once

#include "pivlet/detail/base/arithmetic.hpp"
#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/triangular/certificate.hpp"

PIVLET_NAMESPACE_BEGIN(detail::thread)

/// The augmented matrix [A | B] on its way to [U | L^-1 P B]. If checked, one more column starts as
/// ones and takes the multipliers' magnitudes, and so becomes a bound on |L^-1| 1.
template <class V, class Order, int RhsCount, bool Checked>
class elimination {
  using T = scalar_of<V>;
  static constexpr int extra_columns = RhsCount + (Checked ? 1 : 0);

 public:
  static constexpr int capacity = Order::capacity;
  static constexpr int stride = capacity + extra_columns;

  /// Whether L is kept, for `complete_lower` and the O(n^3) bound. At the unrolled orders, too few
  /// matrices fail the O(n^2) bound to be worth the registers.
  static constexpr bool keeps_lower = Checked && !Order::is_fixed;

  /// Takes only the order from `source`.
  template <class A>
  PIVLET_HOST_DEVICE PIVLET_INLINE explicit elimination(const A& source) : order_(source.rows) {}

  PIVLET_HOST_DEVICE PIVLET_INLINE int order() const { return order_; }

  PIVLET_HOST_DEVICE PIVLET_INLINE V& a(int row, int column) { return rows_[row][column]; }
  PIVLET_HOST_DEVICE PIVLET_INLINE V& b(int row, int rhs) { return rows_[row][order_ + rhs]; }
  PIVLET_HOST_DEVICE PIVLET_INLINE V& bound(int row) { return b(row, RhsCount); }

  /// For the passes over A before and after the elimination. Calls `visit(first, count)` for runs
  /// of rows, where `count` is a `fixed_extent`. A loop over several rows keeps their sums in
  /// flight.
  template <class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE void for_each_run(Visit visit) {
    const int n = order_;
    int first = 0;
    if constexpr (!Order::is_fixed) {
      for (; first + 4 <= n; first += 4) visit(first, fixed_extent<4>{});
    }
    PIVLET_UNROLL(Order)
    for (int i = first; i < n; ++i) visit(i, fixed_extent<1>{});
  }

  /// Leaves the pivots' reciprocals on the diagonal. Returns whether every pivot was usable.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> triangulate() {
    const int n = order_;
    mask_of<V> usable(true);
    PIVLET_UNROLL(Order)
    for (int k = 0; k < n; ++k) {
      swap_in_pivot(k);
      if constexpr (Checked) {
        a(k, k) = reciprocal_of_normal(a(k, k));
      } else {
        usable = both(usable, is_usable_divisor(a(k, k)));
        a(k, k) = reciprocal(a(k, k));
      }
      eliminate_below(k);
    }
    return usable;
  }

  /// If checked, it also solves for z >= |U^-1| |L^-1| 1, and returns what that shows.
  template <class X>
  PIVLET_HOST_DEVICE PIVLET_INLINE factor_evidence<V> substitute_back(X& x) {
    const int n = order_;
    factor_evidence<V> evidence;
    [[maybe_unused]] V z[std::size_t{Order::capacity}];
    PIVLET_UNROLL(Order)
    for (int i = n - 1; i >= 0; --i) {
      V sums[std::size_t{extra_columns}];
      for_each_of<extra_columns>([&](int rhs) PIVLET_INLINE_LAMBDA { sums[rhs] = b(i, rhs); });
      PIVLET_UNROLL(Order)
      for (int j = n - 1; j > i; --j) {
        for_each_of<RhsCount>([&](int rhs) PIVLET_INLINE_LAMBDA {
          sums[rhs] = multiply_subtract(a(i, j), x(j, rhs), sums[rhs]);
        });
        if constexpr (Checked)
          sums[RhsCount] = multiply_add(magnitude(a(i, j)), z[j], sums[RhsCount]);
      }
      for_each_of<RhsCount>([&](int rhs) PIVLET_INLINE_LAMBDA { x(i, rhs) = sums[rhs] * a(i, i); });
      if constexpr (Checked) {
        z[i] = sums[RhsCount] * magnitude(a(i, i));
        // Row i of |U| z is the sum, from the diagonal, plus the sum less `bound(i)`, from the
        // rest.
        const V growth = multiply_add(V(T{2}), sums[RhsCount], -bound(i));
        evidence.add_row(acceptance::elimination_error<T>(i), z[i], growth);
      }
    }
    return evidence;
  }

  /// Leaves L below the diagonal, by making the exchanges that were put off. Call it only once.
  PIVLET_HOST_DEVICE void complete_lower() {
    const int n = order_;
    for (int k = 1; k < n; ++k) {
      for (int i = k + 1; i < n; ++i) {
        const mask_of<V> is_pivot = pivot_place(k) == V(static_cast<T>(i));
        if (!any(is_pivot)) continue;
        for (int j = 0; j < k; ++j) exchange_if(is_pivot, a(k, j), a(i, j));
      }
    }
  }

 protected:
  /// Where step `k` found its pivot. Each kind of elimination has its own encoding.
  PIVLET_HOST_DEVICE PIVLET_INLINE V& pivot_place(int k) { return rows_[Order::capacity][k]; }

 private:
  PIVLET_HOST_DEVICE PIVLET_INLINE static void exchange_if(mask_of<V> wanted, V& upper, V& lower) {
    const V before = upper;
    upper = select(wanted, lower, before);
    lower = select(wanted, before, lower);
  }

  /// Lanes disagree on the pivot row, and registers cannot be indexed, so rows move by selects.
  PIVLET_HOST_DEVICE PIVLET_INLINE void swap_in_pivot(int k) {
    const int n = order_;
    V largest = magnitude(a(k, k));
    V pivot_row(static_cast<T>(k));
    PIVLET_UNROLL(Order)
    PIVLET_FOR_FROM (i, k + 1, n) {
      const V candidate = magnitude(a(i, k));
      pivot_row = select(candidate > largest, V(static_cast<T>(i)), pivot_row);
      largest = larger(candidate, largest);
    }
    if constexpr (keeps_lower) pivot_place(k) = pivot_row;
    PIVLET_UNROLL(Order)
    PIVLET_FOR_FROM (i, k + 1, n) {
      const mask_of<V> is_pivot = pivot_row == V(static_cast<T>(i));
      if constexpr (!Order::is_fixed) {
        if (!any(is_pivot)) continue;
      }
      PIVLET_UNROLL(Order)
      PIVLET_FOR_FROM (j, k, n + extra_columns) {
        exchange_if(is_pivot, rows_[k][j], rows_[i][j]);
      }
    }
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void eliminate_below(int k) {
    const int n = order_;
    PIVLET_UNROLL(Order)
    PIVLET_FOR_FROM (i, k + 1, n) {
      const V multiplier = a(i, k) * a(k, k);
      PIVLET_UNROLL(Order)
      PIVLET_FOR_FROM (j, k + 1, n + RhsCount) {
        rows_[i][j] = multiply_subtract(multiplier, rows_[k][j], rows_[i][j]);
      }
      if constexpr (Checked) bound(i) = multiply_add(magnitude(multiplier), bound(k), bound(i));
      if constexpr (keeps_lower) a(i, k) = multiplier;
    }
  }

  Order order_;
  V rows_[std::size_t{Order::capacity} + keeps_lower][std::size_t{stride}];
};

PIVLET_NAMESPACE_END
