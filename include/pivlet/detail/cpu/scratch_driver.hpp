// Runs a batch on the CPU's threads, each with scratch memory: from the caller's workspace if there
// is one, and otherwise from the heap.
#pragma once

#if !defined(__CUDACC_RTC__)
#include <cstdlib>
#endif

#include "pivlet/backend.hpp"
#include "pivlet/detail/base/make_error.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/call/workspace_request.hpp"
#include "pivlet/detail/context/worker_memory.hpp"
#include "pivlet/detail/cpu/threads.hpp"
#include "pivlet/error.hpp"

PIVLET_NAMESPACE_BEGIN(detail::host)

/// What the `range_function` gets.
template <class Job>
struct scratch_task {
  const Job& batch;
  char* workspace;
  std::size_t stride;

  /// Null if no bytes were asked for.
  char* memory_of(int worker) const {
    return workspace + static_cast<std::size_t>(worker) * stride;
  }
};

template <class Job>
error run_with_scratch([[maybe_unused]] cpu where, [[maybe_unused]] const Job& batch,
                       [[maybe_unused]] workspace_request given, [[maybe_unused]] std::size_t bytes,
                       [[maybe_unused]] std::int64_t chunk, [[maybe_unused]] range_function run) {
#if !defined(__CUDA_ARCH__)
  std::int64_t workers = workers_for(where.threads, batch.count, chunk);
  const worker_memory slots(bytes);
  if (given.is_query()) return given.answer(slots.bytes_for(workers));

  struct allocation {  // Spares every user's file the time that <memory> takes.
    void* data = nullptr;
    ~allocation() { std::free(data); }
  } allocated;
  scratch_task<Job> task{batch, nullptr, slots.stride()};
  if (slots.stride() != 0) {
    if (!batch.options.has(option::host_workspace)) {
      given.bytes = slots.bytes_for(workers);
      given.data = allocated.data = std::malloc(given.bytes);
      if (given.data == nullptr)
        return make_error::out_of_memory(static_cast<std::int64_t>(given.bytes));
    }
    if (error e = slots.check(given)) return e;
    workers = slots.workers_in(given, workers);
    task.workspace = worker_memory::start_of(given.data);
  }
  run_on_threads(workers, batch.count, chunk, run, &task);
#endif
  return {};
}

PIVLET_NAMESPACE_END
