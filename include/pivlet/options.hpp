// The optional arguments. docs/reference/options.md says which operation takes which.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/workspace.hpp"

namespace pivlet {

// The tags are enumerations because device code can use constants of those, unlike class objects.
// Those that `team_storage` takes have a named value, without which nvcc cannot name a kernel.
enum class unchecked_t : bool { tag };
enum class without_recovery_t : bool { tag };
enum class ignore_status_t : bool {};
enum class refine_t : bool {};
enum class mixed_precision_t : bool {};

/// Option: skips the checks behind the statuses. Only a zero pivot or determinant is reported, as
/// `singular`; a subnormal one may count as zero. Anything else is `ok`, NaN input too.
inline constexpr unchecked_t unchecked{};

/// Option, by value or in a team: keeps the proof behind `ok`, and leaves out the careful path and
/// its memory. Any other matrix is `unproven`, be it doubtful, singular or not finite.
inline constexpr without_recovery_t without_recovery{};

/// Stands in for a batch's statuses when you have decided not to look at them. The checks still
/// run, and failed outputs still get the fill.
inline constexpr ignore_status_t ignore_status{};

/// Option: refines the result with residuals in twice the precision, until it is within a few
/// roundings of its largest entry.
inline constexpr refine_t refine{};

/// Option: factors a double matrix in float, and refines the solution to double's accuracy. A
/// matrix for which that fails is solved in double.
inline constexpr mixed_precision_t mixed_precision{};

/// Option: whether to solve with A, with its transpose, or with its conjugate transpose.
enum class transposition : std::uint8_t { none, transposed, conjugate_transposed };

/// Option: the part of the storage that holds a triangular or a Hermitian matrix. The rest is
/// ignored.
enum class triangle : std::uint8_t { lower, upper };

/// Option: with `unit`, a triangular matrix's stored diagonal is ignored, and counts as ones.
enum class diagonal : std::uint8_t { stored, unit };

/// What a `team_storage` is for. A value also covers its call's siblings, such as `slogdet` for
/// `determinant` and `singular_values` for `svd`. Without `several_rhs`, the b of `solve`,
/// `solve_positive_definite`, `multiply_by_q` and least squares is a vector.
enum class use : std::uint8_t {
  solve,
  inverse,
  lu_factor,
  lu_solve,
  lu_inverse,
  determinant,
  solve_triangular,
  cholesky,
  cholesky_solve,
  solve_positive_definite,
  inverse_positive_definite,
  logdet_positive_definite,
  multiply,
  qr,
  multiply_by_q,
  least_squares,
  truncated_least_squares,
  pseudo_inverse,
  symmetric_eigen,
  svd,
  several_rhs
};

/// Option: what the output of a failed matrix holds, in place of NaN. The value must have the
/// call's element type.
///
///     auto [x, status] = pivlet::solve(a, b, pivlet::fill_value{0.0f});
template <class T>
struct fill_value {
  T value;

  PIVLET_HOST_DEVICE constexpr explicit fill_value(T fill) : value(fill) {}
};

/// Option: an `ok` result becomes `ill_conditioned` if its condition estimate is above `value`.
struct condition_limit {
  double value;

  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  PIVLET_HOST_DEVICE constexpr explicit condition_limit(Number limit)
      : value(static_cast<double>(limit)) {}
};

/// Option: singular values of up to `value` times the largest count as zero.
struct rank_tolerance {
  double value;

  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  PIVLET_HOST_DEVICE constexpr explicit rank_tolerance(Number ratio)
      : value(static_cast<double>(ratio)) {}
};

/// Option: writes each matrix's condition estimate, whatever its equations' units. The target is
/// an array view for a batch, and otherwise a pointer.
///
///     float condition;
///     auto [x, status] = pivlet::solve(a, b, pivlet::report_condition{&condition});
template <class Target>
struct report_condition {
  Target target;

  PIVLET_HOST_DEVICE constexpr explicit report_condition(Target where) : target(where) {}
};

/// Option: the same for the result's backward error, measured against each row's own size.
template <class Target>
struct report_backward_error {
  Target target;

  PIVLET_HOST_DEVICE constexpr explicit report_backward_error(Target where) : target(where) {}
};

/// Option: a positive definite operation works on A + `value` diag(A). The value is one number of
/// the call's real type or, for a batch, an array view with one for each matrix.
///
///     auto [step, status] = pivlet::solve_positive_definite(h, g, pivlet::relative_damping{1e-4f},
///                                                           pivlet::absolute_damping{0.1f});
template <class Value>
struct relative_damping {
  Value value;

  PIVLET_HOST_DEVICE constexpr explicit relative_damping(Value lambda) : value(lambda) {}
};

/// Option: the same for A + `value` I. It is added after any relative damping. Least squares then
/// minimises |A x - b|^2 + `value` |x|^2.
template <class Value>
struct absolute_damping {
  Value value;

  PIVLET_HOST_DEVICE constexpr explicit absolute_damping(Value mu) : value(mu) {}
};

/// Option: gives each matrix of a batch its own order, from an array view of `int`. The other
/// views' extents are the largest order.
///
///     pivlet::solve(gpu, a, b, x, statuses, pivlet::orders{sizes}).throw_if_failed();
template <class View>
struct orders {
  View target;

  constexpr explicit orders(View sizes) : target(sizes) {}
};

}  // namespace pivlet
