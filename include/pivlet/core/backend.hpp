// Where a batch call runs.
#pragma once

#include "pivlet/core/config.hpp"

struct CUstream_st;  // cudaStream_t points to this; naming it here keeps CUDA's headers optional.

namespace pivlet {

/// Runs a batch on the CPU, and returns when it is done. The views must be host views.
struct cpu {
  /// The most threads to use, the caller's included; 0 means one per hardware thread. Small
  /// batches use fewer. The results do not depend on it.
  std::int64_t threads = 1;

  constexpr cpu() = default;

  /// Takes any integer, since thread counts come as int, unsigned and size_t.
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  constexpr explicit cpu(Integer most_threads) : threads(static_cast<std::int64_t>(most_threads)) {}
};

/// Launches a batch on the current device, and returns at once. The views must be device views.
/// Nothing is allocated, copied or synchronised, so a CUDA graph can capture the call.
struct gpu {
  /// A `cudaStream_t`.
  CUstream_st* stream = nullptr;
};

namespace PIVLET_DETAIL {

/// Specialised by team.hpp, so that an operation's header need not include it.
template <class Where>
struct team_caller {
  static constexpr bool is_team = false;
};

template <class First>
inline constexpr bool is_backend = std::is_same_v<First, cpu> || std::is_same_v<First, gpu>;

// A call's first argument chooses among the three forms of an operation.
template <class First>
using if_backend = std::enable_if_t<is_backend<First>, int>;
template <class First>
using if_team = std::enable_if_t<team_caller<First>::is_team, int>;
template <class First>
using if_value = std::enable_if_t<!is_backend<First> && !team_caller<First>::is_team, int>;

}  // namespace PIVLET_DETAIL
}  // namespace pivlet
