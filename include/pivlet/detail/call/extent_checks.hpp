// Finds m, n and k from a batch call's views, and checks that the views agree.
#pragma once

#include "pivlet/detail/base/make_error.hpp"
#include "pivlet/detail/call/argument.hpp"
#include "pivlet/detail/call/argument_checks.hpp"
#include "pivlet/detail/call/shapes.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

inline error check_square(const argument& a) {
  const std::int64_t rows = a.geometry.extents[1];
  const std::int64_t columns = a.geometry.extents[2];
  const bool is_blank = rows == 0 && a.geometry.extents[0] == 0;  // As a default view is.
  if (rows == columns && (is_blank || (rows >= 1 && rows <= largest_order))) return {};
  return make_error::invalid_argument(
      a.name, "expected square matrices of order 1 to ", largest_order, ", got ", rows, "x",
      columns,
      rows == columns && rows > largest_order ? "; for larger ones, use cuSOLVER or LAPACK" : "");
}

inline error check_packed(const argument& a) {
  const std::int64_t size = a.geometry.extents[1];
  const std::int64_t order = order_of(a);
  const bool is_blank = size == 0 && a.geometry.extents[0] == 0;
  if (is_blank || (order >= 1 && order <= largest_order)) return {};
  return make_error::invalid_argument(
      a.name, "expected packed triangles of n(n+1)/2 elements, for an order n of 1 to ",
      largest_order, ", got vectors of size ", size);
}

inline error check_count(const argument& view, const argument& first) {
  const std::int64_t count = view.geometry.extents[0];
  if (count == first.geometry.extents[0]) return {};
  const char* const items[] = {" elements", " vectors", " matrices"};
  return make_error::invalid_argument(view.name, "expected ", first.geometry.extents[0],
                                      items[view.rank - 1], ", as in ", first.name, ", got ",
                                      count);
}

/// The first view that has a symbol gives its value, and later ones are held to that.
class extent_finder {
 public:
  extents found;

  error add(const argument& view) {
    if (view.declared.is_square()) return add_square(view);
    if (error e = add_axis(view, 1, view.declared.rows)) return e;
    return add_axis(view, 2, view.declared.columns);
  }

  /// Call it after every `add`.
  error check_shorter(const argument& view) const {
    for (int axis = 1; axis <= 2; ++axis) {
      const int wanted = found.value_of(dim::shorter);
      if ((axis == 1 ? view.declared.rows : view.declared.columns) == dim::shorter &&
          view.geometry.extents[axis] != wanted) {
        return make_error::invalid_argument(view.name, "expected ", wanted,
                                            view.rank == 2 ? " elements"
                                            : axis == 1    ? " rows"
                                                           : " columns",
                                            ", the shorter side of a ", found.m, "x", found.n,
                                            " matrix, got ", view.geometry.extents[axis]);
      }
    }
    return {};
  }

 private:
  struct source {
    const argument* view = nullptr;
    int axis = 0;
  };

  source& source_of(int symbol) { return sources_[dim::m - symbol]; }

  error add_square(const argument& view) {
    const std::int64_t rows = view.geometry.extents[1];
    const std::int64_t columns = view.geometry.extents[2];
    const argument* first = source_of(dim::n).view;
    if (first == nullptr) {
      if (error e = view.is_packed() ? check_packed(view) : check_square(view)) return e;
      source_of(dim::n) = {&view, 1};
      found.n = static_cast<int>(order_of(view));
    } else if (view.is_packed() && rows != packed_size(found.n)) {
      return make_error::invalid_argument(view.name, "expected packed triangles of ",
                                          packed_size(found.n), " elements, as in ", first->name,
                                          ", got ", rows);
    } else if (!view.is_packed() && (rows != found.n || columns != found.n)) {
      return make_error::invalid_argument(view.name, "expected ", found.n, "x", found.n,
                                          " matrices, as in ", first->name, ", got ", rows, "x",
                                          columns);
    }
    return {};
  }

  /// `extent` is a symbol, or a number that was already checked at compile time.
  error add_axis(const argument& view, int axis, int extent) {
    if (extent > 0 || extent == dim::shorter) return {};
    const std::int64_t given = view.geometry.extents[axis];
    const source first = source_of(extent);
    if (first.view == nullptr) {
      const int limit = extent == dim::k ? most_rhs : largest_order;
      const bool is_blank = given == 0 && view.geometry.extents[0] == 0;
      if (!is_blank && (given < 1 || given > limit)) {
        return make_error::invalid_argument(view.name, "expected 1 to ", limit,
                                            axis == 1 ? " rows, got " : " columns, got ", given);
      }
      source_of(extent) = {&view, axis};
      found[extent] = static_cast<int>(given);
    }
    if (given == found[extent]) return {};
    const char* const origin = first.view->declared.is_square() ? ", the order of "
                               : first.axis == axis             ? ", as in "
                               : first.axis == 1                ? ", the rows of "
                                                                : ", the columns of ";
    const char* const expected = axis == 2        ? "expected "
                                 : view.rank == 2 ? "expected vectors of size "
                                                  : "expected a row count of ";
    return make_error::invalid_argument(view.name, expected, found[extent],
                                        axis == 2 ? " columns" : "", origin, first.view->name,
                                        ", got ", given);
  }

  source sources_[3];
};

PIVLET_OUT_OF_LINE inline error check_extents(const argument* views, int count, extents& found) {
  for (int i = 0; i < count; ++i) {
    if (error e = check_made_correctly(views[i])) return e;
  }
  extent_finder finder;
  for (int i = 0; i < count; ++i) {
    if (error e = finder.add(views[i])) return e;
    if (error e = check_count(views[i], views[0])) return e;
  }
  for (int i = 0; i < count; ++i) {
    if (error e = finder.check_shorter(views[i])) return e;
  }
  found = finder.found;
  return {};
}

PIVLET_NAMESPACE_END
