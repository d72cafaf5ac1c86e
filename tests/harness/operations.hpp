// The list of operations. Each is compiled for both backends, and gets every test of contract/.
#pragma once

#include "harness/signature.hpp"

// X(function, family, options, largest fused order, operands...)
// The family's folder defines `<family>_rules`, as samples.hpp describes.
#define PIVLET_TEST_OPERATIONS(X)                                                                 \
  X(solve, lu, of_solvers | with::mixed_precision, 32, in("a", n, n), in("b", n, k),              \
    out("x", n, k).over(1))                                                                       \
  X(inverse, lu, of_solvers, 4, in("a", n, n), out("inverses", n, n).over(0))                     \
  X(lu_factor, lu, usual, 0, in("a", n, n), out("lu", n, n).over(0), out("pivots", n).of(pivots)) \
  X(lu_solve, lu, usual | with::transposition, 0, in("lu", n, n), in("pivots", n).of(pivots),     \
    in("b", n, k), out("x", n, k).over(2))                                                        \
  X(lu_inverse, lu, usual, 0, in("lu", n, n), in("pivots", n).of(pivots),                         \
    out("inverses", n, n).over(0))                                                                \
  X(determinant, lu, usual, 0, in("a", n, n), out("determinants"))                                \
  X(slogdet, lu, usual, 0, in("a", n, n), out("signs"), out("log_magnitudes").of(reals))          \
  X(solve_triangular, lu, usual | with::transposition | with::triangle | with::diagonal, 0,       \
    in("a", n, n), in("b", n, k), out("x", n, k).over(1))                                         \
  X(cholesky, cholesky, usual | of_definite, 0, in("a", n, n).of(hermitian),                      \
    out("factor", n, n).of(factor).over(0))                                                       \
  X(cholesky_solve, cholesky, usual | of_triangles, 0, in("factor", n, n).of(factor),             \
    in("b", n, k), out("x", n, k).over(1))                                                        \
  X(solve_positive_definite, cholesky, of_solvers | of_definite, 32, in("a", n, n).of(hermitian), \
    in("b", n, k), out("x", n, k).over(1))                                                        \
  X(inverse_positive_definite, cholesky, usual | of_definite, 0, in("a", n, n).of(hermitian),     \
    out("inverses", n, n).of(hermitian).over(0))                                                  \
  X(logdet_positive_definite, cholesky, usual | of_definite, 0, in("a", n, n).of(hermitian),      \
    out("logarithms").of(reals))                                                                  \
  X(solve_positive_definite_vjp, cholesky, of_gradients | of_definite, 0,                         \
    in("a", n, n).of(hermitian), in("b", n, k), in("x_gradient", n, k),                           \
    out("a_gradient", n, n).of(hermitian), out("b_gradient", n, k).over(2))                       \
  X(inverse_vjp, gradients, of_gradients, 0, in("a", n, n), in("inverse_gradient", n, n),         \
    out("a_gradient", n, n).over(1))                                                              \
  X(solve_vjp, gradients, of_gradients, 0, in("a", n, n), in("b", n, k), in("x_gradient", n, k),  \
    out("a_gradient", n, n), out("b_gradient", n, k).over(2))                                     \
  X(slogdet_vjp, gradients, of_gradients, 0, in("a", n, n), in("log_magnitude_gradient"),         \
    out("a_gradient", n, n).over(0))                                                              \
  X(multiply, products, with::fill | with::workspace | with::query, 0, in("a", m, n),             \
    in("b", n, k), out("products", m, k))

namespace pivlet_test {

#define PIVLET_TEST_NAME(name, ...) name,
enum class operation { PIVLET_TEST_OPERATIONS(PIVLET_TEST_NAME) };
#undef PIVLET_TEST_NAME

/// The words that the list is written in.
namespace listing {

inline constexpr extent m = extent::m;
inline constexpr extent n = extent::n;
inline constexpr extent k = extent::k;

inline constexpr content hermitian = content::hermitian;
inline constexpr content factor = content::factor;
inline constexpr content reals = content::reals;
inline constexpr content pivots = content::pivots;

constexpr operand_spec in(const char* name, extent rows = {}, extent columns = {}) {
  return {name, rows, columns};
}
constexpr operand_spec out(const char* name, extent rows = {}, extent columns = {}) {
  return {name, rows, columns, content::elements, true};
}

inline constexpr unsigned of_batches = with::orders | with::workspace | with::query;
inline constexpr unsigned usual =
    of_batches | with::unchecked | with::fill | with::condition | with::limit;
inline constexpr unsigned of_solvers = usual | with::backward_error | with::refine;
inline constexpr unsigned of_triangles = with::triangle | with::packed_triangles;
inline constexpr unsigned of_definite = of_triangles | with::damping;
inline constexpr unsigned of_gradients =
    of_batches | with::float_and_double_only | with::zeros_on_failure;

#define PIVLET_TEST_SIGNATURE(name, family, options, fused, ...) \
  {#name, #family, options, fused, {__VA_ARGS__}},
inline constexpr signature signatures[] = {PIVLET_TEST_OPERATIONS(PIVLET_TEST_SIGNATURE)};
#undef PIVLET_TEST_SIGNATURE

}  // namespace listing

inline constexpr int operation_count = sizeof listing::signatures / sizeof(signature);

constexpr const signature& signature_of(operation op) {
  return listing::signatures[static_cast<int>(op)];
}

/// Whether an operand has k columns.
constexpr bool takes_rhs(operation op) {
  bool found = false;
  for (const operand_spec& each : signature_of(op)) found = found || each.columns == extent::k;
  return found;
}

}  // namespace pivlet_test
