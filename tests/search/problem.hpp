// A question for the library and its answer, in any element type.
#pragma once

#include "harness/element_type.hpp"
#include "harness/reference/judge.hpp"
#include "pivlet/status.hpp"

namespace pivlet_test::search {

using numerics::dense;
using numerics::number;
using pivlet::status;

/// A pair is a factorisation and then its solve, or its inverse.
enum class operation {
  solve,
  inverse,
  determinant,
  triangular,
  lu_pair,
  lu_inverse_pair,
  cholesky_pair,
  definite_solve,
  definite_inverse,
  logdet,
};

/// An operation, and how its matrix is handed over.
struct request {
  operation op = operation::solve;
  int columns = 1;             // Of b.
  bool is_transposed = false;  // The library gets the adjoint, and the option that undoes that.
  bool is_upper = false;       // A triangular system's shape, or the triangle that Cholesky reads.
  bool is_column_major = false;

  bool is_hermitian() const { return op >= operation::cholesky_pair; }
  bool inverts() const {
    return op == operation::inverse || op == operation::lu_inverse_pair ||
           op == operation::definite_inverse;
  }
  bool factors_by_lu() const {
    return op == operation::lu_pair || op == operation::lu_inverse_pair;
  }
  bool gives_number() const { return op == operation::determinant || op == operation::logdet; }
  bool takes_b() const { return !inverts() && !gives_number(); }
  bool can_transpose() const { return op == operation::triangular || op == operation::lu_pair; }
};

/// a x = b, in numbers that the element type holds exactly.
struct linear_system {
  dense a;
  dense b;
};

struct answer {
  bool is_ok = false;  // For a pair, both calls were.
  dense values;        // Empty unless it is ok.
};

}  // namespace pivlet_test::search
