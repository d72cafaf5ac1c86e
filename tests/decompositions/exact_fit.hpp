// Least squares by the normal equations in quadruple precision. They err thousands of times less
// than the bound of the library's careful path, so they can judge any result that is `ok`.
#pragma once

#include "harness/reference/dense.hpp"

namespace pivlet_test::decompositions {

/// The solution, of least norm if `a` is wide. It is empty if the rank is not full.
numerics::dense exact_fit(const numerics::dense& a, const numerics::dense& b,
                          long double damping = 0);

/// The κ of docs/reference/least_squares.md, or infinity.
long double condition_of_fit(const numerics::dense& a, const numerics::dense& b,
                             const numerics::dense& x, long double damping = 0);

}  // namespace pivlet_test::decompositions
