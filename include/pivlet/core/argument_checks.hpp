// Misuse that shows only at run time. Every batch call passes these checks before it writes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pivlet/core/error.hpp"
#include "pivlet/core/overlap.hpp"
#include "pivlet/core/view.hpp"

namespace pivlet::detail {

/// A view of a batch call, without its type.
struct argument {
  const char* name;
  const void* data;
  std::int64_t element_size;
  int rank;
  view_geometry geometry;
  bool is_output;
};

template <class View>
argument describe(const char* name, const View& view, bool is_output) {
  return {name,         view.data_handle(),          sizeof(typename View::element_type),
          View::rank(), view_access::geometry(view), is_output};
}

inline error check_made_correctly(const argument& view) {
  if (view.geometry.fault == view_fault::slice_out_of_range) {
    return make_error::invalid_argument(view.name,
                                        "expected a slice inside the view that it was "
                                        "taken from, got one out of range");
  }
  if (view.geometry.fault == view_fault::broadcast_of_several) {
    return make_error::invalid_argument(view.name,
                                        "expected a broadcast of a view with count 1, "
                                        "got another count; take slice(index, 1) first");
  }
  if (view.geometry.extents[0] < 0) {
    return make_error::invalid_argument(view.name, "expected a count of 0 or more, got ",
                                        view.geometry.extents[0]);
  }
  return {};
}

inline error check_square(const argument& a, int smallest_order, int largest_order) {
  const std::int64_t rows = a.geometry.extents[1];
  const std::int64_t columns = a.geometry.extents[2];
  const bool is_blank = rows == 0 && a.geometry.extents[0] == 0;  // As a default view is.
  if (rows == columns && (is_blank || (rows >= smallest_order && rows <= largest_order))) return {};
  return make_error::invalid_argument(a.name, "expected square matrices of order ", smallest_order,
                                      " to ", largest_order, ", got ", rows, "x", columns);
}

/// Every view has as many items as `a`: matrices of its shape, vectors of its order, or values.
inline error check_matches(const argument& view, const argument& a) {
  const auto& extents = view.geometry.extents;
  const std::int64_t order = a.geometry.extents[1];
  if (view.rank == 3 && (extents[1] != order || extents[2] != order)) {
    return make_error::invalid_argument(view.name, "expected ", order, "x", order,
                                        " matrices, as in ", a.name, ", got ", extents[1], "x",
                                        extents[2]);
  }
  if (view.rank == 2 && extents[1] != order) {
    return make_error::invalid_argument(view.name, "expected vectors of size ", order,
                                        ", the order of ", a.name, ", got ", extents[1]);
  }
  if (extents[0] != a.geometry.extents[0]) {
    const char* const items[] = {" elements", " vectors", " matrices"};
    return make_error::invalid_argument(view.name, "expected ", a.geometry.extents[0],
                                        items[view.rank - 1], ", as in ", a.name, ", got ",
                                        extents[0]);
  }
  return {};
}

/// Whether the view's offsets can be computed, and its addresses exist.
inline bool fits_address_space(const argument& view) {
  const auto size = static_cast<std::uint64_t>(view.element_size);
  const auto address = reinterpret_cast<std::uintptr_t>(view.data);
  std::uint64_t room = static_cast<std::uint64_t>(footprint::largest_span) / size - 1;
  std::uint64_t below = 0;
  std::uint64_t above = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const auto steps = static_cast<std::uint64_t>(view.geometry.extents[axis] - 1);
    const bool backwards = view.geometry.strides[axis] < 0;
    const auto stride = static_cast<std::uint64_t>(view.geometry.strides[axis]);
    const std::uint64_t length = backwards ? 0 - stride : stride;
    if (steps != 0 && length > room / steps) return false;
    room -= length * steps;
    (backwards ? below : above) += length * steps;
  }
  return below * size <= address && above * size <= UINTPTR_MAX - address;
}

inline error check_memory(const argument& view) {
  if (view.data == nullptr) {
    return make_error::invalid_argument(view.name, "expected a pointer to data, got null");
  }
  const auto excess = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(view.data) %
                                                static_cast<std::uintptr_t>(view.element_size));
  if (excess != 0) {
    return make_error::invalid_argument(view.name, "expected a pointer aligned to ",
                                        view.element_size, " bytes, got one misaligned by ",
                                        excess);
  }
  if (!fits_address_space(view)) {
    const auto& strides = view.geometry.strides;
    return make_error::invalid_argument(
        view.name, "expected a view that fits in memory, got one whose size overflows (count ",
        view.geometry.extents[0], ", strides ", strides[0], ", ", strides[1], ", ", strides[2],
        ")");
  }
  return {};
}

inline footprint footprint_of(const argument& view) {
  footprint bytes{reinterpret_cast<std::uintptr_t>(view.data), view.element_size, {}, {}};
  for (int axis = 0; axis < 3; ++axis) {
    bytes.extents[axis] = view.geometry.extents[axis];
    // The stride of an axis of extent 1 is never used, and may be anything.
    if (bytes.extents[axis] > 1)
      bytes.strides[axis] = view.geometry.strides[axis] * view.element_size;
  }
  return bytes;
}

/// An output may be exactly an input. Any other sharing would make results depend on timing.
inline error check_overlap(const argument& output, const argument* earlier, std::size_t count) {
  const footprint written = footprint_of(output);
  if (overlaps_itself(written)) {
    return make_error::invalid_argument(output.name,
                                        "expected an output with a place for every "
                                        "element, got strides that overlap");
  }
  for (std::size_t i = 0; i < count; ++i) {
    const footprint other = footprint_of(earlier[i]);
    if ((earlier[i].is_output || !coincide(written, other)) && overlaps(written, other)) {
      return make_error::invalid_argument(
          output.name,
          "expected an output that is apart from the other arguments, or exactly an "
          "input, got one that overlaps ",
          earlier[i].name);
    }
  }
  return {};
}

/// `views` holds the matrices `a`, then the other inputs, then the outputs.
PIVLET_OUT_OF_LINE inline error check_arguments(const argument* views, std::size_t count,
                                                int smallest_order, int largest_order) {
  const argument& a = views[0];
  for (std::size_t i = 0; i < count; ++i) {
    if (error e = check_made_correctly(views[i])) return e;
  }
  if (error e = check_square(a, smallest_order, largest_order)) return e;
  for (std::size_t i = 1; i < count; ++i) {
    if (error e = check_matches(views[i], a)) return e;
  }
  if (a.geometry.extents[0] == 0) return {};  // Empty containers often have null pointers.
  for (std::size_t i = 0; i < count; ++i) {
    if (error e = check_memory(views[i])) return e;
    if (!views[i].is_output) continue;
    if (error e = check_overlap(views[i], views, i)) return e;
  }
  return {};
}

}  // namespace pivlet::detail
