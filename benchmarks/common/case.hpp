// What a benchmark is asked to do, whoever does it and wherever.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "common/operations.hpp"

namespace pivlet_benchmarks {

enum class element_type { real_float, real_double, complex_float, complex_double };

/// A positive definite matrix is J^H J, for a J of this kind with twice the rows.
enum class data_kind {
  gaussian,
  doubtful,  ///< The Gaussian batch, with one matrix in each hundred spoilt.
  dominant,  ///< Needs no pivoting.
  block_triangular,
  banded,         ///< Two diagonals on each side of the main one.
  sparse,         ///< The diagonal, and about two more entries in each row.
  unit_b,         ///< Gaussian matrices, with unit vectors on the right.
  sparse_unit_b,  ///< Both, so that solutions have exact zeros.
  mixed_units,    ///< Gaussian columns, each scaled by between 1e-6 and 1e6.
  thin_100,       ///< Covariances whose longest axis is 100 times the shortest.
  thin_300,
  thin_1000,
  poses,  ///< Camera poses from the data folder; real, of order 4, and without right-hand sides.
  pele,   ///< The data folder's Pele combustion systems of the case's order; real.
};

enum class matrix_layout { by_rows, by_columns };

constexpr bool is_real(element_type type) {
  return type == element_type::real_float || type == element_type::real_double;
}

/// Calls `visitor` with a zero of the type.
template <class Visitor>
auto with_type(element_type type, const Visitor& visitor) {
  if (type == element_type::real_float) return visitor(float{});
  if (type == element_type::real_double) return visitor(double{});
  if (type == element_type::complex_float) return visitor(std::complex<float>{});
  return visitor(std::complex<double>{});
}

template <class T>
inline constexpr element_type type_of =
    std::is_same_v<T, float>                 ? element_type::real_float
    : std::is_same_v<T, double>              ? element_type::real_double
    : std::is_same_v<T, std::complex<float>> ? element_type::complex_float
                                             : element_type::complex_double;

template <class T>
using real_of = decltype(std::real(T{}));

inline const char* to_string(element_type type) {
  constexpr const char* names[] = {"float", "double", "cfloat", "cdouble"};
  return names[static_cast<int>(type)];
}

const char* to_string(data_kind data);

constexpr bool is_from_files(data_kind data) {
  return data == data_kind::poses || data == data_kind::pele;
}

/// The longest axis over the shortest, or 0 for data that are not thin covariances.
constexpr double thinness_of(data_kind data) {
  if (data == data_kind::thin_100) return 100;
  if (data == data_kind::thin_300) return 300;
  return data == data_kind::thin_1000 ? 1000 : 0;
}

/// One operand of a batch, in a buffer that holds several, one after another. Each is packed.
struct operand {
  item kind;
  int rows;
  int columns;
  std::size_t item_bytes;
  std::size_t offset;  ///< In bytes, as is `end`.
  std::size_t end;
};

struct benchmark_case {
  operation op = operation::solve;
  element_type type = element_type::real_float;
  int n = 0;
  data_kind data = data_kind::gaussian;
  std::int64_t count = 0;
  int columns = 1;             ///< Right-hand sides for each matrix.
  bool is_transposed = false;  ///< For `lu_solve`.
  bool is_broadcast = false;   ///< One A serves the whole batch.

  bool is_plain() const { return columns == 1 && !is_transposed && !is_broadcast; }
  /// The case that makes the factors which this one takes.
  benchmark_case factorisation() const {
    return {row_of(op).factorisation.value_or(op), type, n, data, count};
  }

  std::size_t element_bytes() const;
  std::size_t bytes_of(std::int64_t elements) const {
    return element_bytes() * static_cast<std::size_t>(elements);
  }
  int rows() const { return rows_of(item_of_a(op), n); }
  operand a() const { return {item_of_a(op), rows(), n, bytes_of(rows() * n), 0, a_bytes()}; }
  /// The inputs besides A.
  std::vector<operand> inputs() const;
  std::vector<operand> outputs() const;

  // Of the whole batch.
  std::size_t a_bytes() const { return bytes_of((is_broadcast ? 1 : count) * rows() * n); }
  std::size_t b_bytes() const;
  std::size_t output_bytes() const;
  /// What any method must read and write, the statuses aside.
  std::size_t moved_bytes() const;

  /// Such as "solve", "solve_x4", "solve_broadcast" or "lu_solve_transposed".
  std::string call_name() const;
  /// Such as "solve/float/8".
  std::string job_name() const;
  /// Such as "solve/float/8/gaussian/4096".
  std::string name() const;
};

/// Where one batch lies.
struct operands {
  const void* a;
  const void* b;  ///< The case's `inputs`.
  void* x;        ///< Its `outputs`.
  void* statuses;
};

}  // namespace pivlet_benchmarks
