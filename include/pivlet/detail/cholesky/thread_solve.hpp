// One positive definite system, solved by one thread or in one SIMD lane, with or without its
// check. A = L D L^T, where L has a unit diagonal (Higham, chapter 10): that needs no square root,
// and scaling A by powers of two changes no digit. Only the lower triangle of A is read.
#pragma once

#include "pivlet/detail/base/arithmetic.hpp"
#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/cholesky/ldl_certificate.hpp"

PIVLET_NAMESPACE_BEGIN(detail::thread)

template <class V, class Order, bool Checked>
class ldl_solver {
  using T = scalar_of<V>;
  using square = local_matrix<V, Order, Order>;
  using column = local_matrix<V, Order, fixed_extent<1>>;
  static constexpr std::size_t capacity = Order::capacity;
  /// How many independent sums a loop keeps in registers. That changes no sum's order.
  static constexpr int strip = 4;

 public:
  /// Solves with `damp(entry)` on the diagonal, and calls `between_steps()` at each column. Returns
  /// whether the result is certified or, if unchecked, whether every pivot was positive.
  template <class Damp, class Pause>
  PIVLET_HOST_DEVICE PIVLET_INLINE static mask_of<V> run(const square& a, const column& b,
                                                         column& x, const Damp& damp,
                                                         Pause between_steps) {
    ldl_solver system;
    const int n = a.rows;
    mask_of<V> is_positive(true);
    for_each_from<Order>(0, n, [&](int k) PIVLET_INLINE_LAMBDA {
      between_steps();
      system.finish_row(k, damp(a(k, k)), b(k), x);
      if constexpr (!Checked) is_positive = both(is_positive, is_positive_pivot(system.pivots_[k]));
      system.fill_column(a, k);
    });
    system.substitute_back(x);
    if constexpr (Checked) {
      return system.check(a, b, x, damp);
    } else {
      return is_positive;
    }
  }

 private:
  /// Row `i` of the packed lower triangle. It holds L D until step `i`, and L afterwards.
  PIVLET_HOST_DEVICE PIVLET_INLINE V* row(int i) { return lower_ + i * (i - 1) / 2; }

  /// Finds row `k` of L, its pivot, and entry `k` of the forward substitution.
  PIVLET_HOST_DEVICE PIVLET_INLINE void finish_row(int k, V pivot, V rhs, column& y) {
    V* own = row(k);
    for_each_from<Order>(0, k, [&](int j) PIVLET_INLINE_LAMBDA {
      const V multiplier = opaque(own[j] * reciprocals_[j]);
      pivot = multiply_subtract(multiplier, own[j], pivot);
      rhs = multiply_subtract(multiplier, y(j), rhs);
      own[j] = multiplier;
    });
    y(k) = rhs;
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

  PIVLET_HOST_DEVICE PIVLET_INLINE void substitute_back(column& x) {
    const int n = x.rows;
    for_each_from<Order>(
        0, n, [&](int i) PIVLET_INLINE_LAMBDA { x(i) = opaque(x(i) * reciprocals_[i]); });
    for_each_from<Order>(1, n, [&](int back) PIVLET_INLINE_LAMBDA {
      const int k = n - back;
      const V solved = x(k);
      for_each_from<Order>(0, k, [&](int i) PIVLET_INLINE_LAMBDA {
        x(i) = multiply_subtract(row(k)[i], solved, x(i));
      });
    });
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

  template <class Damp>
  PIVLET_HOST_DEVICE PIVLET_INLINE mask_of<V> check(const square& a, const column& b,
                                                    const column& x, const Damp& damp) {
    const int n = a.rows;
    constexpr int width = Order::is_fixed ? 1 : strip;
    V inverse_diagonal[capacity + width - 1];
    for_each_from<Order>(0, (n + width - 1) / width, [&](int part) PIVLET_INLINE_LAMBDA {
      invert_diagonal<width>(a.rows, part * width, inverse_diagonal);
    });

    definite_evidence<V> evidence(n);
    for_each_from<Order>(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
      const V diagonal = damp(a(i, i));
      row_residual<V> sums{b(i)};
      for_each_from<Order>(0, i, [&](int j) PIVLET_INLINE_LAMBDA { sums.subtract(a(i, j), x(j)); });
      for_each_from<Order>(i + 1, n,
                           [&](int j) PIVLET_INLINE_LAMBDA { sums.subtract(a(j, i), x(j)); });
      sums.subtract(diagonal, x(i));
      evidence.add_row({diagonal, pivots_[i], inverse_diagonal[i], b(i), x(i), sums});
    });
    return evidence.is_certified();
  }

  V lower_[capacity * (capacity - 1) / 2 + 1];
  V pivots_[capacity];
  V reciprocals_[capacity];
};

PIVLET_NAMESPACE_END
