// The solve up to order 32, with the elimination and its check in one pass.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/kernel/fused.hpp"
#include "pivlet/detail/lu/simd_elimination.hpp"
#include "pivlet/detail/lu/subwarp_solve.hpp"
#include "pivlet/detail/lu/thread_solve.hpp"
#include "pivlet/detail/lu/tuning.hpp"

PIVLET_NAMESPACE_BEGIN(detail::lu)

/// By one thread, or in SIMD lanes. Returns whether x is accepted.
template <bool Checked, int RhsCount, class A, class B>
PIVLET_HOST_DEVICE PIVLET_INLINE auto solve_fused(B& x, const A& a, const B& b) {
  using system = host::elimination_for<A, RhsCount, Checked>;
  if constexpr (Checked) {
    return thread::solve_checked<system>(a, b, x);
  } else {
    return thread::solve_unchecked<system>(a, b, x);
  }
}

template <class Routine, int RhsCount = 1>
struct fused_solve : fused_algorithm<Routine> {
  using inputs = shape_list<shape::square, shape::matrix<dim::n, RhsCount>>;
  using outputs = shape_list<shape::matrix<dim::n, RhsCount>>;
  static constexpr size_range orders{1, 32};
  static constexpr int rhs_count = RhsCount;
  static constexpr int largest_order_for_two_pairs = 32;
  static constexpr bool has_bound_in_loops = true;

  template <class A, class B>
  PIVLET_HOST_DEVICE PIVLET_INLINE static auto in_thread(B& x, const A& a, const B& b) {
    return solve_fused<Routine::is_checked, RhsCount>(x, a, b);
  }

#if defined(__CUDACC__)
  template <class Kernel>
  using in_subwarp = device::solver<typename Routine::real, Kernel, Routine::is_checked>;
#endif

  static constexpr const auto& tuning_table() {
    return device::solve_table<typename Routine::real, Routine::is_checked>();
  }
};

PIVLET_NAMESPACE_END
