// A batch call of `inverse_vjp`, `solve_vjp` or `slogdet_vjp` as plain data, so that the tests'
// logic is compiled once for every backend.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "pivlet/core/status.hpp"

namespace pivlet_test::gradients {

enum class function { inverse, solve, slogdet };
enum class layout { by_rows, by_columns, interleaved };

/// Packed by rows, whatever the call's layout. Each value is one that the call's type holds.
using values = std::vector<double>;

struct problem {
  values a;
  values b;  // Only for a solve.
  values incoming;
};

struct answer {
  values a_gradient;
  values b_gradient;
  pivlet::status status;
};

struct call {
  function of;
  bool in_double;
  int order;
  int columns = 1;  // Of b.
  std::vector<problem> problems = {};

  layout stored = layout::by_rows;
  bool has_static_extents = false;  // Of order 4, with vectors for a solve.
  bool in_place = false;
  std::vector<int> orders = {};
  std::optional<std::size_t> workspace_bytes = {};  // Otherwise what the query asks for.
  int missing_outputs = 0;                          // From the count of the last output.

  int incoming_rows() const { return of == function::slogdet ? 1 : order; }
  int incoming_columns() const { return of == function::solve ? columns : incoming_rows(); }
};

struct outcome {
  std::vector<answer> answers;
  std::string refused_argument;
  std::size_t wanted_workspace_bytes = 0;
};

/// What the outputs hold before a call.
inline constexpr double untouched = 123456;

// Each backend defines these. One that is slow to compile has only some of the instances.
bool can_run(const call& given);
outcome run(const call& given);

}  // namespace pivlet_test::gradients
