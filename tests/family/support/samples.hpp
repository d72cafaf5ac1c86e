// Seeded inputs for any operation, each with the system that it stands for.
#pragma once

#include <memory>
#include <vector>

#include "family/support/staged_call.hpp"
#include "numerics/families.hpp"
#include "numerics/judge.hpp"

namespace pivlet_test::family {

using numerics::generator;

enum class kind {
  regular,       // Well conditioned, with a determinant of moderate size.
  badly_scaled,  // The same in wildly different units, which raises doubt.
  singular,      // Elimination meets an exact zero.
  non_finite,
  hard,  // Made elsewhere. The contract decides what its status may be.
};

struct sample : item {
  kind what = kind::regular;
  /// Its matrix is the one that is solved with: transposed, or multiplied out from its factors.
  std::shared_ptr<const numerics::judge> truth;
};

struct shape {
  int n;
  int columns = 1;  // Of b.
};

/// Real, or with real and imaginary parts alike.
dense gaussian(const element_type& type, int rows, int columns, generator& random);
/// A number of modulus 1.
number random_phase(const element_type& type, generator& random);

sample make_sample(const element_type& type, const request& how, shape size, kind what,
                   generator& random);
/// `count` samples that take their kinds from `kinds` in turn.
std::vector<sample> make_samples(const element_type& type, const request& how, shape size,
                                 int count, const std::vector<kind>& kinds = {kind::regular});
/// Regular ones, with one of each other kind that the request has a promise for among every seven.
std::vector<sample> make_mixed_samples(const element_type& type, const request& how, shape size,
                                       int count);

/// The sample that poses `system`, whose entries the element type must hold. A triangular solve
/// gets NaN in all that it should ignore. Not for `lu_solve`.
sample to_sample(const request& how, const numerics::scaled_system& system, kind what = kind::hard);

/// A, its transpose or its conjugate transpose.
dense oriented(const dense& a, transposition transpose);
dense lower_factor(const dense& lu);
dense upper_factor(const dense& lu);
/// Undoes LAPACK's row exchanges, so that it turns LU into A.
dense unpivoted(dense product, const std::vector<int>& pivots);

}  // namespace pivlet_test::family
