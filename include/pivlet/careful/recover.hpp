// What every driver does with a matrix that the fast path did not accept.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "pivlet/careful/workspace.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/job.hpp"
#include "pivlet/core/status.hpp"
#include "pivlet/core/tile.hpp"

namespace pivlet::detail::careful {

struct no_storage {};

/// The scratch memory that `recover` needs, for orders up to `Order`.
template <class Operation, int Order>
using storage_for =
    std::conditional_t<Operation::is_checked,
                       workspace::storage<Order, columns_for<typename Operation::output,
                                                             fixed_extent<Order>>::capacity>,
                       no_storage>;

/// Writes the output of one matrix, and returns its status. The whole team calls it.
template <class Operation, class Team, class Storage, class T, class... Inputs>
PIVLET_HOST_DEVICE status recover([[maybe_unused]] Storage& storage, int order, fill_bits<T> fill,
                                  strided_matrix<T> output, [[maybe_unused]] Inputs... inputs) {
  status verdict = status::singular;
  if constexpr (Operation::is_checked) {
    verdict = Operation::template carefully<Team>(workspace(storage, order), output, inputs...);
  }
  if (verdict == status::singular || verdict == status::non_finite) {
    const int columns = Operation::output::columns(order);
    for (const int i : Team::share(order)) {
      for (int j = 0; j < columns; ++j) output(i, j) = opaque(bit_cast<T>(fill));
    }
  }
  return verdict;
}

/// The same for an item of a batch, whose status it writes.
template <class Operation, class Team, class Storage, std::size_t... Input, class... Shapes>
PIVLET_HOST_DEVICE void recover_item(
    Storage& storage, const job_for<Operation>& job, std::int64_t index,
    indexed_shapes<std::index_sequence<Input...>, Shapes...> /*inputs*/) {
  const status verdict = recover<Operation, Team>(storage, job.order, job.fill, job.output[index],
                                                  job.inputs[Input][index]...);
  if (Team::is_leader()) job.statuses.write(index, verdict);
}

}  // namespace pivlet::detail::careful
