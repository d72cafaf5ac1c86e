// From values at run time to types at compile time.
#pragma once

#include <cstdlib>
#include <type_traits>

#include "pivlet/pivlet.hpp"
#include "support/call.hpp"

namespace pivlet_test {

using inverse_sizes = size_list<2, 3, 4>;

// A variant build, which differs only in the compiler or its flags, has all the batch routines and
// kernels. It saves time on the view types in front of them, and on the sizes by value.
#ifdef PIVLET_TEST_VARIANT
inline constexpr bool is_variant = true;
#else
inline constexpr bool is_variant = false;
#endif

/// Returns `use(std::integral_constant<int, n>{})`; n must be in the list.
template <int First, int... Rest, class Use>
pivlet::error with_size(size_list<First, Rest...> /*sizes*/, int64_t n, const Use& use) {
  if (n == First) return use(std::integral_constant<int, First>{});
  if constexpr (sizeof...(Rest) > 0) return with_size(size_list<Rest...>{}, n, use);
  std::abort();
}

/// Returns `use()` or `use(pivlet::unchecked)`.
template <class Use>
pivlet::error with_mode(const call_options& options, const Use& use) {
  return options.checked ? use() : use(pivlet::unchecked);
}

/// The same, with a fill if the options ask for one. Its place in the list varies on purpose.
template <class T, class Use>
pivlet::error with_mode_and_fill(const call_options& options, const Use& use) {
  if (!options.fill_failed) return with_mode(options, use);
  const auto fill = pivlet::fill_value{T{fill_value}};
  if (options.checked) return use(fill);
  if constexpr (std::is_same_v<T, float>) {
    return use(fill, pivlet::unchecked);
  } else {
    return use(pivlet::unchecked, fill);
  }
}

}  // namespace pivlet_test
