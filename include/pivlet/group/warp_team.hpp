// A whole warp, as the tuned kernels' careful path needs it: up to order 32, with no loop compiled.
// scope/solo_team.hpp says what the members mean.
#pragma once

#if defined(__CUDACC__)

#include <cstdint>

#include "pivlet/core/config.hpp"
#include "pivlet/group/lanes.hpp"
#include "pivlet/scope/solo_team.hpp"

namespace pivlet::detail::group {

struct warp_team {
  __device__ static index_range share(int first, int last) {
    __builtin_assume(last <= warp_size);
    return {first + lane_in_warp(), last, warp_size};
  }
  __device__ static bool is_leader() { return lane_in_warp() == 0; }
  __device__ static void sync() { __syncwarp(); }
  __device__ PIVLET_OUT_OF_LINE static std::int64_t largest(std::int64_t value) {
    sync();
    return lanes<warp_size>::largest(value);
  }
};

}  // namespace pivlet::detail::group

#endif
