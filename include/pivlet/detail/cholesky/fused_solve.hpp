// The positive definite solve up to order 32, with the factorisation and its check in one pass.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/hermitian_matrix.hpp"
#include "pivlet/detail/cholesky/subwarp_solve.hpp"
#include "pivlet/detail/cholesky/thread_solve.hpp"
#include "pivlet/detail/cholesky/tuning.hpp"
#include "pivlet/detail/cpu/lookahead.hpp"
#include "pivlet/detail/kernel/fused.hpp"

PIVLET_NAMESPACE_BEGIN(detail::cholesky)

template <class Routine, int RhsCount = 1>
struct fused_solve : fused_algorithm<Routine> {
  using rhs = std::conditional_t<RhsCount == 1, cyclic<shape::vector<dim::n>>,
                                 shape::matrix<dim::n, RhsCount>>;
  using inputs = shape_list<cyclic<shape::square>, rhs>;
  using outputs = shape_list<rhs>;
  static constexpr int rhs_count = RhsCount;
  static constexpr int largest_order_for_two_pairs = 14;
  static constexpr size_range orders{1, 32};

  /// `damping` is the matrix's `damping_terms`, or nothing.
  template <class A, class B, class... Damping>
  PIVLET_HOST_DEVICE PIVLET_INLINE static auto in_thread(B& x, const A& a, const B& b,
                                                         const Damping&... damping) {
    using V = typename A::value_type;
    const auto damp = [&](V entry) PIVLET_INLINE_LAMBDA {
      ((entry = damped(entry, damping)), ...);
      return entry;
    };
    mask_of<V> accepted =
        thread::solve_definite<Routine::is_checked>(a, b, x, damp, host::row_requester(a));
    if constexpr (Routine::is_checked)
      ((accepted = both(accepted, !magnifies_flushing(damping))), ...);
    return accepted;
  }

#if defined(__CUDACC__)
  template <class Kernel>
  using in_subwarp = device::ldl_solver<typename Routine::real, Kernel, Routine::is_checked>;
#endif

  static constexpr const auto& tuning_table() {
    return device::positive_definite_table<typename Routine::real, Routine::is_checked>();
  }
};

PIVLET_NAMESPACE_END
