#pragma once

#include <vector>

#include "support/bits.hpp"

namespace simulator {

enum class access_kind : u8 {
  read,
  write,
  atomic_read,
  atomic_write,
  copy_begin,  ///< `cp.async` claims its destination ...
  copy_end,    ///< ... and fills it when the thread waits.
};

/// Some lanes of one warp, at one instruction.
struct shared_access {
  u32 time = 0;
  lane_mask lanes = 0;
  u32 pc = 0;
  u8 warp = 0;
  access_kind kind = access_kind::read;
};

/// Finds two accesses to one byte of shared memory, at least one a write, that no chain of
/// barriers orders. Only `__syncthreads` and `__syncwarp` order; running together does not.
///
/// A clock ticks at every barrier. An access is ordered before a thread if it was made before the
/// last time that the thread heard, through barriers, from the thread that made it.
class shared_races {
 public:
  void begin_launch(u32 shared_bytes, u32 warps);
  void begin_block();
  void synchronize_block();
  void synchronize_lanes(u32 warp, lane_mask lanes, bool is_whole_warp);

  /// Records an access. On a race, returns the earlier access, narrowed to the lanes at fault.
  /// Only a read may have more than one lane.
  const shared_access* record(u32 offset, u32 size, shared_access access);

 private:
  static constexpr u32 none = ~u32{0};

  struct cell {
    shared_access write;
    shared_access read;
    shared_access other_read;  ///< An earlier read that `read` does not follow.
    u32 older = none;          ///< More of them, in `older_reads_`.
  };

  struct older_read {
    shared_access read;
    u32 older = none;
  };

  struct warp_clock {
    u32 whole_time = 0;             ///< Of the last barrier among all its lanes.
    per_lane<per_lane<u32>> heard;  ///< [listener][speaker], from barriers among some lanes.
  };

  /// Whether an access is ordered before everything that `warp` does now.
  [[nodiscard]] bool is_settled(const shared_access& earlier, u32 warp) const {
    return earlier.time < block_time_ ||
           (earlier.warp == warp && earlier.time < clocks_[warp].whole_time);
  }

  [[nodiscard]] lane_mask unordered_lanes(const shared_access& earlier, u32 warp, u32 lane) const;
  bool conflicts(const shared_access& earlier, const shared_access& access);
  void set_aside_read(cell& target, u32 next_warp);
  bool record_read(cell& target, const shared_access& access);
  bool record_write(cell& target, const shared_access& access);
  bool record_bytes(u32 offset, u32 size, const shared_access& access);

  u32 now_ = 0;
  u32 block_time_ = 0;
  std::vector<warp_clock> clocks_;
  // A word has one cell until a narrower access splits it into four.
  std::vector<cell> words_;
  std::vector<u8> is_split_;
  std::vector<cell> bytes_;
  std::vector<older_read> older_reads_;
  shared_access culprit_;
};

}  // namespace simulator
