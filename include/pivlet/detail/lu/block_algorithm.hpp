// The general and the positive definite solve above order 32 on the GPU, with a block for each
// system.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/gpu/doubt_marks.hpp"
#include "pivlet/detail/lu/block_check.hpp"
#include "pivlet/detail/lu/block_memory.hpp"
#include "pivlet/detail/lu/block_scaling.hpp"
#include "pivlet/detail/lu/block_solve.hpp"
#include "pivlet/detail/lu/tuning.hpp"

PIVLET_NAMESPACE_BEGIN(detail::lu)

template <class Routine, template <class, class> class Factors = device::scaled_block_factors>
class block_solve {
  using T = typename Routine::real;
  enum { a, b, x };
  static constexpr bool is_definite = Routine::operands::has_symmetric;

 public:
  using routine = Routine;

  /// A checked solve has the same elimination, so it uses the unchecked table too.
  static constexpr const auto& tuning_table() { return device::solve_table<T, false>(); }

  /// Beyond this many right-hand sides, the teams' panels are faster.
  static constexpr int most_rhs = Routine::is_checked ? 8 : 1;

  /// All but the first column's solution wait in shared memory, since x may be b.
  PIVLET_HOST_DEVICE static constexpr std::size_t shared_bytes(int order, int capacity,
                                                               int rhs_count = 1) {
    const device::block_memory<T> memory{order};
    if (!Routine::is_checked) return memory.bytes();
    return memory.bytes_with_factors(capacity) +
           sizeof(T) * static_cast<std::size_t>((rhs_count - 1) * order);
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
    const auto matrix_a = [&]() PIVLET_INLINE_LAMBDA {
      if constexpr (is_definite) {
        return hermitian_matrix<T>{
            {input(a), batch.shape.n, batch.options.is_upper(), batch.options.has(option::packed)},
            batch.damping_at(index)};
      } else {
        return input(a);
      }
    };
    if constexpr (Routine::is_checked) {
      using solver = device::checked_block_solver<T, Kernel, Factors>;
      const int n = batch.shape.n;
      solver system(*reinterpret_cast<typename solver::storage*>(shared), n);
      if (!system.factor(matrix_a())) return false;
      char* const after_factors =
          reinterpret_cast<char*>(shared) + shared_bytes(n, Kernel::capacity);
      const array_view<T> waiting{reinterpret_cast<T*>(after_factors) - n, 1, n};
      PIVLET_ROLLED
      for (int rhs = batch.shape.k - 1;; --rhs) {
        if (!system.solve(matrix_a(), input(b).from(0, rhs))) return false;
        if (rhs == 0) break;
        system.store(waiting.from(0, rhs));
      }
      if (device::doubt_marks<Routine>::is_parked(batch, index) && !system.is_plain()) return false;
      const strided_matrix<T> output = batch.operands[x].template at<T>(index);
      system.store(output);
      PIVLET_ROLLED
      for (int rhs = 1; rhs < batch.shape.k; ++rhs) {
        PIVLET_ROLLED
        for (auto i = static_cast<int>(threadIdx.x); i < n; i += static_cast<int>(blockDim.x))
          output(i, rhs) = waiting(i, rhs);
      }
      return true;
    } else {
      using solver = device::block_solver<T, Kernel, false, is_definite>;
      auto& results = *reinterpret_cast<typename solver::storage*>(shared);
      constexpr int row_prefix = device::block_memory<T>::row_prefix;
      T* matrix = reinterpret_cast<T*>(&results + 1) - row_prefix;

      const int n = batch.shape.n;
      const int pitch = device::block_memory<T>{n}.pitch();
      device::start_matrix<Kernel::capacity>(matrix, pitch, n, 0, matrix_a());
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
