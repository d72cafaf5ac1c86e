// What became of one matrix.
#pragma once

#include "pivlet/detail/base/config.hpp"

namespace pivlet {

/// The verdict on one matrix. The values are stable, and later operations may append more.
/// docs/reference/statuses.md has the whole contract.
enum class status : std::uint8_t {
  ok,                ///< As accurate as the conditioning allows, and never off by over 10%.
  ill_conditioned,   ///< Finite, and the best found, but few digits or none may be right.
  singular,          ///< No usable pivot, or the result is not representable. Output: the fill.
  non_finite,        ///< The input holds a NaN or an infinity. Output: the fill.
  invalid_argument,  ///< This matrix's pivots or order are out of range.
  wrong_kind,        ///< Not what the function assumes, such as a scaled pose given as rigid.
  not_positive_definite,  ///< A Cholesky pivot is not above zero. Output: the fill.
  unproven,       ///< Only `without_recovery`: the fast checks could not decide. Output: the fill.
  not_converged,  ///< An iteration reached its limit. Output: the fill.
};

/// The enumerator's name, such as "ill_conditioned".
PIVLET_HOST_DEVICE constexpr const char* to_string(status value) {
  switch (value) {
    case status::ok:
      return "ok";
    case status::ill_conditioned:
      return "ill_conditioned";
    case status::singular:
      return "singular";
    case status::non_finite:
      return "non_finite";
    case status::invalid_argument:
      return "invalid_argument";
    case status::wrong_kind:
      return "wrong_kind";
    case status::not_positive_definite:
      return "not_positive_definite";
    case status::unproven:
      return "unproven";
    case status::not_converged:
      return "not_converged";
  }
  return "unknown";
}

/// What a call on one matrix returns.
///
///     auto [world_to_cam, status] = pivlet::inverse(cam_to_world);
template <class Value>
struct [[nodiscard]] result {
  Value value;
  pivlet::status status;

  PIVLET_HOST_DEVICE constexpr bool ok() const { return status == pivlet::status::ok; }
};

}  // namespace pivlet
