// Misuse that must not compile; compile_errors/check.cmake tries each case alone.
#include "pivlet/summary.hpp"

pivlet::error misuse(const pivlet::status* s, std::int64_t* n, [[maybe_unused]] int* narrow) {
  const auto statuses = pivlet::host_array(s, 8);
  const auto numbers = pivlet::host_array(n, 8);
  const pivlet::cpu cpu;
#ifdef NO_BACKEND
  // error: a summary starts with
  return pivlet::count_statuses(statuses, numbers, numbers);
#endif
#ifdef POINTER_FOR_STATUSES
  // error: statuses are an array view of pivlet::status
  return pivlet::count_statuses(cpu, s, numbers);
#endif
#ifdef VECTORS_FOR_STATUSES
  // error: statuses are an array view of pivlet::status
  return pivlet::count_statuses(cpu, pivlet::host_vectors<2>(s, 4), numbers);
#endif
#ifdef DEVICE_STATUSES_ON_CPU
  // error: a host_array for pivlet::cpu
  return pivlet::count_statuses(cpu, pivlet::device_array(s, 8), numbers);
#endif
#ifdef NARROW_COUNTS
  // error: outputs are array views of non-const std::int64_t
  return pivlet::count_statuses(cpu, statuses, pivlet::host_array(narrow, 8));
#endif
#ifdef CONST_TOTAL
  // error: outputs are array views of non-const std::int64_t
  return pivlet::list_failures(cpu, statuses, numbers,
                               pivlet::host_array(static_cast<const std::int64_t*>(n), 1));
#endif
#ifdef DEVICE_WORKSPACE_ON_CPU
  // error: a summary takes one option at most
  return pivlet::list_failures(cpu, statuses, numbers, numbers, pivlet::device_workspace{});
#endif
#ifdef GPU_WITHOUT_CUDA
  // error: move it to a .cu file
  return pivlet::count_statuses(pivlet::gpu{}, pivlet::device_array(s, 8),
                                pivlet::device_array(n, 8));
#endif
  return pivlet::count_statuses(cpu, statuses, numbers);
}
