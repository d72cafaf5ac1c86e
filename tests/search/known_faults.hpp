// Systems that simpler checks got wrong. Most were found by a search like this folder's.
#pragma once

#include <vector>

#include "search/problem.hpp"

namespace pivlet_test::search {

struct known_fault : linear_system {
  dense right;  // By a precise elimination, to five digits, or a closed form. Empty if singular.
};

using known_faults = std::vector<known_fault>;

/// An estimate of A⁻¹ falls far short in the rows that tiny columns magnify.
known_faults tiny_columns();
known_faults scaled_columns();
known_faults scaled_definite();
/// Definite, of order 38. Two steps of inverse iteration miss its smallest eigenvalue.
known_fault hidden_eigenvector();
/// Of order 33. With fused multiply-adds, the errors of its inverse's columns cancel in their sum.
known_fault cancelling_columns();
/// Integer matrices on which an estimate cancels along a chain of rows.
known_faults chained_singular();
/// Lower triangular, with κ = 1, but pivoting makes their factors sensitive.
known_faults uneven_triangles();
/// A product on the way to x is subnormal. The first is lower triangular, the second definite.
known_fault underflowing_triangle();
known_fault underflowing_definite();
/// Lower triangular, with rows so large that an entry of its inverse underflows.
known_fault underflowing_inverse();
/// In __half, its factor has subnormal entries.
known_fault subnormal_half_factor();
/// Upper triangular, with pivots so large that the last unknown is subnormal. It feeds the first.
known_fault underflowing_quotient(int n, bool is_coupled);

/// The identity with a last row of `entry`s, and if `is_arrow` such a column, that meet in
/// `corner`. The solution is nearly all `x`, and the long sum's roundings all point one way.
known_fault long_sum(const element_type& type, int n, double entry, double corner, double x,
                     bool is_arrow);

}  // namespace pivlet_test::search
