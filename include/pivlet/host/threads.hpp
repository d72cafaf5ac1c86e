// Shares a batch among threads that live for one call. There is no pool to start or to shut down.
#pragma once

// A device pass never runs this, and would spend a while on these headers.
#if !defined(__CUDA_ARCH__)
#include <atomic>
#include <exception>
#include <thread>
#endif

#include "pivlet/core/config.hpp"

namespace pivlet::PIVLET_DETAIL::host {

/// Runs items `first` to `last`, exclusive, of the job. No two threads have the same `worker`.
using range_function = void (*)(const void* job, int worker, std::int64_t first, std::int64_t last);

/// The small matrices that take about 100 microseconds, which repays starting a thread. It is a
/// multiple of any pack's lanes.
inline std::int64_t chunk_for(int order) {
  const int elements_per_chunk = 1 << 17;
  return (std::int64_t{elements_per_chunk} / (order * order + 8) / 16 + 1) * 16;
}

#if !defined(__CUDA_ARCH__)

/// The threads worth using, of at most `threads`; 0 means one per hardware thread.
inline std::int64_t workers_for(std::int64_t threads, std::int64_t count, std::int64_t chunk) {
  const std::int64_t whole_chunks = count / chunk;
  std::int64_t wanted = threads;
  if (threads == 0 && whole_chunks > 1) wanted = std::thread::hardware_concurrency();
  if (wanted > whole_chunks) wanted = whole_chunks;
  return wanted < 1 ? 1 : wanted;
}

/// Calls `work(0)`, while a thread for each number from `first` to `last`, exclusive, does the
/// same.
template <class Work>
void work_with_helpers(const Work& work, int first, std::int64_t last) {
  std::thread helper;
#if defined(PIVLET_HAS_EXCEPTIONS)
  try {
    if (first < last) helper = std::thread([&work, first] { work(first); });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The system has no more threads to give; those that did start finish the batch.
  }
#else
  if (first < last) helper = std::thread([&work, first] { work(first); });
#endif
  if (!helper.joinable()) return work(0);
  work_with_helpers(work, first + 1, last);
  helper.join();
}

/// Runs `count` items on up to `threads` threads, the caller's included. Each takes `chunk` items
/// at a time, so that slow matrices do not leave the others idle.
template <class = void>  // So that a file without CPU calls compiles none of it.
void run_on_threads(std::int64_t threads, std::int64_t count, std::int64_t chunk,
                    range_function run, const void* job) {
  const std::int64_t wanted = workers_for(threads, count, chunk);
  if (wanted == 1) {
    run(job, 0, 0, count);
    return;
  }

  std::atomic<std::int64_t> next{0};
  const auto take_chunks = [&](int worker) {
    for (std::int64_t first = next.fetch_add(chunk); first < count; first = next.fetch_add(chunk)) {
      run(job, worker, first, count - first < chunk ? count : first + chunk);
    }
  };
  work_with_helpers(take_chunks, 1, wanted);
}

#endif

}  // namespace pivlet::PIVLET_DETAIL::host
