// Seeded batches of matrices, each with what the status contract promises for it.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "support/call.hpp"
#include "support/reference.hpp"

namespace pivlet_test {

template <class T>
inline constexpr long double unit_roundoff = std::numeric_limits<T>::epsilon() / 2;

struct shape {
  operation op = operation::solve;
  int n = 1;
  int columns = 1;  // Of the result.

  static shape inverse(int n) { return {operation::inverse, n, n}; }
  static shape solve(int n, int columns = 1) { return {operation::solve, n, columns}; }
};

/// Each inverse, and a solve of each of these sizes.
std::vector<shape> shapes(const std::vector<int>& solve_sizes);
/// Each inverse, and a solve of every size from 1 to 32.
std::vector<shape> every_shape();
/// Each inverse, and small, middling and large solves, at and next to the powers of two.
std::vector<shape> assorted_shapes();

enum class kind {
  regular,         // Dense and well conditioned.
  badly_scaled,    // The same with rows of wildly different sizes, which raises doubt.
  rank_deficient,  // Exactly singular, though rounding may leave a pivot.
  zero_row,
  zero_column,
  nan_in_a,
  infinity_in_a,
  nan_in_b,  // For an inverse, in `a`.
};

/// One matrix, with its right-hand side for a solve. Packed and row-major.
template <class T>
struct sample {
  kind what = kind::regular;
  std::vector<T> a;
  std::vector<T> b;
  wide_matrix exact;
  wide_matrix magnitude;  // For each entry of the result, the size that its error is measured by.
  long double condition = 0;
};

template <class T>
struct problem : shape {
  std::vector<sample<T>> samples;

  int count() const { return static_cast<int>(samples.size()); }
};

/// `count` matrices that take their kinds from `kinds` in turn.
template <class T>
problem<T> make_problem(shape size, int count, const std::vector<kind>& kinds = {kind::regular},
                        unsigned seed = 1);

/// Regular matrices with one of every other kind among them, if `count` is at least 19.
template <class T>
problem<T> make_mixed_problem(shape size, int count);

/// A regular sample with this matrix; `b` is left out for an inverse.
template <class T>
sample<T> make_sample(const shape& size, const std::vector<T>& a, const std::vector<T>& b = {});

/// The samples of `source` at these indices.
template <class T>
problem<T> pick(const problem<T>& source, const std::vector<int>& indices);

}  // namespace pivlet_test
