// A call's options, as the algorithms see them.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/element.hpp"
#include "pivlet/detail/base/scalar.hpp"
#include "pivlet/detail/base/triangle_view.hpp"
#include "pivlet/options.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Sets of options, as bits.
namespace option {
inline constexpr unsigned unchecked = 1U << 0;
inline constexpr unsigned fill = 1U << 1;
inline constexpr unsigned condition = 1U << 2;
inline constexpr unsigned condition_limit = 1U << 3;
inline constexpr unsigned backward_error = 1U << 4;
inline constexpr unsigned refine = 1U << 5;
inline constexpr unsigned mixed_precision = 1U << 6;
inline constexpr unsigned transposition = 1U << 7;
inline constexpr unsigned triangle = 1U << 8;
inline constexpr unsigned diagonal = 1U << 9;
inline constexpr unsigned orders = 1U << 10;
inline constexpr unsigned host_workspace = 1U << 11;
inline constexpr unsigned device_workspace = 1U << 12;
inline constexpr unsigned query = 1U << 13;
inline constexpr unsigned relative_damping = 1U << 14;
inline constexpr unsigned absolute_damping = 1U << 15;
/// Not an argument. It is set when the symmetric operands are packed triangles, in vectors.
inline constexpr unsigned packed = 1U << 16;
inline constexpr unsigned without_recovery = 1U << 17;
inline constexpr unsigned rank_tolerance = 1U << 18;

inline constexpr unsigned of_conditions = condition | condition_limit;
/// Those that make an attempt measure its matrix or its result.
inline constexpr unsigned of_measures = of_conditions | backward_error | refine;
inline constexpr unsigned of_accuracy = of_measures | mixed_precision;
inline constexpr unsigned of_damping = relative_damping | absolute_damping;
inline constexpr unsigned of_workspaces = host_workspace | device_workspace | query;
inline constexpr unsigned of_batches = orders | of_workspaces;
inline constexpr unsigned of_every_operation =
    unchecked | without_recovery | fill | of_conditions | of_batches;
}  // namespace option

/// The options that change which code is compiled. Only a subwarp has a `measuring` version, for
/// `option::of_measures`, and only a team one in `mixed_precision`.
enum class mode : std::uint8_t { checked, unchecked, measuring, mixed_precision };

/// The bit of an option, or 0 for any other type.
template <class Option>
inline constexpr unsigned option_bit =
    std::is_same_v<Option, unchecked_t>          ? option::unchecked
    : std::is_same_v<Option, condition_limit>    ? option::condition_limit
    : std::is_same_v<Option, without_recovery_t> ? option::without_recovery
    : std::is_same_v<Option, rank_tolerance>     ? option::rank_tolerance
    : std::is_same_v<Option, refine_t>           ? option::refine
    : std::is_same_v<Option, mixed_precision_t>  ? option::mixed_precision
    : std::is_same_v<Option, transposition>      ? option::transposition
    : std::is_same_v<Option, triangle>           ? option::triangle
    : std::is_same_v<Option, diagonal>           ? option::diagonal
    : std::is_same_v<Option, host_workspace>     ? option::host_workspace
    : std::is_same_v<Option, device_workspace>   ? option::device_workspace
    : std::is_same_v<Option, query_workspace>    ? option::query
                                                 : 0;
template <class T>
inline constexpr unsigned option_bit<fill_value<T>> = option::fill;
template <class Target>
inline constexpr unsigned option_bit<report_condition<Target>> = option::condition;
template <class Target>
inline constexpr unsigned option_bit<report_backward_error<Target>> = option::backward_error;
template <class View>
inline constexpr unsigned option_bit<orders<View>> = option::orders;
template <class Value>
inline constexpr unsigned option_bit<relative_damping<Value>> = option::relative_damping;
template <class Value>
inline constexpr unsigned option_bit<absolute_damping<Value>> = option::absolute_damping;

/// The fill travels as bits, since a NaN constant means nothing under -ffast-math.
template <class T>
using fill_bits = typename real_traits<T>::bits;

/// The values of a call's options. `T` is its real type.
template <class T>
struct settings {
  static constexpr fill_bits<T> not_a_number =
      real_traits<T>::exponent_mask | fill_bits<T>{1} << (real_traits<T>::mantissa_bits - 1);

  unsigned given = 0;  // The options' bits.
  complex_number<fill_bits<T>> fill{not_a_number, not_a_number};
  double threshold = 0;  // Of `condition_limit` or `rank_tolerance`. No operation takes both.
  transposition transposed = transposition::none;
  triangle stored_triangle = triangle::lower;
  diagonal stored_diagonal = diagonal::stored;
  damping_terms<T> damping{0, 0};

  PIVLET_HOST_DEVICE bool has(unsigned options) const { return (given & options) != 0; }
  PIVLET_HOST_DEVICE bool is_upper() const { return stored_triangle == triangle::upper; }

  template <class V>
  PIVLET_HOST_DEVICE V fill_as() const {
    if constexpr (is_complex<V>) {
      return opaque(V{bit_cast<T>(fill.re), bit_cast<T>(fill.im)});
    } else {
      return opaque(bit_cast<T>(fill.re));
    }
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE bool has_valid_limit() const {
    const auto limit = bits_of(threshold);
    const bool is_limit = limit >= bits_of(1.0) && limit <= real_traits<double>::exponent_mask;
    return !has(option::condition_limit) || is_limit;
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE bool has_valid_tolerance() const {
    return !has(option::rank_tolerance) ||
           (bits_of(threshold) >= 0 && bits_of(threshold) <= bits_of(1.0));
  }

  /// The name of an option whose value is out of range, or null.
  PIVLET_HOST_DEVICE const char* bad_option() const {
    if (!has_valid_limit()) return "condition_limit";
    if (!has_valid_tolerance()) return "rank_tolerance";
    if (transposed > transposition::conjugate_transposed) return "transposition";
    if (stored_triangle > triangle::upper) return "triangle";
    return stored_diagonal > diagonal::unit ? "diagonal" : nullptr;
  }

  template <class Option>
  PIVLET_HOST_DEVICE PIVLET_INLINE void add([[maybe_unused]] const Option& chosen) {
    constexpr unsigned bit = option_bit<Option>;
    given |= bit;
    if constexpr (bit == option::condition_limit || bit == option::rank_tolerance)
      threshold = chosen.value;
    if constexpr (bit == option::transposition) transposed = chosen;
    if constexpr (bit == option::triangle) stored_triangle = chosen;
    if constexpr (bit == option::diagonal) stored_diagonal = chosen;
    if constexpr ((bit & option::of_damping) != 0) {
      if constexpr (is_real<decltype(chosen.value)>)
        (bit == option::relative_damping ? damping.relative : damping.absolute) = chosen.value;
    }
    if constexpr (bit == option::fill) {
      using stored = stored_as<decltype(chosen.value)>;
      const auto value = load(reinterpret_cast<const stored*>(&chosen.value));
      if constexpr (is_complex<stored>) {
        fill = {bits_of(value.re), bits_of(value.im)};
      } else {
        fill.re = bits_of(value);
      }
    }
  }
};

PIVLET_NAMESPACE_END
