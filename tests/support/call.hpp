// A call to the library, described by plain data. The tests build these, and only the files in
// backends/ instantiate templates, so one compiled test serves every backend and set of flags.
#pragma once

#include <cstdint>

#include "pivlet/core/status.hpp"

namespace pivlet_test {

using std::int64_t;

enum class operation { inverse, solve };

/// Which of the library's view types carry the operands.
enum class view_types {
  row_major,            // Packed, with extents at run time.
  column_major,         // The same, with column-major matrices.
  transposed,           // `a` is a row-major view, transposed; the rest are strided.
  strided,              // Every stride is given.
  static_row_major,     // Packed, with static extents.
  static_column_major,  // These three are built for inverses and `showcase_sizes`.
  static_and_run_time,  // A static `a`; the rest have extents at run time.
  objects,              // Pointers to pivlet::matrix and pivlet::vector.
};

template <int... Sizes>
struct size_list {};
/// The solves that are built in every form, one small and one large.
using showcase_sizes = size_list<4, 13>;
/// The solves with static extents. On the GPU, those that fill a group have kernels of their own.
using static_sizes = size_list<1, 4, 8, 12, 13, 16, 24, 32>;

/// The elements between one matrix, row or column and the next.
struct steps {
  int64_t batch = 0;
  int64_t row = 0;
  int64_t column = 0;
};

template <class T>
struct operand {
  T* data = nullptr;
  int64_t count = 0;
  int64_t rows = 0;
  int64_t columns = 0;
  steps step;
};

struct call_options {
  view_types views = view_types::row_major;
  bool checked = true;
  bool fill_failed = false;    // With `fill_value`. Not for static extents.
  bool ignore_status = false;  // Not for static extents.
  int threads = 1;
};

inline constexpr int fill_value = -7;

template <class T>
struct call {
  operation op = operation::solve;
  operand<const T> a;
  operand<const T> b;  // Unused by an inverse.
  operand<T> output;
  operand<pivlet::status> statuses;
  call_options options;
};

}  // namespace pivlet_test
