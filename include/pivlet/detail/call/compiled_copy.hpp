// Both ends of `PIVLET_EXTERN`. The caller and the compiled copy may have different flags. Their
// private types then have the same layouts in different namespaces, so a job crosses as bytes.
#pragma once

#include "pivlet/detail/call/batch.hpp"
#include "pivlet/detail/call/dispatch.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

template <class Job>
struct forwarded_call {
  Job batch;
  workspace_request given;
};

inline cpu with_explicit_stream(cpu where) { return where; }

/// A null stream means what the caller's flags say, not the copy's. The numbers are those of
/// cudaStreamPerThread and cudaStreamLegacy, whose header a C++ file may lack.
inline gpu with_explicit_stream(gpu where) {
#if defined(PIVLET_HAS_PER_THREAD_STREAM)
  constexpr std::uintptr_t default_stream = 2;
#else
  constexpr std::uintptr_t default_stream = 1;
#endif
  return where.stream != nullptr ? where : gpu{reinterpret_cast<CUstream_st*>(default_stream)};
}

template <class Where, class T, error (*Copy)(Where, const T*, const void*)>
struct copy_behind {
  static constexpr bool exists = true;

  template <class Job>
  static error run(Where where, const Job& batch, workspace_request given) {
    const forwarded_call<Job> call{batch, given};
    return Copy(with_explicit_stream(where), nullptr, &call);
  }
};

/// What the copy is compiled for: every extent left to run time, and no option known but the mode.
template <class Operation, class S, class Where, unsigned Mode>
using open_call =
    static_call<Operation, S, batch_caller<Where>, Mode,
                Operation::operands::template has<dim::m> ? dynamic_extent : 0, dynamic_extent,
                Operation::operands::template has<dim::k> ? dynamic_extent : 1>;

template <class Operation, class S, class Where>
error run_compiled_copy(Where where, const void* bytes) {
  forwarded_call<job<real_for<S>, Operation::operands::count>> call{};
  static_assert(std::is_trivially_copyable_v<decltype(call)>);
  std::memcpy(static_cast<void*>(&call), bytes, sizeof call);
  if constexpr ((Operation::options & option::unchecked) != 0) {
    if (call.batch.options.has(option::unchecked))
      return dispatch<open_call<Operation, S, Where, option::unchecked>>(where, call.batch,
                                                                         call.given);
  }
  if constexpr ((Operation::options & option::of_measures) != 0) {
    if (call.batch.options.has(option::of_measures))
      return dispatch<open_call<Operation, S, Where, option::of_measures>>(where, call.batch,
                                                                           call.given);
  }
  return dispatch<open_call<Operation, S, Where, 0>>(where, call.batch, call.given);
}

PIVLET_NAMESPACE_END
