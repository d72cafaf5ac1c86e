// Shares a batch among threads that live for one call. There is no pool to start or to shut down.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <thread>
#include <vector>

namespace pivlet::detail::host {

/// Runs items `first` to `last`, exclusive, of the job.
using range_function = void (*)(const void* job, std::int64_t first, std::int64_t last);

/// Runs `count` items on up to `threads` threads, the caller's included; 0 means one per hardware
/// thread. Each takes `chunk` items at a time, so that slow matrices do not leave the others idle.
inline void run_on_threads(std::int64_t threads, std::int64_t count, std::int64_t chunk,
                           range_function run, const void* job) {
  const std::int64_t whole_chunks = count / chunk;
  std::int64_t wanted = threads;
  if (threads == 0 && whole_chunks > 1) wanted = std::thread::hardware_concurrency();
  if (wanted > whole_chunks) wanted = whole_chunks;
  if (wanted <= 1) {
    run(job, 0, count);
    return;
  }

  std::atomic<std::int64_t> next{0};
  const auto take_chunks = [&] {
    for (std::int64_t first = next.fetch_add(chunk); first < count; first = next.fetch_add(chunk)) {
      run(job, first, count - first < chunk ? count : first + chunk);
    }
  };
  std::vector<std::thread> helpers;
  const auto start_helpers = [&] {
    for (std::int64_t i = 1; i < wanted; ++i) helpers.emplace_back(take_chunks);
  };
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
  try {
    start_helpers();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The system has no more threads to give; those that did start finish the batch.
  }
#else
  start_helpers();
#endif
  take_chunks();
  for (std::thread& helper : helpers) helper.join();
}

}  // namespace pivlet::detail::host
