// The part of `count_doubtful` that the backends share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "pivlet/pivlet.hpp"

namespace pivlet_test::numerics {

/// An operation that gives up where it would have been careful.
template <class Operation>
struct without_careful_path : Operation {
  template <class Team, class... Arguments>
  PIVLET_HOST_DEVICE static pivlet::status carefully(Arguments... /*unused*/) {
    return pivlet::status::ill_conditioned;
  }
};

/// `a` and `b` are overwritten. Drivers take pointers as they come, so host views serve both.
template <class T, class Where>
void run_fast_path(Where where, int n, std::int64_t count, T* a, T* b, pivlet::status* statuses) {
  namespace detail = pivlet::detail;
  using inverse = without_careful_path<detail::inverse_operation<T, true>>;
  using solve = without_careful_path<detail::solve_operation<T, true>>;
  const auto matrices = pivlet::host_matrices(a, count, n, n);
  const auto vectors = pivlet::host_vectors(b, count, n);
  const auto verdicts = pivlet::host_array(statuses, count);
  const detail::named named_a{"a", matrices};
  const detail::named named_b{"b", vectors};
  const auto poses = pivlet::host_matrices<4, 4>(a, count);
  const detail::named named_poses{"a", poses};
  const pivlet::error error =
      b == nullptr ? detail::run_batch<inverse>(where, 0, verdicts, named_poses, named_poses)
                   : detail::run_batch<solve>(where, 0, verdicts, named_b, named_a, named_b);
  error.throw_if_failed();
}

inline std::int64_t count_not_ok(const pivlet::status* statuses, std::int64_t count) {
  return count - std::count(statuses, statuses + count, pivlet::status::ok);
}

}  // namespace pivlet_test::numerics
