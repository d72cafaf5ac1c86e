// The optional arguments of every operation.
#pragma once

#include <type_traits>

#include "pivlet/core/config.hpp"
#include "pivlet/core/scalar.hpp"

namespace pivlet {

// The tags are enumerations because device code can use constants of those, unlike class objects.
enum class unchecked_t : bool {};
enum class ignore_status_t : bool {};

/// Option: skips the checks behind the statuses. Only a zero pivot or determinant is reported, as
/// `singular`; a subnormal one counts as zero. Anything else is `ok`, NaN input too.
inline constexpr unchecked_t unchecked{};

/// Stands in for a batch's statuses when you have decided not to look at them. The checks still
/// run, and failed outputs still get the fill.
inline constexpr ignore_status_t ignore_status{};

/// Option: what the output of a `singular` or `non_finite` matrix holds, in place of NaN. The
/// value must have the call's element type.
///
///     auto [x, status] = pivlet::solve(a, b, pivlet::fill_value{0.0f});
template <class T>
struct fill_value {
  T value;

  PIVLET_HOST_DEVICE constexpr explicit fill_value(T fill) : value(fill) {}
};

namespace detail {

template <class Option>
inline constexpr bool is_fill_option = false;
template <class T>
inline constexpr bool is_fill_option<fill_value<T>> = true;

template <class... Options>
inline constexpr bool wants_checks = !(std::is_same_v<Options, unchecked_t> || ...);

/// The fill travels as bits, since a NaN constant means nothing under -ffast-math.
template <class T>
using fill_bits = typename real_traits<T>::bits;

template <class T>
PIVLET_HOST_DEVICE fill_bits<T> chosen_fill() {
  constexpr fill_bits<T> quiet = fill_bits<T>{1} << (real_traits<T>::mantissa_bits - 1);
  return real_traits<T>::exponent_mask | quiet;
}

template <class T, class First, class... Rest>
PIVLET_HOST_DEVICE fill_bits<T> chosen_fill([[maybe_unused]] First first,
                                            [[maybe_unused]] Rest... rest) {
  if constexpr (is_fill_option<First>) {
    return bits_of(first.value);
  } else {
    return chosen_fill<T>(rest...);
  }
}

}  // namespace detail
}  // namespace pivlet
