// A view of a batch call, without its type: what the run-time checks see, and jobs are made from.
#pragma once

#include "pivlet/batch_view.hpp"
#include "pivlet/detail/base/triangle_view.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/call/operands.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

struct argument {
  const char* name;
  const void* data;
  std::int64_t element_size;
  std::int64_t alignment;
  int rank;
  view_geometry geometry;
  role declared;
  bool has_pointers;
  own_stride varying;  // The stride that follows each matrix's order, under `orders`.

  bool is_packed() const { return declared.kind == form::symmetric && rank == 2; }
};

template <class View>
argument describe(const char* name, const View& view, role declared) {
  using element = typename View::element_type;
  using layout = layout_traits<typename View::layout_type>;

  own_stride varying = own_stride::none;
  if (layout::has_pointers && std::is_same_v<typename layout::item, layout_column_major>) {
    if (declared.rows == dim::n && view.extent(2) > 1) varying = own_stride::column;
  } else if (layout::has_pointers && std::is_same_v<typename layout::item, layout_row_major>) {
    if (declared.columns == dim::n && View::rank() == 3) varying = own_stride::row;
  }
  return {name,
          static_cast<const void*>(view.data_handle()),
          sizeof(element),
          alignof(element),
          View::rank(),
          view_access::geometry(view),
          declared,
          layout::has_pointers,
          varying};
}

/// For a view that is no operand, such as the statuses.
template <class View>
argument describe(const char* name, const View& view, bool is_output) {
  return describe(name, view, role{form::value, 1, 1, is_output});
}

/// Of the matrices in a view, packed or not.
inline std::int64_t order_of(const argument& view) {
  const std::int64_t rows = view.geometry.extents[1];
  return view.is_packed() ? order_of_packed(rows) : rows;
}

/// What `data` points to: the elements or, for an array of pointers, the pointers themselves.
inline argument outer_part(argument view) {
  if (view.has_pointers) {
    view.element_size = sizeof(void*);
    view.alignment = alignof(void*);
    view.geometry.extents[1] = view.geometry.extents[2] = 1;
  }
  return view;
}

/// One item behind an array of pointers, so that its strides can be checked. Its address is made
/// up: the middle of the address space.
inline argument inner_part(argument view) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never followed.
  view.data = reinterpret_cast<const void*>(~std::uintptr_t{0} / 2 + 1);
  view.geometry.extents[0] = 1;
  return view;
}

inline operand to_operand(const argument& view) {
  const std::int64_t rows = view.geometry.extents[1];
  const std::int64_t columns = view.geometry.extents[2];
  // Along an axis of extent 1, take the stride that a packed view would have.
  // A broadcast stays one, since the kernel must not depend on the count.
  const std::int64_t batch_stride = view.geometry.strides[0];
  operand made{const_cast<void*>(view.data),
               view.geometry.extents[0] == 1 && batch_stride != 0 ? rows * columns : batch_stride,
               rows == 1 ? columns : view.geometry.strides[1],
               columns == 1 ? 1 : view.geometry.strides[2],
               packing::none,
               false,
               view.has_pointers,
               view.varying,
               static_cast<std::uint8_t>(outer_part(view).element_size)};
  if (view.has_pointers) return made;
  if (made.row_stride == 1 && made.column_stride == rows) made.item_packing = packing::by_columns;
  if (made.column_stride == 1 && made.row_stride == columns) made.item_packing = packing::by_rows;
  made.is_one_aligned_run = made.item_packing != packing::none &&
                            made.batch_stride == rows * columns &&
                            reinterpret_cast<std::uintptr_t>(view.data) % 16 == 0;
  return made;
}

PIVLET_NAMESPACE_END
