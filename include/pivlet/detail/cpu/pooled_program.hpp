// Runs an operation's `attempt` in SIMD lanes at any extents, with its arrays in a pool.
#pragma once

#include "pivlet/detail/cpu/per_thread_program.hpp"
#include "pivlet/detail/cpu/pooled_matrix.hpp"
#include "pivlet/detail/cpu/scratch_driver.hpp"

PIVLET_NAMESPACE_BEGIN(detail::host)

template <class Routine>
class pooled_program {
  using P = widest_pack<typename Routine::real>;
  using job_type = job_for<Routine>;
  using access_type = pack_access<job_type, P, false>;
  static constexpr int lanes = lane_traits<P>::lanes;
  static constexpr std::size_t stack_bytes = std::size_t{64} * 1024;

 public:
  static error run([[maybe_unused]] cpu where, [[maybe_unused]] const job_type& batch,
                   [[maybe_unused]] workspace_request given) {
#if defined(__CUDA_ARCH__)  // Spares the device pass from compiling what it would never run.
    return {};
#else
    const std::size_t bytes = pool_bytes(batch.shape);
    const int work = batch.shape.size() * batch.shape.n * batch.shape.n;
    // A chunk takes 100 microseconds or more, and is a multiple of any pack's lanes.
    return run_with_scratch(where, batch, given, bytes > stack_bytes ? bytes : 0,
                            std::int64_t{16} * (1 + 8000 / (work + 100)), run_range);
#endif
  }

 private:
  /// Each lane needs a team's arrays, and copies of the operands, one of them perhaps packed too.
  static std::size_t pool_bytes(extents shape) {
    const extents one_column{shape.m, shape.n, 1};
    int copied = Routine::operands::has_symmetric ? packed_size(shape.n) : 0;
    for (int i = 0; i < Routine::operands::count; ++i) {
      const role declared = Routine::operands::at(i);
      copied += one_column.value_of(declared.rows) * one_column.value_of(declared.columns);
    }
    return most(lanes * (scratch_for<Routine>(one_column).total() +
                         bytes_for<typename Routine::stored>(copied)),
                scratch_for<Routine>(shape).total());
  }

  static void run_range(const void* erased, int worker, std::int64_t first, std::int64_t last) {
    const auto& task = *static_cast<const scratch_task<job_type>*>(erased);
    alignas(line_bytes) char stack[stack_bytes];
    char* const pool = task.stride == 0 ? stack : task.memory_of(worker);
    for (; first < last; first += lanes) {
      const auto count = static_cast<int>(least<std::int64_t>(last - first, lanes));
      pack_notes<P> notes;
      const outcome<P> tried = attempt({task.batch, first, count, last, &notes}, pool);
      finish_lanes_in<Routine, team>(
          scratch_memory::at(pool, scratch_for<Routine>(task.batch.shape)), task.batch, first,
          count, tried, notes);
    }
  }

  PIVLET_ONE_COPY static outcome<P> attempt(const access_type access, char* next_free) {
    using context = lane_context<typename Routine::stored, P, pooled_extent, access_type>;
    const extents shape = access.batch.shape;
    return Routine::operation::template attempt<Routine::chosen_mode>(
        context({shape.n, &next_free}, access, {shape.m == 0 ? shape.n : shape.m, &next_free}));
  }
};

PIVLET_NAMESPACE_END
