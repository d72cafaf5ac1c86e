// Well-conditioned inputs, and what each operation should make of them, in long double.
#pragma once

#include <optional>
#include <vector>

#include "cholesky/support/run.hpp"
#include "numerics/families.hpp"

namespace pivlet_test::cholesky {

using numerics::generator;

dense adjoint(const dense& a);
/// The Hermitian matrix with this lower triangle, as the type holds it.
dense hermitian(const element_type& type, const dense& lower);
/// Nothing if a pivot is not positive.
std::optional<dense> exact_factor(const dense& a);
/// With the diagonal that the item's damping gives it.
dense damped(const item& given);

/// The eigenvalues of each are between 1 and about 6, and for `factor_solve` it is a factor.
std::vector<item> regular_items(const setting& at, operation op, int count);

/// For all but the gradient.
dense exact_result(operation op, const item& given);
/// Relative to the largest entry, or for a logarithm to 1 if that is more.
long double error_of(operation op, const item& given, const dense& result);
/// What a few roundings do to a regular item's result.
long double tolerance(const setting& at);

/// Checks that a regular item came out right.
void check_regular(const setting& at, operation op, const item& given, const answer& found);
/// Checks for the status, and for NaN wherever the request stores a result.
void check_failed(const request& how, const answer& found, pivlet::status expected);

}  // namespace pivlet_test::cholesky
