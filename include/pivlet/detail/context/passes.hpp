// Passes over a whole matrix, for which the CPU's team has SIMD versions.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/rows.hpp"
#include "pivlet/detail/context/scratch.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Whether a team has `simd_passes<T>`: SIMD passes over a real matrix of order above
/// `largest_compact_order`. They may split a sum, and so round differently. See
/// cpu/large_passes.hpp.
template <class Team, class T, class = void>
inline constexpr bool has_simd_passes = false;
template <class Team, class T>
inline constexpr bool
    has_simd_passes<Team, T, std::void_t<typename Team::template simd_passes<float>>> = is_real<T>;

template <class Team, class T>
using simd_passes_of = typename Team::template simd_passes<T>;

/// Whether a team uses its SIMD passes at this order, and so pads its scratch arrays.
template <class Team>
PIVLET_HOST_DEVICE constexpr bool is_padded(int order) {
  return has_simd_passes<Team, float> && order > largest_compact_order;
}

template <class Matrix>
struct memory_of {
  using entry = void;
};
template <class T, class Stride>
struct memory_of<strided_matrix<T, Stride>> {
  using entry = std::remove_const_t<T>;
};

/// The type of a matrix's elements in memory, or void if they are computed as they are read.
template <class Matrix>
using entry_of = typename memory_of<Matrix>::entry;

/// What to add up along a row. Signed products are summed in double.
enum class total_of : std::uint8_t { magnitudes, largest, squares, products };

/// Any matrix in memory as one type, so that each SIMD pass is compiled once.
template <class Matrix>
PIVLET_HOST_DEVICE PIVLET_INLINE strided_matrix<const entry_of<Matrix>> read_only(Matrix a) {
  return {a.data, a.row_stride, a.column_stride};
}

/// Copies a square matrix by a SIMD pass, or returns false if none suits it. `scales`, unless null,
/// multiply the rows.
template <class Context, class Matrix, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE bool copy_by_simd(
    [[maybe_unused]] const Context& context, [[maybe_unused]] Matrix source,
    [[maybe_unused]] const typename Context::real* scales, [[maybe_unused]] array_view<V> target) {
  if constexpr (has_simd_passes<Context, V> && std::is_same_v<entry_of<Matrix>, V>) {
    return is_padded<Context>(context.order()) &&
           simd_passes_of<Context, V>::copy(read_only(source), scales, target, context.order());
  } else {
    return false;
  }
}

/// Calls `take(i, sum)` with each row's sum of magnitudes.
template <class Context, class Matrix, class Take>
PIVLET_HOST_DEVICE PIVLET_INLINE void sum_magnitudes(const Context& context, Matrix a, Take take) {
  if constexpr (has_simd_passes<Context, entry_of<Matrix>>) {
    if (is_padded<Context>(context.order()) &&
        simd_passes_of<Context, entry_of<Matrix>>::sum_magnitudes(read_only(a), context.order(),
                                                                  take))
      return;
  }
  const auto add = [](auto sum, auto size) PIVLET_INLINE_LAMBDA { return sum + size; };
  if constexpr (Context::is_team) {
    combine_along_rows(context, a, add, take);
  } else {
    using R = typename Context::real;
    fold_rows(
        context, a, no_column{}, [](int /*i*/) PIVLET_INLINE_LAMBDA { return constant<R>(0); },
        [&](R sum, auto entry, int /*v*/)
            PIVLET_INLINE_LAMBDA { return add(sum, magnitude(entry)); },
        take);
  }
}

/// For teams: calls `take(j, size)` with each column's largest magnitude. If `Upper`, only down to
/// the diagonal, and a NaN is passed on.
template <bool Upper, class Context, class V, class Take>
PIVLET_HOST_DEVICE PIVLET_INLINE void measure_columns(const Context& context, array_view<V> a,
                                                      Take take) {
  if constexpr (has_simd_passes<Context, V>) {
    if (is_padded<Context>(context.order()))
      return simd_passes_of<Context, V>::template measure_columns<Upper>(a, context.order(), take);
  }
  if constexpr (Upper) {
    context.for_each(0, context.order(), [&](int j) PIVLET_INLINE_LAMBDA {
      take(j, largest_in_turn(context, j + 1,
                              [&](int i) PIVLET_INLINE_LAMBDA { return magnitude(a(i, j)); }));
    });
  } else {
    combine_along_rows(
        context, a.transposed(),
        [](auto largest, auto size) PIVLET_INLINE_LAMBDA { return larger(largest, size); }, take);
  }
}

PIVLET_NAMESPACE_END
