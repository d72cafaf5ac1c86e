// One element type in one place. A test program tests whichever backends are linked into it.
#pragma once

#include <string>
#include <vector>

#include "family/support/call.hpp"
#include "family/support/element_type.hpp"
#include "support/backend.hpp"

namespace pivlet_test::family {

/// A form of call that was compiled. On the GPU, `enqueue` does not wait for the work.
struct entry_point {
  form types;
  pivlet::error (*enqueue)(const call&);
};

struct backend {
  std::string place;
  const element_type* type;
  const memory_space* memory;
  void (*wait)();
  std::vector<entry_point> entry_points;
  int static_order = 0;  // 0 if the order is given at run time.

  /// Null if there is none.
  const entry_point* find(const form& wanted) const;
  bool is_gpu() const { return memory != &host_memory; }
  bool is_by_value() const { return place == "by value"; }
  std::string name() const;
};

/// The columns of the matrix `b` that a call by value is compiled for.
inline constexpr int by_value_columns = 3;

std::vector<backend>& linked_backends();

}  // namespace pivlet_test::family
