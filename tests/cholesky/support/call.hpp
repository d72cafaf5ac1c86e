// A call to any Cholesky operation as plain data, and the places that can run one. Only the files
// in backends/ instantiate the library.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "family/support/call.hpp"
#include "family/support/element_type.hpp"
#include "support/backend.hpp"

namespace pivlet_test::cholesky {

using family::element_type;
using family::operand;

enum class operation { factor, factor_solve, solve, inverse, logdet, gradient };

/// Which options a call names. All name the triangle.
enum class variant {
  plain,
  unchecked,
  damped,    // Both dampings, for each matrix.
  mixed,     // `orders`.
  reported,  // The condition, and for a solve the backward error.
  refined,
};

constexpr bool takes_b(operation op) {
  return op == operation::factor_solve || op == operation::solve || op == operation::gradient;
}

constexpr bool takes(operation op, variant options) {
  if (options == variant::damped) return op != operation::factor_solve;
  if (options == variant::refined) return op == operation::solve;
  return op != operation::gradient || options == variant::plain || options == variant::mixed;
}

struct form {
  operation op = operation::solve;
  variant options = variant::plain;
  bool is_packed = false;
};

struct call : form {
  bool is_upper = false;
  int order = 0;
  operand a;
  operand b;
  operand x_gradient;
  operand output;  // For a gradient, that of a.
  operand b_gradient;
  operand statuses;
  operand relative;
  operand absolute;
  operand orders;
  operand conditions;
  operand backward_errors;
  void* workspace = nullptr;
  std::size_t workspace_bytes = 0;
};

struct entry_point {
  form types;
  void (*run)(const call&);  // Returns once the work is done, and throws on an error.
};

struct backend {
  std::string name;
  const element_type* type;
  const memory_space* memory;
  int smallest_order;
  int largest_order;
  int columns = 0;  // Of b, if it takes only one number of them.
  bool is_fast_math = false;
  std::vector<entry_point> entry_points = {};

  bool is_gpu() const { return memory != &host_memory; }
  /// Null if there is none.
  const entry_point* find(const form& wanted) const {
    for (const entry_point& each : entry_points) {
      if (each.types.op == wanted.op && each.types.options == wanted.options &&
          each.types.is_packed == wanted.is_packed)
        return &each;
    }
    return nullptr;
  }
};

inline std::vector<backend>& linked_backends() {
  static std::vector<backend> linked;
  return linked;
}

}  // namespace pivlet_test::cholesky
