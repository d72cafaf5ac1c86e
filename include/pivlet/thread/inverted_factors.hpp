// The closer bound of thread/acceptance.hpp, from computed inverses of L and U, by one thread or in
// one SIMD lane. It takes n^3 / 3 multiply-adds, and is for matrices that the first bound left.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/tile.hpp"
#include "pivlet/thread/acceptance.hpp"
#include "pivlet/thread/arithmetic.hpp"
#include "pivlet/thread/certificate.hpp"
#include "pivlet/thread/complex.hpp"

namespace pivlet::PIVLET_DETAIL::thread {

/// Multiplies a vector by the magnitudes of a triangle's inverse, which is found a few columns at a
/// time and not kept. U is read from its last row and column, which makes it a lower triangle too.
template <class V, class Order, bool IsUpper, class Factors>
class triangle_inverse {
  using T = scalar_of<V>;
  static constexpr int strip = 4;

 public:
  /// `weights` and `product` are in the triangle's own order, so reversed for U.
  PIVLET_HOST_DEVICE PIVLET_INLINE static void multiply(Factors& factors, const V* weights,
                                                        V* product) {
    const int n = factors.order();
    int first = 0;
    for (; first + strip <= n; first += strip) add_columns<strip>(factors, first, weights, product);
    for (; first < n; ++first) add_columns<1>(factors, first, weights, product);
  }

 private:
  template <int Count, class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void for_each_of(Visit visit) {
    for_each_from<fixed_extent<Count>>(0, Count, visit);
  }

  template <int Width>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void add_columns(Factors& factors, int first,
                                                           const V* weights, V* product) {
    const int n = factors.order();
    const int rows = n - first;
    const int corner = IsUpper ? rows - 1 : first;
    const auto entry = [&](int i, int j) PIVLET_INLINE_LAMBDA {
      return IsUpper ? factors.a(corner - i, corner - j) : factors.a(corner + i, corner + j);
    };
    V inverse[std::size_t{Order::capacity}][std::size_t{Width}];
    // Ends row `i`, of which only the first `count` entries are not zero.
    const auto finish = [&](int i, V* sums, int count) PIVLET_INLINE_LAMBDA {
      V total = first == 0 ? V(T{0}) : product[first + i];
      for_each_of<Width>([&](int c) PIVLET_INLINE_LAMBDA {
        if (c >= count) return;
        if constexpr (IsUpper) sums[c] = sums[c] * entry(i, i);
        inverse[i][c] = sums[c];
        total = IsUpper ? multiply_add(magnitude(sums[c]), weights[first + c], total)
                        : total + magnitude(sums[c]);
      });
      product[first + i] = total;
    };
    // Starts row `i` from the strip's first `count` rows, which form a triangle.
    const auto start = [&](int i, V* sums, int count) PIVLET_INLINE_LAMBDA {
      for_each_of<Width>([&](int c) PIVLET_INLINE_LAMBDA {
        sums[c] = V(c == count ? T{1} : T{0});
        for_each_of<Width>([&](int j) PIVLET_INLINE_LAMBDA {
          if (c <= j && j < count) sums[c] = multiply_subtract(entry(i, j), inverse[j][c], sums[c]);
        });
      });
    };
    // Several rows at once share their loads, and keep enough sums in flight.
    const auto solve_rows = [&](int i, auto row_count) PIVLET_INLINE_LAMBDA {
      constexpr int count = row_count;
      V sums[std::size_t{count}][std::size_t{Width}];
      for_each_of<count>([&](int r) PIVLET_INLINE_LAMBDA { start(i + r, sums[r], Width); });
      for_each_from<Order>(Width, i, [&](int j) PIVLET_INLINE_LAMBDA {
        for_each_of<Width>([&](int c) PIVLET_INLINE_LAMBDA {
          const V solved = computed_here(inverse[j][c]);
          for_each_of<count>([&](int r) PIVLET_INLINE_LAMBDA {
            sums[r][c] = multiply_subtract(entry(i + r, j), solved, sums[r][c]);
          });
        });
      });
      finish(i, sums[0], Width);
      if constexpr (count == 2) {
        for_each_of<Width>([&](int c) PIVLET_INLINE_LAMBDA {
          sums[1][c] = multiply_subtract(entry(i + 1, i), sums[0][c], sums[1][c]);
        });
        finish(i + 1, sums[1], Width);
      }
    };

    for_each_of<Width>([&](int i) PIVLET_INLINE_LAMBDA {
      V sums[std::size_t{Width}];
      start(i, sums, i);
      finish(i, sums, i + 1);
    });
    int i = Width;
    if constexpr (Width > 1) {
      for (; i + 2 <= rows; i += 2) solve_rows(i, std::integral_constant<int, 2>{});
    }
    for (; i < rows; ++i) solve_rows(i, std::integral_constant<int, 1>{});
  }
};

/// `factors` is an elimination that has been triangulated. Call this at most once for it.
template <class V, class Order, class Factors>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE factor_evidence<V> evidence_from_inverses(Factors& factors) {
  using T = scalar_of<V>;
  constexpr std::size_t capacity = Order::capacity;
  const int n = factors.order();
  factors.complete_lower();
  V f[capacity], reversed_f[capacity], reversed_z[capacity], errors[capacity];
  triangle_inverse<V, Order, false, Factors>::multiply(factors, nullptr, f);
  for (int i = 0; i < n; ++i) reversed_f[n - 1 - i] = f[i];
  triangle_inverse<V, Order, true, Factors>::multiply(factors, reversed_f, reversed_z);

  factor_evidence<V> evidence;
  const T last_error = acceptance::elimination_error<T>(n - 1);
  V drift(T{0});
  for (int i = 0; i < n; ++i) {
    const V z = reversed_z[n - 1 - i];
    V growth = z * reciprocal_of_normal(magnitude(factors.a(i, i)));
    for (int j = i + 1; j < n; ++j)
      growth = multiply_add(magnitude(factors.a(i, j)), reversed_z[n - 1 - j], growth);
    errors[i] = V(acceptance::elimination_error<T>(i)) * growth;
    V row = errors[i];
    for (int j = 0; j < i; ++j) row = multiply_add(magnitude(factors.a(i, j)), errors[j], row);
    drift = larger_magnitude(drift, row);
    evidence.inverse_size = larger(evidence.inverse_size, z);
    evidence.add_inverted_row(last_error, f[i], growth);
  }
  evidence.drift = evidence.drift + drift;
  evidence.finish_inverted(last_error);
  return evidence;
}

}  // namespace pivlet::PIVLET_DETAIL::thread
