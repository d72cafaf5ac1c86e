// A whole warp as the careful path's team. careful/team.hpp says what the members mean.
#pragma once

#if defined(__CUDACC__)

#include <cstdint>

#include "pivlet/careful/team.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/group/lanes.hpp"

namespace pivlet::detail::group {

struct warp_team {
  __device__ static careful::index_range<warp_size> share(int count) {
    __builtin_assume(count <= warp_size);  // One index each at most, so no loop is compiled.
    return {lane_in_warp(), count};
  }
  __device__ static bool is_leader() { return lane_in_warp() == 0; }
  __device__ static void sync() { __syncwarp(); }
  __device__ static std::int64_t largest(std::int64_t value) {
    sync();
    return lanes<warp_size>::largest(value);
  }
};

}  // namespace pivlet::detail::group

#endif
