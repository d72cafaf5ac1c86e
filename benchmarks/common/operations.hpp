// The operations that are timed, and their operands. CMake reads their names from the table.
#pragma once

#include <cstddef>
#include <optional>

namespace pivlet_benchmarks {

/// Named as pivlet's calls are, in the order of `operation_rows`.
enum class operation {
  solve,
  lu_factor,
  lu_solve,
  lu_inverse,
  inverse,
  determinant,
  slogdet,
  solve_triangular,
  cholesky,
  cholesky_solve,
  solve_positive_definite,
  inverse_positive_definite,
  logdet_positive_definite,
  solve_vjp,
  inverse_vjp,
  slogdet_vjp,
  solve_positive_definite_vjp,
  qr,
  least_squares,
  symmetric_eigen,
  svd,
  polar,
};

/// What an operand holds for each matrix of order n.
enum class item {
  none,
  matrix,
  rhs,  ///< n rows, and a column for each right-hand side.
  vector,
  tall_matrix,  ///< 2n rows.
  tall_vector,
  pivots,  ///< n ints, as LAPACK gives them.
  scalar,
  real_scalar,
};

enum class matrix_kind {
  general,
  tall,
  lower_triangular,   ///< With zeros above the diagonal.
  positive_definite,  ///< Both triangles are filled.
};

enum class family { factorisations, gradients, decompositions };

struct operation_row {
  const char* name;
  family group;
  matrix_kind a;
  item inputs[2];  ///< Besides A.
  item outputs[3];
  /// If set, the call takes that operation's outputs in place of A. They are made off the clock.
  std::optional<operation> factorisation = std::nullopt;
};

// clang-format off
inline constexpr operation_row operation_rows[] = {
    {"solve", family::factorisations, matrix_kind::general, {item::rhs}, {item::rhs}},
    {"lu_factor", family::factorisations, matrix_kind::general, {}, {item::matrix, item::pivots}},
    {"lu_solve", family::factorisations, matrix_kind::general, {item::rhs}, {item::rhs},
     operation::lu_factor},
    {"lu_inverse", family::factorisations, matrix_kind::general, {}, {item::matrix},
     operation::lu_factor},
    {"inverse", family::factorisations, matrix_kind::general, {}, {item::matrix}},
    {"determinant", family::factorisations, matrix_kind::general, {}, {item::scalar}},
    {"slogdet", family::factorisations, matrix_kind::general, {},
     {item::scalar, item::real_scalar}},
    {"solve_triangular", family::factorisations, matrix_kind::lower_triangular, {item::rhs},
     {item::rhs}},
    {"cholesky", family::factorisations, matrix_kind::positive_definite, {}, {item::matrix}},
    {"cholesky_solve", family::factorisations, matrix_kind::positive_definite, {item::rhs},
     {item::rhs}, operation::cholesky},
    {"solve_positive_definite", family::factorisations, matrix_kind::positive_definite,
     {item::rhs}, {item::rhs}},
    {"inverse_positive_definite", family::factorisations, matrix_kind::positive_definite, {},
     {item::matrix}},
    {"logdet_positive_definite", family::factorisations, matrix_kind::positive_definite, {},
     {item::real_scalar}},
    {"solve_vjp", family::gradients, matrix_kind::general, {item::rhs, item::rhs},
     {item::matrix, item::rhs}},
    {"inverse_vjp", family::gradients, matrix_kind::general, {item::matrix}, {item::matrix}},
    {"slogdet_vjp", family::gradients, matrix_kind::general, {item::scalar}, {item::matrix}},
    {"solve_positive_definite_vjp", family::gradients, matrix_kind::positive_definite,
     {item::rhs, item::rhs}, {item::matrix, item::rhs}},
    {"qr", family::decompositions, matrix_kind::general, {}, {item::matrix, item::matrix}},
    {"least_squares", family::decompositions, matrix_kind::tall, {item::tall_vector},
     {item::vector}},
    {"symmetric_eigen", family::decompositions, matrix_kind::positive_definite, {},
     {item::vector, item::matrix}},
    {"svd", family::decompositions, matrix_kind::general, {},
     {item::matrix, item::vector, item::matrix}},
    {"polar", family::decompositions, matrix_kind::general, {}, {item::matrix, item::matrix}},
};
// clang-format on

inline constexpr int operation_count = sizeof(operation_rows) / sizeof(operation_row);

constexpr const operation_row& row_of(operation op) {
  return operation_rows[static_cast<std::size_t>(op)];
}
constexpr const char* to_string(operation op) { return row_of(op).name; }
constexpr bool is_in(family group, operation op) { return row_of(op).group == group; }
constexpr bool has_rhs(operation op) { return row_of(op).inputs[0] == item::rhs; }
constexpr item item_of_a(operation op) {
  return row_of(op).a == matrix_kind::tall ? item::tall_matrix : item::matrix;
}
/// A multiple of the order, which is negative if it is left to run time.
constexpr int rows_of(item kind, int n) {
  return n > 0 && (kind == item::tall_matrix || kind == item::tall_vector) ? 2 * n : n;
}
constexpr bool is_positive_definite(operation op) {
  return row_of(op).a == matrix_kind::positive_definite;
}

}  // namespace pivlet_benchmarks
