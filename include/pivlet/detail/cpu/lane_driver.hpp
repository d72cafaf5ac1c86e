// The driver that runs a batch on the CPU with a matrix in each SIMD lane. A program says what is
// done with each pack of matrices: see cpu/*_program.hpp.
#pragma once

#include "pivlet/backend.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/pack.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/context/run_item.hpp"
#include "pivlet/detail/cpu/threads.hpp"
#include "pivlet/error.hpp"

PIVLET_NAMESPACE_BEGIN(detail::host)

template <int Count>
PIVLET_INLINE void write_ok(status_sink statuses, std::int64_t first) {
  if (statuses.data != nullptr && statuses.stride == 1) {
    std::memset(statuses.data + first, static_cast<int>(status::ok), Count);
  } else {
    for (int i = 0; i < Count; ++i) statuses.write(first + i, status::ok);
  }
}

/// What an attempt in SIMD lanes leaves beside its `outcome`.
template <class P>
struct pack_notes {
  findings_in<P> found;
  bool may_postpone = false;
  unsigned postponed = 0;  // A bit for each lane.

  /// As `lane_context::postpone`. It is worth repeating their fast steps if they are at most half.
  PIVLET_INLINE mask_of<P> postpone(mask_of<P> slow) {
    if (!may_postpone || !any(slow)) return mask_of<P>(false);
    int count = 0;
    for (int lane = 0; lane < lane_traits<P>::lanes; ++lane) {
      postponed |= static_cast<unsigned>(is_set(slow, lane)) << lane;
      count += is_set(slow, lane) ? 1 : 0;
    }
    if (2 * count <= lane_traits<P>::lanes) return slow;
    postponed = 0;
    return mask_of<P>(false);
  }
};

/// Recovers the lanes that were not accepted, and writes the statuses of all `count` but those that
/// were postponed.
template <class Routine, class Team, class P>
PIVLET_INLINE void finish_lanes_in(scratch_memory memory, const job_for<Routine>& batch,
                                   std::int64_t first, int count, const outcome<P>& tried,
                                   const pack_notes<P>& notes) {
  for (int lane = 0; lane < count; ++lane) {
    const findings found{lane_of(notes.found.condition, lane),
                         lane_of(notes.found.backward_error, lane)};
    if (is_set(tried.accepted, lane)) {
      status verdict = status_of_accepted(is_set(tried.is_ill_conditioned, lane));
      if (batch.options.has(option::of_measures))
        verdict = report_in_batch<Routine>(batch, first + lane, found, verdict);
      batch.statuses.write(first + lane, verdict);
    } else if ((notes.postponed >> lane & 1U) == 0) {
      recover_in_batch<Routine>(Team{}, memory, batch, first + lane,
                                static_cast<int>(lane_of(tried.finished_rhs, lane)), found);
    }
  }
}

/// The same, with scratch memory on the stack.
template <class Routine, class Team, int Size, class P>
PIVLET_OUT_OF_LINE void finish_lanes(const job_for<Routine>& batch, std::int64_t first, int count,
                                     const outcome<P>& tried, const pack_notes<P>& notes = {}) {
  storage_for<Routine, Team, Size> storage;
  finish_lanes_in<Routine, Team>(storage.memory(), batch, first, count, tried, notes);
}

/// Short packs run the same instructions as full ones, so a matrix's place changes no bit.
template <class Program, class Job>
void run_packs(const void* batch, int /*worker*/, std::int64_t first, std::int64_t last) {
  constexpr int lanes = Program::lanes;
  const Program program(*static_cast<const Job*>(batch), last);
  for (; first < last; first += lanes)
    program.run(first, last - first < lanes ? static_cast<int>(last - first) : lanes);
}

/// `size` is the matrices' order, from which each thread's chunk is chosen.
template <class Program, class Job>
error run_in_lanes([[maybe_unused]] cpu where, [[maybe_unused]] const Job& batch,
                   [[maybe_unused]] int size) {
#if !defined(__CUDA_ARCH__)  // Spares the device pass from compiling what it would never run.
  run_on_threads(where.threads, batch.count, chunk_for(size), run_packs<Program, Job>, &batch);
#endif
  return {};
}

PIVLET_NAMESPACE_END
