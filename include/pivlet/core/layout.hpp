// Where a view's elements lie.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "pivlet/core/config.hpp"

namespace pivlet {

/// Marks an extent that is given at run time.
inline constexpr int dynamic_extent = -1;

/// Memory spaces.
struct host_memory {};
struct device_memory {};

/// Layouts. In the first two, each matrix is contiguous, and the next follows without a gap.
enum class layout_row_major : bool {};
enum class layout_column_major : bool {};
enum class layout_stride : bool {};

inline constexpr layout_row_major row_major{};
inline constexpr layout_column_major column_major{};

/// Any other layout: the distance, in elements, between neighbours along each axis, the batch's
/// first. Strides may be zero or negative.
///
///     pivlet::host_matrices<3, 3>(poses, count, pivlet::strides{16, 4, 1});  // 4x4s' corners.
template <int Rank>
class strides {
 public:
  template <class... Integers, std::enable_if_t<(std::is_integral_v<Integers> && ...), int> = 0>
  PIVLET_HOST_DEVICE constexpr explicit strides(Integers... steps)
      : steps_{static_cast<std::int64_t>(steps)...} {
    static_assert(sizeof...(Integers) == Rank, "pivlet: give one stride for each axis");
  }

  PIVLET_HOST_DEVICE constexpr std::int64_t operator[](int axis) const { return steps_[axis]; }

 private:
  std::int64_t steps_[std::size_t{Rank}];
};

template <class... Integers, std::enable_if_t<(std::is_integral_v<Integers> && ...), int> = 0>
strides(Integers...) -> strides<static_cast<int>(sizeof...(Integers))>;

}  // namespace pivlet
