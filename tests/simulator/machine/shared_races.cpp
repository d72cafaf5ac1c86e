#include "machine/shared_races.hpp"

#include <algorithm>

namespace simulator {
namespace {

constexpr u32 word_size = 4;
/// The time of a copy in flight, which no barrier settles.
constexpr u32 never = ~u32{0};
/// Leaves one block 2^31 ticks before the clock wraps.
constexpr u32 restart_time = u32{1} << 31;

bool is_atomic(access_kind kind) {
  return kind == access_kind::atomic_read || kind == access_kind::atomic_write;
}

bool is_read(access_kind kind) {
  return kind == access_kind::read || kind == access_kind::atomic_read;
}

}  // namespace

void shared_races::begin_launch(u32 shared_bytes, u32 warps) {
  const u32 words = round_up(shared_bytes, word_size) / word_size;
  now_ = 0;
  clocks_.assign(warps, warp_clock{});
  words_.assign(words, cell{});
  is_split_.assign(words, 0);
}

void shared_races::begin_block() {
  if (now_ >= restart_time) {
    begin_launch(static_cast<u32>(words_.size()) * word_size, static_cast<u32>(clocks_.size()));
  }
  synchronize_block();
}

void shared_races::synchronize_block() {
  block_time_ = ++now_;
  older_reads_.clear();
}

void shared_races::synchronize_lanes(u32 warp, lane_mask lanes, bool is_whole_warp) {
  warp_clock& clock = clocks_[warp];
  ++now_;
  if (is_whole_warp) {
    clock.whole_time = now_;
    return;
  }
  per_lane<u32> pooled{};
  for (const u32 listener : each_lane{lanes}) {
    for (u32 speaker = 0; speaker < warp_size; ++speaker) {
      pooled[speaker] = std::max(pooled[speaker], clock.heard[listener][speaker]);
    }
  }
  for (const u32 speaker : each_lane{lanes}) pooled[speaker] = now_;
  for (const u32 listener : each_lane{lanes}) clock.heard[listener] = pooled;
}

lane_mask shared_races::unordered_lanes(const shared_access& earlier, u32 warp, u32 lane) const {
  if (earlier.warp != warp || earlier.time == never) return earlier.lanes;
  const per_lane<u32>& heard = clocks_[warp].heard[lane];
  lane_mask unordered = 0;
  for (const u32 speaker : each_lane{earlier.lanes & ~lane_bit(lane)}) {
    if (earlier.time >= heard[speaker]) unordered |= lane_bit(speaker);
  }
  return unordered;
}

bool shared_races::conflicts(const shared_access& earlier, const shared_access& access) {
  if (is_atomic(earlier.kind) && is_atomic(access.kind)) return false;
  for (const u32 lane : each_lane{access.lanes}) {
    if (const lane_mask unordered = unordered_lanes(earlier, access.warp, lane)) {
      culprit_ = earlier;
      culprit_.lanes = unordered;
      return true;
    }
  }
  return false;
}

void shared_races::set_aside_read(cell& target, u32 next_warp) {
  // Once reads by two warps are on record, any write races with one of them: no more are needed.
  if (target.read.warp != next_warp || is_settled(target.other_read, next_warp)) {
    target.older = none;
  } else if (target.other_read.warp == next_warp) {
    older_reads_.push_back({target.other_read, target.older});
    target.older = static_cast<u32>(older_reads_.size() - 1);
  } else {
    return;
  }
  target.other_read = target.read;
}

inline bool shared_races::record_read(cell& target, const shared_access& access) {
  if (!is_settled(target.write, access.warp) && conflicts(target.write, access)) return false;

  shared_access& last = target.read;
  if (is_settled(last, access.warp)) {
    last = access;
  } else if (last.warp == access.warp && last.time == access.time && last.kind == access.kind) {
    if ((last.lanes & ~access.lanes) == 0) last.pc = access.pc;
    last.lanes |= access.lanes;
  } else {
    // Whatever follows this read also follows the reads that are ordered before it.
    last.lanes = unordered_lanes(last, access.warp, first_lane(access.lanes));
    if (last.lanes != 0) set_aside_read(target, access.warp);
    last = access;
  }
  return true;
}

inline bool shared_races::record_write(cell& target, const shared_access& access) {
  const auto races = [&](const shared_access& earlier) {
    return !is_settled(earlier, access.warp) && conflicts(earlier, access);
  };
  if (access.kind != access_kind::copy_end && (races(target.write) || races(target.read))) {
    return false;
  }
  if (!is_settled(target.other_read, access.warp)) {
    if (conflicts(target.other_read, access)) return false;
    for (; target.older != none; target.older = older_reads_[target.older].older) {
      if (races(older_reads_[target.older].read)) return false;
    }
  }
  target.write = access;
  return true;
}

bool shared_races::record_bytes(u32 offset, u32 size, const shared_access& access) {
  const u32 word = offset / word_size;
  if (is_split_[word] == 0) {
    bytes_.resize(std::max(bytes_.size(), words_.size() * word_size));
    std::fill_n(&bytes_[offset - offset % word_size], word_size, words_[word]);
    is_split_[word] = 1;
  }
  for (u32 at = offset; at < offset + size; ++at) {
    cell& target = bytes_[at];
    if (!(is_read(access.kind) ? record_read(target, access) : record_write(target, access))) {
      return false;
    }
  }
  return true;
}

const shared_access* shared_races::record(u32 offset, u32 size, shared_access access) {
  access.time = access.kind == access_kind::copy_begin ? never : now_;
  if (size < word_size) return record_bytes(offset, size, access) ? nullptr : &culprit_;

  const bool reads = is_read(access.kind);
  for (u32 word = offset / word_size; word < (offset + size) / word_size; ++word) {
    const bool is_safe = is_split_[word] != 0 ? record_bytes(word * word_size, word_size, access)
                         : reads              ? record_read(words_[word], access)
                                              : record_write(words_[word], access);
    if (!is_safe) return &culprit_;
  }
  return nullptr;
}

}  // namespace simulator
