#pragma once

// What one warp-wide access costs the memory system.

#include "simulator/counters.hpp"
#include "support/bits.hpp"

namespace simulator {

/// The distinct 32-byte sectors that aligned accesses touch.
u32 count_sectors(const per_lane<u64>& addresses, lane_mask lanes);

/// Adds the wavefronts and conflicts of aligned shared-memory accesses of `size` bytes each.
void count_wavefronts(const per_lane<u64>& addresses, lane_mask lanes, u32 size, bool is_load,
                      kernel_counters& counted);

}  // namespace simulator
