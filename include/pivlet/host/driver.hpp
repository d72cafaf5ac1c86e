// Runs any operation over a batch on the CPU, one matrix in each SIMD lane.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "pivlet/careful/recover.hpp"
#include "pivlet/careful/team.hpp"
#include "pivlet/core/backend.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/job.hpp"
#include "pivlet/core/tile.hpp"
#include "pivlet/host/load_store.hpp"
#include "pivlet/host/pack.hpp"
#include "pivlet/host/threads.hpp"

namespace pivlet::detail::host {

template <class Operation, class V, class Order, class Output, std::size_t... Input,
          class... Shapes>
PIVLET_INLINE mask_of<V> load_and_compute(
    const job_for<Operation>& job, std::int64_t first, int count, Order n, Output& output,
    indexed_shapes<std::index_sequence<Input...>, Shapes...> /*inputs*/) {
  return Operation::in_thread(output, load<V, Shapes>(job.inputs[Input], first, count, n)...);
}

/// Finishes a pack that is short, or has a matrix that was not accepted. Such a matrix's output is
/// left unwritten until it is recovered, because it may be the input.
template <class Operation, int Capacity, class V>
PIVLET_OUT_OF_LINE void finish_lane_by_lane(const job_for<Operation>& job, std::int64_t first,
                                            int count, const V* output,
                                            const mask_of<V>& accepted) {
  careful::storage_for<Operation, Capacity> storage;
  for (int lane = 0; lane < count; ++lane) {
    const std::int64_t index = first + lane;
    if (is_set(accepted, lane)) {
      scatter_lane(output, lane, job.order, Operation::output::columns(job.order),
                   job.output[index]);
      job.statuses.write(index, status::ok);
    } else {
      careful::recover_item<Operation, careful::solo_team>(storage, job, index,
                                                           typename Operation::inputs{});
    }
  }
}

template <int Count>
PIVLET_INLINE void write_ok(status_sink statuses, std::int64_t first) {
  if (statuses.data != nullptr && statuses.stride == 1) {
    std::memset(statuses.data + first, static_cast<int>(status::ok), Count);
  } else {
    for (int i = 0; i < Count; ++i) statuses.write(first + i, status::ok);
  }
}

/// Short packs run the same instructions as full ones, so a matrix's place changes no bit.
template <class Operation, class V, class Order>
void run_range(const void* erased_job, std::int64_t first, std::int64_t last) {
  constexpr int lanes = lane_traits<V>::lanes;
  const auto& job = *static_cast<const job_for<Operation>*>(erased_job);
  const Order n = Order::of(job.order);
  for (; first < last; first += lanes) {
    const int count = last - first < lanes ? static_cast<int>(last - first) : lanes;
    tile_for<V, typename Operation::output, Order> output(n, Operation::output::columns(n));
    const mask_of<V> accepted =
        load_and_compute<Operation, V>(job, first, count, n, output, typename Operation::inputs{});
    if (PIVLET_UNLIKELY(count < lanes || any(!accepted))) {
      finish_lane_by_lane<Operation, Order::capacity>(job, first, count, output.elements, accepted);
    } else {
      store(output, job.output, first);
      write_ok<lanes>(job.statuses, first);
    }
  }
}

/// The routine for `order`, among those for `Smallest` to `Largest`.
template <class Operation, int Smallest, int Largest>
range_function routine_for([[maybe_unused]] int order) {
  using V = widest_pack<typename Operation::value_type>;
  if constexpr (Smallest > largest_unrolled_order) {
    return run_range<Operation, V, bounded_extent<Operation::largest_order>>;
  } else {
    if constexpr (Smallest < Largest) {
      if (order > Smallest) return routine_for<Operation, Smallest + 1, Largest>(order);
    }
    return run_range<Operation, V, fixed_extent<Smallest>>;
  }
}

/// The matrices that take about 100 microseconds, which repays starting a thread. It is a
/// multiple of any pack's lanes.
inline std::int64_t chunk_for(int order) {
  const int elements_per_chunk = 1 << 17;
  return (std::int64_t{elements_per_chunk} / (order * order + 8) / 16 + 1) * 16;
}

/// The job's order is known to lie between `Smallest` and `Largest`.
template <class Operation, int Smallest, int Largest>
void run([[maybe_unused]] cpu where, [[maybe_unused]] const job_for<Operation>& job) {
#if !defined(__CUDA_ARCH__)  // Spares the device pass from compiling what it would never run.
  run_on_threads(where.threads, job.count, chunk_for(job.order),
                 routine_for<Operation, Smallest, Largest>(job.order), &job);
#endif
}

}  // namespace pivlet::detail::host
