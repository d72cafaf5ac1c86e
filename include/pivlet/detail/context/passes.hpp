// Passes over a whole matrix, for which the CPU's team has SIMD versions.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/rows.hpp"
#include "pivlet/detail/context/scratch.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Whether a team has `simd_passes<T>`: SIMD passes over a large matrix. They may split a sum, and
/// so round differently. See cpu/large_passes.hpp.
template <class Team, class T, class = void>
inline constexpr bool has_simd_passes = false;
template <class Team, class T>
inline constexpr bool
    has_simd_passes<Team, T, std::void_t<typename Team::template simd_passes<float>>> =
        is_real<part_of<T>>;

template <class Team, class T>
using simd_passes_of = typename Team::template simd_passes<T>;

/// Whether a team pads its scratch arrays at this order, and substitutes by SIMD.
template <class Team>
PIVLET_HOST_DEVICE constexpr bool is_padded(int order) {
  return has_simd_passes<Team, float> && order > largest_compact_order;
}

/// Whether a team that has SIMD passes uses them at this order. They start where a CPU's batches
/// stop giving each matrix a lane.
template <class T>
PIVLET_HOST_DEVICE constexpr bool suits_simd_passes(int order) {
  return order > (is_complex<T> ? largest_compact_order / 2 : largest_compact_order);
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

/// Multiplies each entry of `source` by `factor(scales(i), scales(j), j < i)` into `target`, which
/// may be the same, by a SIMD pass. `factor` takes packs. Returns false if no pass suits.
template <class Context, class V, class R, class Factor>
PIVLET_HOST_DEVICE PIVLET_INLINE bool rescale_by_simd([[maybe_unused]] const Context& context,
                                                      [[maybe_unused]] array_view<V> source,
                                                      [[maybe_unused]] array_view<R> scales,
                                                      [[maybe_unused]] array_view<V> target,
                                                      [[maybe_unused]] Factor factor) {
  if constexpr (has_simd_passes<Context, V>) {
    if (!suits_simd_passes<V>(context.order())) return false;
    context.sync();
    simd_passes_of<Context, V>::rescale(source, scales.data, target, context.order(), factor);
    context.sync();
    return true;
  } else {
    return false;
  }
}

/// For a team: sets a square output to `entry(i, j)` by a tuned pass, or returns false if none
/// suits.
template <class Context, class Target, class Entry>
PIVLET_HOST_DEVICE PIVLET_INLINE bool write_tuned(const Context& /*context*/, Target /*target*/,
                                                  Entry /*entry*/) {
  return false;
}
template <class Context, class S, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE bool write_tuned([[maybe_unused]] const Context& context,
                                                  [[maybe_unused]] strided_matrix<S> target,
                                                  [[maybe_unused]] square_entries<V> entry) {
  if constexpr (has_simd_passes<Context, S>) {
    // Up to this order, a seal may keep a factor from being Hermitian.
    return context.order() > largest_compact_order &&
           simd_passes_of<Context, V>::write(entry, target, context.order());
  } else if constexpr (Context::is_parallel) {
    context.map_square(entry.square, target, context.order(), target.runs_down_columns(),
                       [entry](V value, int i, int j) PIVLET_INLINE_LAMBDA {
                         return select(entry.is_dropped(i, j), constant<V>(0), value);
                       });
    return true;
  } else {
    return false;
  }
}

/// Copies a square matrix by a SIMD pass, or returns false if none suits it. `scales`, unless null,
/// multiply the rows.
template <class Context, class Matrix, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE bool copy_by_simd(
    [[maybe_unused]] const Context& context, [[maybe_unused]] Matrix source,
    [[maybe_unused]] const typename Context::real* scales, [[maybe_unused]] array_view<V> target) {
  if constexpr (has_simd_passes<Context, V> && std::is_same_v<entry_of<Matrix>, V>) {
    return suits_simd_passes<V>(context.order()) &&
           simd_passes_of<Context, V>::copy(read_only(source), scales, target, context.order());
  } else {
    return false;
  }
}

/// Calls `take(i, sum)` with each row's sum of magnitudes.
template <class Context, class Matrix, class Take>
PIVLET_HOST_DEVICE PIVLET_INLINE void sum_magnitudes(const Context& context, Matrix a, Take take) {
  if constexpr (has_simd_passes<Context, entry_of<Matrix>>) {
    if (suits_simd_passes<entry_of<Matrix>>(context.order()) &&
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
    if (suits_simd_passes<V>(context.order()))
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
