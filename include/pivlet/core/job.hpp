// A batch call after its checks. Layouts are plain strides here, so they all share one kernel.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pivlet/core/config.hpp"
#include "pivlet/core/options.hpp"
#include "pivlet/core/status.hpp"

namespace pivlet::detail {

template <class T>
struct strided_matrix {
  T* data;
  std::int64_t row_stride;
  std::int64_t column_stride;

  PIVLET_HOST_DEVICE T& operator()(int row, int column) const {
    return data[row * row_stride + column * column_stride];
  }
};

/// The order of a matrix's elements, if they are contiguous.
enum class packing : std::uint8_t { none, by_rows, by_columns };

/// A batch of matrices. A vector is a matrix of one column.
template <class T>
struct strided_batch {
  T* data;
  std::int64_t batch_stride;
  std::int64_t row_stride;
  std::int64_t column_stride;
  packing item_packing;
  /// The whole batch is contiguous, and starts on a 16-byte boundary.
  bool is_one_aligned_run;

  PIVLET_HOST_DEVICE strided_matrix<T> operator[](std::int64_t index) const {
    return {data + index * batch_stride, row_stride, column_stride};
  }
};

template <class T, class View>
strided_batch<T> to_strided_batch(const View& view) {
  const std::int64_t rows = view.extent(1);
  const std::int64_t columns = view.extent(2);
  // Along an axis of extent 1, take the stride that a packed view would have.
  const std::int64_t batch_stride = view.count() == 1 ? rows * columns : view.stride(0);
  const std::int64_t row_stride = rows == 1 ? columns : view.stride(1);
  const std::int64_t column_stride = columns == 1 ? 1 : view.stride(2);

  packing item_packing = packing::none;
  if (row_stride == 1 && column_stride == rows) item_packing = packing::by_columns;
  if (column_stride == 1 && row_stride == columns) item_packing = packing::by_rows;
  const bool is_one_aligned_run = item_packing != packing::none && batch_stride == rows * columns &&
                                  reinterpret_cast<std::uintptr_t>(view.data_handle()) % 16 == 0;
  return {view.data_handle(), batch_stride, row_stride,
          column_stride,      item_packing, is_one_aligned_run};
}

/// Where statuses go, if anywhere.
struct status_sink {
  status* data;
  std::int64_t stride;

  PIVLET_HOST_DEVICE void write(std::int64_t index, status value) const {
    if (data != nullptr) data[index * stride] = value;
  }
};

template <class T, std::size_t InputCount>
struct batch_job {
  strided_batch<const T> inputs[InputCount];
  strided_batch<T> output;
  status_sink statuses;
  std::int64_t count;
  int order;
  fill_bits<T> fill;

  /// Moves every view on by `items`.
  void skip(std::int64_t items) {
    for (strided_batch<const T>& input : inputs) input.data = input[items].data;
    output.data = output[items].data;
    if (statuses.data != nullptr) statuses.data += items * statuses.stride;
  }
};

template <class Operation>
using job_for = batch_job<typename Operation::value_type, Operation::inputs::count>;

}  // namespace pivlet::detail
