// Lays a batch out in a backend's memory, runs it, and accounts for every byte afterwards.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <vector>

#include "cholesky/support/call.hpp"
#include "numerics/dense.hpp"
#include "pivlet/core/status.hpp"
#include "support/layout.hpp"

namespace pivlet_test::cholesky {

using numerics::dense;
using numerics::number;

struct item {
  /// Its lower triangle is stored, or mirrored for an upper one. The other triangle and the
  /// diagonal's imaginary parts get NaN.
  dense a;
  dense b = {};
  dense x_gradient = {};
  long double relative = 0;
  long double absolute = 0;
  std::optional<int> bad_order = {};  // What `orders` claims in place of the true order.
};

struct answer {
  pivlet::status status = pivlet::status::ok;
  /// A factor is turned into L, a packed symmetric matrix is mirrored, and a logarithm is 1x1.
  dense values;
  dense b_gradient;
  long double condition = 0;
  long double backward_error = 0;
};

struct request : form {
  bool is_upper = false;
  layout arrangement = layout::row_major;
  bool is_in_place = false;

  request with(operation other) const {
    request changed = *this;
    changed.op = other;
    return changed;
  }
};

std::vector<answer> run(const backend& where, const request& how, const std::vector<item>& items);

inline const std::vector<operation> forward_operations{operation::factor, operation::factor_solve,
                                                       operation::solve, operation::inverse,
                                                       operation::logdet};

/// A backend, an order that it takes, and a number of right-hand sides.
struct setting {
  const backend& where;
  const element_type& type;
  int n;
  int columns;
};

/// For each of `orders` that a backend takes, or its only one. It names them if a check fails.
void for_each_setting(const std::vector<int>& orders, int columns,
                      const std::function<void(const setting&)>& visit);

/// For each of `operations` that the backend has, in each triangle, packed and not.
void for_each_storage(const backend& where, const std::vector<operation>& operations,
                      variant options, const std::function<void(const request&)>& visit);

}  // namespace pivlet_test::cholesky
