// A call after its checks. Layouts are plain strides here, so they all share one kernel.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/base/triangle_view.hpp"
#include "pivlet/detail/call/operands.hpp"
#include "pivlet/detail/call/settings.hpp"
#include "pivlet/status.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// One matrix's part of an operand. The operation knows its type.
struct item_operand {
  void* data;
  std::int64_t row_stride;
  std::int64_t column_stride;

  template <class T>
  PIVLET_HOST_DEVICE PIVLET_INLINE strided_matrix<T> as() const {
    return {static_cast<T*>(data), row_stride, column_stride};
  }
};

/// The work on one matrix. `T` is the call's real type.
template <class T, int Count = usual_operands>
struct item {
  item_operand operands[std::size_t{Count}];
  extents shape;
  T* condition;
  T* backward_error;
  settings<T> options;

  /// The stored triangle of a `form::symmetric` operand.
  template <class S>
  PIVLET_HOST_DEVICE PIVLET_INLINE triangle_view<S> triangle_at(int position) const {
    return {operands[position].template as<S>(), shape.n, options.is_upper(),
            options.has(option::packed)};
  }
};

/// The order of a matrix's elements, if they are contiguous and the matrices evenly spaced.
enum class packing : std::uint8_t { none, by_rows, by_columns };

/// With `orders`, a matrix behind a pointer is contiguous at its own order, which is then its row
/// stride or its column stride.
enum class own_stride : std::uint8_t { none, row, column };

/// A batch of matrices. A vector is a matrix of one column.
struct operand {
  void* data;
  std::int64_t batch_stride;  // In elements, or in pointers.
  std::int64_t row_stride;
  std::int64_t column_stride;
  packing item_packing;
  /// The whole batch is contiguous, and starts on a 16-byte boundary.
  bool is_one_aligned_run;
  bool has_pointers;
  own_stride varying;
  std::uint8_t step_bytes;  // Of an element, or of a pointer.

  /// The first element. Not for an array of pointers.
  template <class T>
  PIVLET_HOST_DEVICE T* elements() const {
    return static_cast<T*>(data);
  }

  template <class T>
  PIVLET_HOST_DEVICE PIVLET_INLINE strided_matrix<T> at(std::int64_t index) const {
    const std::int64_t offset = index * batch_stride;
    T* start = has_pointers ? static_cast<T* const*>(data)[offset] : static_cast<T*>(data) + offset;
    return {start, row_stride, column_stride};
  }

  /// Matrix `index`, without its type. `own_order` matters only with `orders`.
  template <class T, bool HasOrders>
  PIVLET_HOST_DEVICE PIVLET_INLINE item_operand part(std::int64_t index, int own_order) const {
    return {at<T>(index).data, HasOrders && varying == own_stride::row ? own_order : row_stride,
            HasOrders && varying == own_stride::column ? own_order : column_stride};
  }

  /// Exchanges the rows and the columns of square matrices.
  void transpose() {
    const std::int64_t stride = row_stride;
    row_stride = column_stride;
    column_stride = stride;
    if (item_packing != packing::none)
      item_packing = item_packing == packing::by_rows ? packing::by_columns : packing::by_rows;
  }
};

/// One value for each matrix. With null `data`, the call has no such array.
template <class T>
struct strided_array {
  T* data;
  std::int64_t stride;

  PIVLET_HOST_DEVICE T* find(std::int64_t index) const {
    return data == nullptr ? nullptr : data + index * stride;
  }
  template <class Value>
  PIVLET_HOST_DEVICE Value value_or(std::int64_t index, Value otherwise) const {
    return data == nullptr ? otherwise : data[index * stride];
  }
  PIVLET_HOST_DEVICE void write(std::int64_t index, T value) const {
    if (data != nullptr) data[index * stride] = value;
  }
};

using status_sink = strided_array<status>;

/// The work on a batch. `T` is the call's real type.
template <class T, int OperandCount>
struct job {
  operand operands[std::size_t{OperandCount}];
  status_sink statuses;
  std::int64_t count;
  extents shape;  // With `orders`, n is the largest.
  bool has_own_dampings;
  settings<T> options;
  strided_array<const T> relative_dampings;  // One for each matrix, in place of that in `options`.
  strided_array<const T> absolute_dampings;
  strided_array<T> conditions;
  strided_array<T> backward_errors;
  strided_array<const int> orders;

  PIVLET_HOST_DEVICE PIVLET_INLINE damping_terms<T> damping_at(std::int64_t index) const {
    if (!has_own_dampings) return options.damping;
    return {relative_dampings.value_or(index, options.damping.relative),
            absolute_dampings.value_or(index, options.damping.absolute)};
  }

  /// Moves every view on by `items`.
  void skip(std::int64_t items) {
    for (operand& each : operands)
      each.data = static_cast<char*>(each.data) + items * each.batch_stride * each.step_bytes;
    const auto skip_all = [&](auto&... arrays) { ((arrays.data = arrays.find(items)), ...); };
    skip_all(statuses, relative_dampings, absolute_dampings, conditions, backward_errors, orders);
  }
};

template <class Routine>
using job_for = job<typename Routine::real, Routine::operands::count>;
template <class Routine>
using item_for = item<typename Routine::real, Routine::operation::item_operands>;

template <class Routine, bool HasOrders, std::size_t... Position, class... Operands>
PIVLET_HOST_DEVICE PIVLET_INLINE item_for<Routine> item_of(
    const job_for<Routine>& batch, std::int64_t index, int n,
    indexed_operands<std::index_sequence<Position...>, Operands...> /*operands*/) {
  using S = typename Routine::stored;
  item_for<Routine> work{
      {batch.operands[Position].template part<typename Operands::template stored<S>, HasOrders>(
          index, n)...},
      {Routine::operands::template has<dim::m> ? batch.shape.m : 0, n,
       Routine::operation::solves_identity ? n : batch.shape.k},
      batch.conditions.find(index),
      batch.backward_errors.find(index),
      batch.options};
  if constexpr ((Routine::operation::options & option::of_damping) != 0)
    work.options.damping = batch.damping_at(index);
  return work;
}

/// Matrix `index` of a batch, at order `n`. `HasOrders` says that the call may have `orders`.
template <class Routine, bool HasOrders = false>
PIVLET_HOST_DEVICE PIVLET_INLINE item_for<Routine> item_of(const job_for<Routine>& batch,
                                                           std::int64_t index, int n) {
  return item_of<Routine, HasOrders>(batch, index, n, typename Routine::operands{});
}

PIVLET_NAMESPACE_END
