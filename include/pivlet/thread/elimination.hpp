// LU with partial pivoting of one system, by one thread or in one SIMD lane. The right-hand sides
// are eliminated along with the matrix, so L is never stored.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/tile.hpp"
#include "pivlet/thread/arithmetic.hpp"
#include "pivlet/thread/certificate.hpp"
#include "pivlet/thread/complex.hpp"

namespace pivlet::PIVLET_DETAIL::thread {

/// The augmented matrix [A | B | probe] on its way to [U | L^-1 P B | L^-1 P probe].
template <class V, class Order, int RightSides, bool Checked>
class elimination {
  using T = scalar_of<V>;
  using prober = probe<T, Order::capacity>;
  using right_side_count = fixed_extent<RightSides>;
  static constexpr int extra_columns = RightSides + (Checked ? 1 : 0);

 public:
  /// Takes only the order from `source`.
  template <class A>
  PIVLET_HOST_DEVICE PIVLET_INLINE explicit elimination(const A& source) : order_(source.rows) {}

  PIVLET_HOST_DEVICE PIVLET_INLINE int order() const { return order_; }

  PIVLET_HOST_DEVICE PIVLET_INLINE V& a(int row, int column) { return rows_[row][column]; }
  PIVLET_HOST_DEVICE PIVLET_INLINE V& b(int row, int side) { return rows_[row][order_ + side]; }
  PIVLET_HOST_DEVICE PIVLET_INLINE V& probe_entry(int row) { return b(row, RightSides); }

  /// For the passes over A before and after the elimination.
  template <class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE void for_each_row(Visit visit) const {
    const int n = order_;
    PIVLET_UNROLL(Order)
    for (int i = 0; i < n; ++i) visit(i);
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
        probe_entry(k) = prober::add_source(probe_entry(k), V(prober::source(k)));
      } else {
        usable = both(usable, is_usable_divisor(a(k, k)));
        a(k, k) = reciprocal(a(k, k));
      }
      eliminate_below(k);
    }
    return usable;
  }

  template <class X>
  PIVLET_HOST_DEVICE PIVLET_INLINE void substitute_back(X& x) {
    const int n = order_;
    PIVLET_UNROLL(right_side_count)
    for (int side = 0; side < RightSides; ++side) {
      PIVLET_UNROLL(Order)
      for (int i = n - 1; i >= 0; --i) {
        V sum = b(i, side);
        PIVLET_UNROLL(Order)
        for (int j = n - 1; j > i; --j) sum = multiply_subtract(a(i, j), x(j, side), sum);
        x(i, side) = sum * a(i, i);
      }
    }
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE factor_evidence<V> substitute_probe() {
    const int n = order_;
    factor_evidence<V> evidence;
    PIVLET_UNROLL(Order)
    for (int i = n - 1; i >= 0; --i) {
      V sum(T{0});
      V growth(T{0});
      PIVLET_UNROLL(Order)
      for (int j = n - 1; j > i; --j) {
        sum = prober::substitute(sum, a(i, j), probe_entry(j));
        growth = multiply_add(magnitude(a(i, j)), magnitude(probe_entry(j)), growth);
      }
      if constexpr (prober::is_bound) growth = sum;  // The same terms, so the loop computes one.
      const V forward_entry = probe_entry(i);
      sum = prober::add_source(prober::limit_cancellation(sum, growth), forward_entry);
      probe_entry(i) = prober::divide(sum, a(i, i));
      evidence.add_row(forward_entry, probe_entry(i), growth + magnitude(sum));
    }
    return evidence;
  }

 private:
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
    PIVLET_UNROLL(Order)
    PIVLET_FOR_FROM (i, k + 1, n) {
      const mask_of<V> is_pivot = pivot_row == V(static_cast<T>(i));
      if constexpr (!Order::is_fixed) {
        if (!any(is_pivot)) continue;
      }
      PIVLET_UNROLL(Order)
      PIVLET_FOR_FROM (j, k, n + extra_columns) {
        const V upper = rows_[k][j];
        const V lower = rows_[i][j];
        rows_[k][j] = select(is_pivot, lower, upper);
        rows_[i][j] = select(is_pivot, upper, lower);
      }
    }
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void eliminate_below(int k) {
    const int n = order_;
    PIVLET_UNROLL(Order)
    PIVLET_FOR_FROM (i, k + 1, n) {
      const V multiplier = a(i, k) * a(k, k);
      PIVLET_UNROLL(Order)
      PIVLET_FOR_FROM (j, k + 1, n + RightSides) {
        rows_[i][j] = multiply_subtract(multiplier, rows_[k][j], rows_[i][j]);
      }
      if constexpr (Checked) {
        probe_entry(i) = prober::substitute(probe_entry(i), multiplier, probe_entry(k));
      }
    }
  }

  Order order_;
  V rows_[std::size_t{Order::capacity}][std::size_t{Order::capacity} + extra_columns];
};

}  // namespace pivlet::PIVLET_DETAIL::thread
