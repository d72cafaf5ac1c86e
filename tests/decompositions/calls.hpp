// The calls on rectangles as plain data, so that a test need not be a template.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "harness/element_type.hpp"
#include "pivlet/error.hpp"
#include "pivlet/options.hpp"
#include "pivlet/status.hpp"

// X(name, function, inputs, operands...). An operand is its rows and columns, with p for the lesser
// of m and n; a vector of real numbers if it is one capital; or "#" for an int.
#define PIVLET_TEST_FORWARD_CALLS(X)                                            \
  X(qr, qr, 1, "mn", "mp", "pn")                                                \
  X(qr_factor, qr_factor, 1, "mn", "mn", "p")                                   \
  X(multiply_by_q, multiply_by_q, 3, "mn", "p", "mk", "mk")                     \
  X(least_squares, least_squares, 2, "mn", "mk", "nk")                          \
  X(truncated_least_squares, truncated_least_squares, 2, "mn", "mk", "nk", "#") \
  X(pseudo_inverse, pseudo_inverse, 1, "mn", "nm")                              \
  X(truncated_pseudo_inverse, pseudo_inverse, 1, "mn", "nm")                    \
  X(symmetric_eigen, symmetric_eigen, 1, "nn", "N", "nn")                       \
  X(symmetric_eigenvalues, symmetric_eigenvalues, 1, "nn", "N")                 \
  X(svd, svd, 1, "mn", "mp", "P", "np")                                         \
  X(singular_values, singular_values, 1, "mn", "P")                             \
  X(right_singular_vectors, right_singular_vectors, 1, "mn", "N", "nn")
#define PIVLET_TEST_CALLS(X)                                                               \
  PIVLET_TEST_FORWARD_CALLS(X)                                                             \
  X(qr_vjp, qr_vjp, 4, "mp", "pn", "mp", "pn", "mn")                                       \
  X(least_squares_vjp, least_squares_vjp, 3, "mn", "mk", "nk", "mn", "mk")                 \
  X(symmetric_eigen_vjp, symmetric_eigen_vjp, 2, "nn", "N", "nn")                          \
  X(eigenvectors_vjp, eigenvectors_vjp, 4, "nn", "N", "nn", "N", "nn")                     \
  X(svd_vjp, svd_vjp, 2, "mn", "P", "mn")                                                  \
  X(singular_vectors_vjp, singular_vectors_vjp, 6, "mp", "P", "np", "mp", "P", "np", "mn") \
  X(cholesky_vjp, cholesky_vjp, 2, "nn", "nn", "nn")                                       \
  X(determinant_vjp, determinant_vjp, 2, "nn", "", "nn")

namespace pivlet_test::decompositions {

using pivlet::status;

#define PIVLET_TEST_NAME(name, ...) name,
enum class call { PIVLET_TEST_CALLS(PIVLET_TEST_NAME) };
#undef PIVLET_TEST_NAME

inline constexpr int most_operands = 7;

struct signature {
  const char* name;
  int inputs;
  const char* operands[most_operands];

  constexpr int count() const {
    int found = 0;
    while (found < most_operands && operands[found] != nullptr) ++found;
    return found;
  }
  constexpr bool is_square() const { return operands[0][0] == 'n'; }
};

#define PIVLET_TEST_SIGNATURE(name, function, inputs, ...) {#name, inputs, {__VA_ARGS__}},
inline constexpr signature signatures[] = {PIVLET_TEST_CALLS(PIVLET_TEST_SIGNATURE)};
#undef PIVLET_TEST_SIGNATURE

constexpr const signature& signature_of(call which) { return signatures[static_cast<int>(which)]; }
constexpr bool is_gradient(call which) { return which >= call::qr_vjp; }
constexpr bool holds_reals(const char* operand) { return operand[0] == 'N' || operand[0] == 'P'; }

struct shape {
  int m;
  int n;
  int k = 1;

  constexpr int p() const { return m < n ? m : n; }
  constexpr int rows_of(const char* operand) const { return value_of(operand[0]); }
  constexpr int columns_of(const char* operand) const {
    return operand[0] == 0 ? 1 : value_of(operand[1]);
  }
  constexpr int value_of(char symbol) const {
    if (symbol == 'p' || symbol == 'P') return p();
    return symbol == 'm' ? m : symbol == 'n' || symbol == 'N' ? n : symbol == 'k' ? k : 1;
  }
};

/// Each call gets those that it takes.
struct choices {
  double damping = 0;
  double tolerance = 0;
  pivlet::transposition transposed = pivlet::transposition::none;
  pivlet::triangle part = pivlet::triangle::lower;  // Only with run-time extents.
  bool is_column_major = false;
};

struct staged_call {
  shape size;
  choices chosen;
  std::int64_t count;
  void* operands[most_operands];
  status* statuses;
};

enum class scope { batch, by_value, team };

/// One call, compiled for one type at one scope.
struct compiled_call {
  call which;
  const element_type* type;
  scope runs;
  bool is_on_gpu;
  shape fixed;  // Zeros for run-time extents.
  pivlet::error (*run)(const staged_call&);
};

/// All that are linked into the program.
std::vector<compiled_call>& compiled_calls();

}  // namespace pivlet_test::decompositions
