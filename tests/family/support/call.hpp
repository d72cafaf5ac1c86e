// A call to any operation on any element type, as plain data. The tests build these, and only the
// files in backends/ instantiate the library.
#pragma once

#include <cstddef>

#include "support/call.hpp"

struct CUstream_st;

namespace pivlet_test::family {

enum class operation { solve, inverse, lu_factor, lu_solve, determinant, slogdet, triangular };

constexpr bool takes_b(operation op) {
  return op == operation::solve || op == operation::lu_solve || op == operation::triangular;
}

/// The options that a call names, as bits.
namespace with {
inline constexpr unsigned unchecked = 1;
inline constexpr unsigned fill = 2;
inline constexpr unsigned condition = 4;
inline constexpr unsigned limit = 8;
inline constexpr unsigned backward_error = 16;
inline constexpr unsigned refine = 32;
inline constexpr unsigned mixed_precision = 64;
inline constexpr unsigned orders = 128;
inline constexpr unsigned no_statuses = 256;
/// No workspace, transposition or diagonal, which every other call names if it can.
inline constexpr unsigned defaults = 512;
/// `query_workspace` in place of the workspace.
inline constexpr unsigned query = 1024;
}  // namespace with

/// Which of the library's view types carry the operands.
enum class view_kind {
  strided,
  column_major,
  interleaved,
  row_major_pointers,
  column_major_pointers,
  strided_pointers,
  pointers_to_a,    // The other operands are strided.
  three_complexes,  // Strided: std::complex, then thrust::complex, and cuda::std::complex outputs.
};

/// All that decides the types of a call's arguments, but for the element type and a static order.
struct form {
  operation op = operation::solve;
  unsigned options = 0;
  view_kind views = view_kind::strided;
  bool has_vectors = false;  // As b and x.

  constexpr bool has(unsigned option) const { return (options & option) != 0; }
};

enum class transposition { none, transposed, conjugate_transposed };

/// The options' values.
struct settings {
  transposition transpose = transposition::none;
  bool is_upper = false;
  bool has_unit_diagonal = false;
  double limit = 1;
  int threads = 1;
};

struct operand {
  void* data = nullptr;      // The first item. With pointers, only a query uses it.
  void* pointers = nullptr;  // An array of them, for the view kinds that have one.
  int64_t count = 0;
  int64_t rows = 0;
  int64_t columns = 0;
  steps step;
};

struct call : settings {
  form types;
  operand a;  // Or the factors.
  operand b;
  operand pivots;
  operand output;  // Solutions, inverses, factors, determinants or signs.
  operand log_magnitudes;
  operand statuses;
  operand conditions;
  operand backward_errors;
  operand orders;
  const std::byte* fill = nullptr;  // One element, on the host.
  void* workspace = nullptr;
  std::size_t workspace_bytes = 0;
  std::size_t* queried_bytes = nullptr;
  CUstream_st* stream = nullptr;
};

}  // namespace pivlet_test::family
