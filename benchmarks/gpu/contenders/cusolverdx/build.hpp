// Builds a kernel around cuSolverDx's gesv with partial pivoting, gels, heev or gesvd. It needs no
// GPU.
#pragma once

#include <cstddef>
#include <string>

#include "common/case.hpp"

namespace pivlet_benchmarks::cusolverdx {

/// Who calls the solver: a whole block on several matrices, or each thread on its own, which it
/// keeps in its own arrays or in shared memory.
enum class execution { block, thread, thread_in_shared };

/// The simulator runs only PTX. What is timed is machine code.
enum class code_kind { machine_code, ptx };

struct launch_shape {
  int matrices_per_block;
  int threads;
  std::size_t shared_bytes;
};

struct request {
  benchmark_case job;  ///< Its data and count do not matter.
  execution caller;
  int architecture;  ///< Such as 90.
  code_kind code = code_kind::machine_code;
};

/// For a block, the batches per block and the block size that cuSolverDx suggests.
launch_shape shape_for(const request& wanted);

/// It takes (a, b, x, a byte for each matrix that says whether gesv failed, a 64-bit count).
inline constexpr const char* kernel_name = "solve_with_cusolverdx";

/// The code from link-time optimisation of the kernel with the solver. Throws on failure.
/// Several threads may call it at once.
std::string build_kernel(const request& wanted, const launch_shape& shape);

}  // namespace pivlet_benchmarks::cusolverdx
