// The inverse of order 2 to 4, by cofactors.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/kernel/fused.hpp"
#include "pivlet/detail/lu/inverse_in_double.hpp"
#include "pivlet/detail/lu/thread_inverse.hpp"
#include "pivlet/detail/lu/tuning.hpp"

PIVLET_NAMESPACE_BEGIN(detail::lu)

template <class Routine>
struct fused_inverse : fused_algorithm<Routine> {
  using inputs = shape_list<shape::square>;
  using outputs = shape_list<shape::square>;
  static constexpr size_range orders{2, 4};

  template <class A>
  PIVLET_HOST_DEVICE PIVLET_INLINE static auto in_thread(A& x, const A& a) {
    if constexpr (Routine::is_checked) {
      return thread::invert_by_cofactors(a, x);
    } else {
      return thread::invert_unchecked(a, x);
    }
  }

  static constexpr const auto& tuning_table() { return device::inverses; }
};

PIVLET_NAMESPACE_END
