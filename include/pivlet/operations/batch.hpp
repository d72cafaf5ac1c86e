// Runs any operation on a batch: checks the arguments, and hands the job to a driver.
#pragma once

#include <cstddef>
#include <type_traits>

#include "pivlet/core/argument_checks.hpp"
#include "pivlet/core/backend.hpp"
#include "pivlet/core/error.hpp"
#include "pivlet/core/job.hpp"
#include "pivlet/core/options.hpp"
#include "pivlet/core/static_checks.hpp"
#include "pivlet/device/driver.hpp"
#include "pivlet/host/driver.hpp"

namespace pivlet::detail {

/// A view, with the name that errors call it by.
template <class View>
struct named {
  const char* name;
  const View& view;
};
template <class View>
named(const char*, const View&) -> named<View>;

template <class Operation, int Smallest, int Largest>
error dispatch(cpu where, const job_for<Operation>& job) {
  host::run<Operation, Smallest, Largest>(where, job);
  return {};
}

template <class Operation, int Smallest, int Largest>
error dispatch([[maybe_unused]] gpu where, [[maybe_unused]] const job_for<Operation>& job) {
#if defined(__CUDACC__)
  return device::run<Operation, Smallest, Largest>(where, job);
#else
  static_cast<void>(accept<require<(Smallest < 0), mistake::gpu_without_cuda>>::value);
  return {};
#endif
}

inline error check_backend(gpu /*where*/) { return {}; }

inline error check_backend(cpu where) {
  if (where.threads >= 0) return {};
  return make_error::invalid_argument("threads", "expected 0 (all) or more, got ", where.threads);
}

/// The first input is the matrices.
template <class Operation, class Where, class Statuses, class Output, class... Inputs>
error run_batch(Where where, fill_bits<typename Operation::value_type> fill,
                [[maybe_unused]] const Statuses& statuses, named<Output> output,
                named<Inputs>... inputs) {
  using T = typename Operation::value_type;
  if (error e = check_backend(where)) return e;

  argument views[sizeof...(Inputs) + 2] = {describe(inputs.name, inputs.view, false)...,
                                           describe(output.name, output.view, true)};
  std::size_t view_count = sizeof...(Inputs) + 1;
  status_sink sink{nullptr, 0};
  if constexpr (!std::is_same_v<Statuses, ignore_status_t>) {
    views[view_count++] = describe("statuses", statuses, true);
    sink = {statuses.data_handle(), statuses.stride(0)};
  }
  if (error e =
          check_arguments(views, view_count, Operation::smallest_order, Operation::largest_order)) {
    return e;
  }
  if (output.view.count() == 0) return {};

  const job_for<Operation> job{{to_strided_batch<const T>(inputs.view)...},
                               to_strided_batch<T>(output.view),
                               sink,
                               output.view.count(),
                               static_cast<int>(output.view.extent(1)),
                               fill};
  constexpr int order = known_order<Inputs..., Output>;
  constexpr int smallest = order == dynamic_extent ? Operation::smallest_order : order;
  constexpr int largest = order == dynamic_extent ? Operation::largest_order : order;
  return dispatch<Operation, smallest, largest>(where, job);
}

/// The default for a batch call's statuses, so that leaving them out gets our message.
struct missing_statuses {};

}  // namespace pivlet::detail
