// The solve above order 32 on the GPU, with a block for each system.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/gpu/doubt_marks.hpp"
#include "pivlet/detail/lu/block_check.hpp"
#include "pivlet/detail/lu/block_memory.hpp"
#include "pivlet/detail/lu/block_solve.hpp"
#include "pivlet/detail/lu/tuning.hpp"

PIVLET_NAMESPACE_BEGIN(detail::lu)

template <class Routine>
class block_solve {
  using T = typename Routine::real;
  enum { a, b, x };

 public:
  using routine = Routine;

  /// A checked solve has the same elimination, so it uses the unchecked table too.
  static constexpr const auto& tuning_table() { return device::solve_table<T, false>(); }

  static constexpr std::size_t shared_bytes(int order, int capacity) {
    const device::block_memory<T> memory{order};
    return Routine::is_checked ? memory.bytes_with_factors(capacity) : memory.bytes();
  }

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
  /// Returns, in thread 0, whether x is accepted. If not, an unchecked solve has stored the fill
  /// value, and a checked one nothing.
  template <class Kernel, class Shared>
  __device__ PIVLET_INLINE static bool in_block(Shared* shared, const job_for<Routine>& batch,
                                                std::int64_t index) {
    const auto input = [&](int position) PIVLET_INLINE_LAMBDA {
      return batch.operands[position].template at<const T>(index);
    };
    if constexpr (Routine::is_checked) {
      using solver = device::checked_block_solver<T, Kernel>;
      solver system(*reinterpret_cast<typename solver::storage*>(shared), batch.shape.n);
      if (!system.factor(input(a)) || !system.solve(input(a), input(b))) return false;
      if (device::doubt_marks<Routine>::is_parked(batch, index) && !system.is_plain()) return false;
      system.store(batch.operands[x].template at<T>(index));
      return true;
    } else {
      using solver = device::block_solver<T, Kernel>;
      auto& results = *reinterpret_cast<typename solver::storage*>(shared);
      constexpr int row_prefix = device::block_memory<T>::row_prefix;
      T* matrix = reinterpret_cast<T*>(&results + 1) - row_prefix;

      const int n = batch.shape.n;
      const int pitch = device::block_memory<T>{n}.pitch();
      device::start_matrix<Kernel::capacity>(matrix, pitch, n, n, input(a));
      const strided_matrix<const T> rhs = input(b);
      PIVLET_ROLLED
      for (auto i = static_cast<int>(threadIdx.x); i < n; i += static_cast<int>(blockDim.x))
        ptx::start_copy(matrix + i * pitch + row_prefix, &rhs(i));
      ptx::finish_copies();
      __syncthreads();

      solver elimination(results, matrix, n);
      elimination.triangulate();
      if (threadIdx.x >= device::warp_size) return true;

      T solution[std::size_t{Kernel::capacity / device::warp_size}];
      const bool is_usable = elimination.substitute_back(solution);
      const strided_matrix<T> output = batch.operands[x].template at<T>(index);
#pragma unroll
      for (int start = 0; start < Kernel::capacity; start += device::warp_size) {
        const int i = start + device::lane_in_warp();
        if (i < n)
          output(i) =
              is_usable ? solution[start / device::warp_size] : bit_cast<T>(batch.options.fill.re);
      }
      return is_usable;
    }
  }
#endif
};

PIVLET_NAMESPACE_END
