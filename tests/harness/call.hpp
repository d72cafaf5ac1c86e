// A call to any operation on any element type, as plain data. The tests build these, and only the
// files in backends/ instantiate the library.
#pragma once

#include <cstddef>

#include "harness/layout.hpp"
#include "harness/operations.hpp"
#include "pivlet/options.hpp"

struct CUstream_st;

namespace pivlet_test {

using pivlet::transposition;

/// Which of the library's view types carry the operands.
enum class view_kind {
  strided,
  row_major,
  column_major,
  interleaved,
  transposed,       // The first operand is a row-major view, transposed; the rest are strided.
  three_complexes,  // Strided: std::complex, then thrust::complex, and cuda::std::complex outputs.
  row_major_pointers,
  column_major_pointers,
  strided_pointers,
  pointers_to_a,  // The other operands are strided.
  static_a,       // Row-major, and only the first operand has static extents.
  objects,        // Pointers to pivlet::vector, or to pivlet::matrix with `by_value_columns`.
};

/// The kind of view that carries one operand: a layout, with or without pointers, or `objects`.
constexpr view_kind view_of_operand(view_kind views, int index, bool is_single) {
  switch (views) {
    case view_kind::transposed:
      return index == 0 ? views : view_kind::strided;
    case view_kind::pointers_to_a:
      return index == 0 ? view_kind::strided_pointers : view_kind::strided;
    case view_kind::three_complexes:
      return view_kind::strided;
    case view_kind::static_a:
      return view_kind::row_major;
    case view_kind::row_major:
    case view_kind::objects:
      return is_single ? view_kind::row_major : views;
    default:
      return is_single ? view_kind::strided : views;
  }
}

constexpr bool has_pointers(view_kind view) {
  return view >= view_kind::row_major_pointers && view <= view_kind::strided_pointers;
}

/// All that decides the types of a call's arguments, but for the element type and a static order.
struct form {
  operation op = operation::solve;
  unsigned options = 0;
  view_kind views = view_kind::strided;
  bool has_vectors = false;  // For the operands with k columns.

  constexpr bool has(unsigned option) const { return (options & option) != 0; }
};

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
  operand operands[most_operands];  // In the order of the signature.
  operand statuses;
  operand conditions;
  operand backward_errors;
  operand orders;
  operand relative_dampings;
  operand absolute_dampings;
  alignas(16) std::byte fill[2 * sizeof(double)] = {};  // One element.
  void* workspace = nullptr;
  std::size_t workspace_bytes = 0;
  std::size_t* queried_bytes = nullptr;
  CUstream_st* stream = nullptr;
};

}  // namespace pivlet_test
