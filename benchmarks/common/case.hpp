// What a benchmark is asked to do, whoever does it and wherever.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace pivlet_benchmarks {

enum class operation {
  solve,
  inverse,
  cholesky,         ///< A solve with a real, positive definite matrix. Both triangles are filled.
  symmetric_eigen,  ///< Gives ascending values, and vectors in columns.
  svd,              ///< Gives u, descending values, and v.
  polar,            ///< Gives an orthogonal and a symmetric matrix.
};

constexpr bool has_side(operation op) {
  return op == operation::solve || op == operation::cholesky;
}
constexpr bool is_symmetric(operation op) {
  return op == operation::cholesky || op == operation::symmetric_eigen;
}
constexpr bool is_decomposition(operation op) { return op != operation::inverse && !has_side(op); }

enum class element_type { real_float, real_double, complex_float, complex_double };

enum class data_kind {
  gaussian,  ///< A symmetric matrix is J^T J, for a Gaussian J with twice the rows.
  doubtful,  ///< The Gaussian batch, with one matrix in each hundred spoilt.
  poses,     ///< Camera poses from the data folder; real, of order 4, and without right-hand sides.
  pele,      ///< The data folder's Pele combustion systems of the case's order; real.
};

/// Calls `visitor` with a zero of the type.
template <class Visitor>
auto with_type(element_type type, const Visitor& visitor) {
  if (type == element_type::real_float) return visitor(float{});
  if (type == element_type::real_double) return visitor(double{});
  if (type == element_type::complex_float) return visitor(std::complex<float>{});
  return visitor(std::complex<double>{});
}

inline const char* to_string(operation op) {
  constexpr const char* names[] = {"solve",           "inverse", "cholesky",
                                   "symmetric_eigen", "svd",     "polar"};
  return names[static_cast<int>(op)];
}

inline const char* to_string(element_type type) {
  constexpr const char* names[] = {"float", "double", "cfloat", "cdouble"};
  return names[static_cast<int>(type)];
}

inline const char* to_string(data_kind data) {
  constexpr const char* names[] = {"gaussian", "doubtful", "poses", "pele"};
  return names[static_cast<int>(data)];
}

/// A batch of packed, row-major matrices. A solve has one right-hand side for each.
struct benchmark_case {
  operation op = operation::solve;
  element_type type = element_type::real_float;
  int n = 0;
  data_kind data = data_kind::gaussian;
  std::int64_t count = 0;

  std::size_t element_bytes() const {
    return with_type(type, [](auto zero) { return sizeof(zero); });
  }
  std::size_t bytes_of(std::int64_t elements) const {
    return element_bytes() * static_cast<std::size_t>(elements);
  }
  /// The columns of each output. A batch's outputs lie one after another, each of them packed.
  std::vector<int> outputs() const {
    if (op == operation::symmetric_eigen) return {1, n};
    if (op == operation::svd) return {n, 1, n};
    if (op == operation::polar) return {n, n};
    return {has_side(op) ? 1 : n};
  }

  // Of the whole batch.
  std::size_t a_bytes() const { return bytes_of(count * n * n); }
  std::size_t b_bytes() const { return has_side(op) ? bytes_of(count * n) : 0; }
  /// Of the outputs before that one.
  std::size_t output_offset(std::size_t index) const {
    const std::vector<int> columns = outputs();
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < index; ++i) bytes += bytes_of(count * n * columns[i]);
    return bytes;
  }
  std::size_t output_bytes() const { return output_offset(outputs().size()); }
  /// What any method must read and write, the statuses aside.
  std::size_t moved_bytes() const { return a_bytes() + b_bytes() + output_bytes(); }

  /// Such as "solve/float/8".
  std::string job_name() const {
    return std::string(to_string(op)) + "/" + to_string(type) + "/" + std::to_string(n);
  }
  /// Such as "solve/float/8/gaussian/4096".
  std::string name() const {
    return job_name() + "/" + to_string(data) + "/" + std::to_string(count);
  }
};

}  // namespace pivlet_benchmarks
