// The sums for the residuals of a panel of solutions, on the CPU: A X in double, and |A| |X|, with
// the rows of A scaled. Both are products, so that each entry of A is loaded once for the whole
// panel.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/row_pack.hpp"
#include "pivlet/detail/cpu/product.hpp"
#include "pivlet/layout.hpp"

#if PIVLET_SIMD_BYTES != 0

PIVLET_NAMESPACE_BEGIN(detail::host)

template <class V>
class panel_sums {
  using T = part_of<V>;
  using W = with_part<V, double>;
  static constexpr int lanes = lanes_of<T>;
  static constexpr int depth = 32;  // Of the tiles of A and X that are converted on the stack.

 public:
  /// A whole number of packs, of weights too.
  static constexpr int width = most(lanes, 64 / int{sizeof(V)});
  static constexpr int height = 48;

  /// Entries in double, and their magnitudes.
  template <int Count>
  struct converted {
    alignas(64) W products[std::size_t{Count}];
    alignas(64) T weights[std::size_t{Count}];

    /// Sets a run of them, from `place` on.
    PIVLET_INLINE void set(int place, const V* source, const T* scales, int scale_step) {
      using wide = widest_pack<double>;
      const auto scale = scale_step == 0 ? widest_pack<T>(*scales) : load_row_pack(scales);
      store_row_pack(weights + place, magnitude(opaque(load_as<T>(source) * scale)));
      unrolled<lanes / lanes_of<double>>([&](int part) PIVLET_INLINE_LAMBDA {
        const int at = part * lanes_of<double>;
        store_run(products + place + at,
                  opaque(load_as<double>(source + at) *
                         (scale_step == 0 ? wide(double{*scales}) : load_as<double>(scales + at))));
      });
    }
  };
  using totals = converted<most(height* width, +largest_order)>;

  /// Sets `sums` to the negated sums of `rows` rows, from a pack's lanes up to `height`. One of
  /// `a`'s strides is 1.
  PIVLET_ONE_COPY static void find(const strided_matrix<const V> a, int rows, int n,
                                   const T* scales, const V* x, int pitch, totals& sums) {
    std::memset(&sums, 0, sizeof sums);
    converted<height * depth> tile;
    converted<depth * width> unknowns;
    const bool by_rows = a.column_stride == 1;
    const std::ptrdiff_t down = by_rows ? depth : 1;
    const std::ptrdiff_t across = by_rows ? 1 : height;
    const T one = 1;
    for (int done = 0; done < n; done += depth) {
      const int left = least(done, n - lanes);
      const int columns = least(n - left, +depth);
      if (by_rows) {
        for (int i = 0; i < rows; ++i) {
          for_each_run<lanes>(columns, [&](int k) PIVLET_INLINE_LAMBDA {
            tile.set(i * depth + k, &a(i, left) + k, scales + i, 0);
          });
        }
      } else {
        for (int k = 0; k < columns; ++k) {
          for_each_run<lanes>(rows, [&](int i) PIVLET_INLINE_LAMBDA {
            tile.set(k * height + i, &a(0, left + k) + i, scales + i, 1);
          });
        }
      }
      const int count = left + columns - done;
      for (int k = 0; k < count; ++k) {
        unrolled<width / lanes>([&](int p) PIVLET_INLINE_LAMBDA {
          unknowns.set(k * width + p * lanes, x + (done + k) * pitch + p * lanes, &one, 0);
        });
      }
      const std::ptrdiff_t start = (done - left) * across;
      simd_product<strided_matrix<const W>, W>::run({{tile.products + start, down, across},
                                                     {unknowns.products, width, 1},
                                                     {sums.products, width, 1},
                                                     rows,
                                                     width,
                                                     count});
      simd_product<strided_matrix<const T>, T>::run({{tile.weights + start, down, across},
                                                     {unknowns.weights, width, 1},
                                                     {sums.weights, width, 1},
                                                     rows,
                                                     width,
                                                     count});
    }
  }
};

PIVLET_NAMESPACE_END

#endif
