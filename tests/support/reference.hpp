// Answers that owe nothing to the library. Matrices are packed and row-major.
#pragma once

#include <vector>

namespace pivlet_test {

using wide_matrix = std::vector<long double>;

/// Gauss-Jordan elimination with partial pivoting, in long double.
wide_matrix wide_inverse(wide_matrix a, int n);

/// The product of the n x n matrix `a` and a matrix `b` of n rows.
wide_matrix wide_product(const wide_matrix& a, const wide_matrix& b, int n);

/// The largest sum of magnitudes along a row, for a matrix of n rows.
long double infinity_norm(const wide_matrix& a, int n);

}  // namespace pivlet_test
