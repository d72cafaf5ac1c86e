// Which forms of call a backend compiles. Each costs compile time, so they come in groups, and
// harness/backends.cmake chooses the groups for each element type.
#pragma once

#include <initializer_list>
#include <string_view>

#include "harness/backend.hpp"

namespace pivlet_test::plan {

// The groups of forms.
inline constexpr unsigned strided = 1U << 0;    // With matrices as right-hand sides.
inline constexpr unsigned vectors = 1U << 1;    // Strided, with one right-hand side.
inline constexpr unsigned row_major = 1U << 2;  // The same, packed.
inline constexpr unsigned unchecked = 1U << 3;  // The other chosen groups, unchecked too.
inline constexpr unsigned fill = 1U << 4;
inline constexpr unsigned accuracy = 1U << 5;  // The options that compute something.
inline constexpr unsigned damping = 1U << 6;
inline constexpr unsigned storage = 1U << 7;      // The forms that depend on the element's size.
inline constexpr unsigned views = 1U << 8;        // Every other option and kind of view.
inline constexpr unsigned fused_views = 1U << 9;  // More, for operations with fused kernels.
inline constexpr unsigned static_views = 1U << 10;
inline constexpr unsigned every_form = static_views - 1;

// Sets of operations.
using operation_set = unsigned long long;

template <class... Operations>
constexpr operation_set only(Operations... ops) {
  return (... | (1ULL << static_cast<int>(ops)));
}

constexpr operation_set family(std::string_view name) {
  operation_set found = 0;
  for (int op = 0; op < operation_count; ++op)
    found |= name == signature_of(static_cast<operation>(op)).family ? only(op) : 0;
  return found;
}

#define PIVLET_TEST_SET(name, ...) inline constexpr operation_set name = only(operation::name);
PIVLET_TEST_OPERATIONS(PIVLET_TEST_SET)
#undef PIVLET_TEST_SET

/// Some operations in some forms, at each of some static orders, or else at run-time orders.
struct part {
  scope runs;
  operation_set operations;
  unsigned groups;
  int orders[16] = {};
};

template <class... Orders>
constexpr part batches(operation_set operations, unsigned groups, Orders... orders) {
  return {scope::batch, operations, groups, {orders...}};
}
/// They take vectors, and with the group `strided`, `by_value_columns` right-hand sides too.
template <class... Orders>
constexpr part by_value(operation_set operations, unsigned groups, Orders... orders) {
  return {scope::by_value, operations, groups, {orders...}};
}
constexpr part teams(operation_set operations, unsigned groups) {
  return {scope::team, operations, groups};
}

struct form_list {
  form forms[80 * operation_count] = {};
  int count = 0;
};

namespace table {

enum rhs { as_matrices = 1, as_vectors = 2, as_both = 3 };

struct row {
  unsigned groups;  // It is compiled if the plan has all of these.
  unsigned options;
  view_kind views = view_kind::strided;
  rhs takes = as_matrices;
};

inline constexpr unsigned reports = with::condition | with::backward_error;
inline constexpr unsigned packed = with::packed_triangles;

inline constexpr row rows[] = {
    {strided, 0},
    {strided, packed},
    {strided, with::query},
    {strided, with::query | packed},
    {strided | unchecked, with::unchecked},
    {strided | unchecked, with::unchecked | packed},
    {strided | unchecked, with::unchecked | with::query},
    {strided | unchecked, with::unchecked | with::query | packed},
    {vectors, 0, view_kind::strided, as_vectors},
    {vectors | unchecked, with::unchecked, view_kind::strided, as_vectors},
    {vectors, with::query, view_kind::strided, as_vectors},
    {vectors | unchecked, with::unchecked | with::query, view_kind::strided, as_vectors},
    {row_major, 0, view_kind::row_major, as_vectors},
    {row_major | unchecked, with::unchecked, view_kind::row_major, as_vectors},
    {strided | fill, with::fill},
    {strided | fill | unchecked, with::fill | with::unchecked},
    {vectors | fill, with::fill, view_kind::strided, as_vectors},
    {vectors | fill | unchecked, with::fill | with::unchecked, view_kind::strided, as_vectors},
    {accuracy, with::condition},
    {accuracy, with::backward_error},
    {accuracy, with::refine},
    {accuracy, with::mixed_precision},
    {accuracy, with::mixed_precision | with::query},
    {accuracy, with::mixed_precision | reports},
    {damping, with::damping},
    {damping, with::damping | packed},
    {storage, with::defaults},
    {storage, with::orders},
    {storage, with::orders | packed},
    {storage, with::refine | with::limit | with::fill | reports},
    {storage, 0, view_kind::column_major_pointers},
    {fill, 0, view_kind::three_complexes},  // It needs no kernels of its own, as `storage` does.
    {storage, with::no_statuses},
    {views, with::limit},
    {views, with::orders | with::condition},
    {views, 0, view_kind::column_major},
    {views, 0, view_kind::pointers_to_a},
    {views, 0, view_kind::interleaved, as_both},
    {views, 0, view_kind::row_major_pointers, as_both},
    {views, 0, view_kind::strided_pointers, as_both},
    {views, with::orders, view_kind::row_major_pointers},
    {views, with::orders, view_kind::column_major_pointers},
    {views, with::orders, view_kind::strided_pointers},
    {views | unchecked, with::orders | with::unchecked},
    {views | unchecked, with::unchecked, view_kind::column_major_pointers},
    {fused_views, 0, view_kind::column_major, as_vectors},
    {fused_views, 0, view_kind::transposed, as_vectors},
    {fused_views, with::fill, view_kind::row_major, as_vectors},
    {fused_views, with::no_statuses, view_kind::strided, as_vectors},
    {fused_views | fill, with::no_statuses | with::fill, view_kind::strided, as_vectors},
    {fused_views | unchecked, with::unchecked, view_kind::column_major, as_vectors},
    {fused_views | unchecked, with::unchecked, view_kind::transposed, as_vectors},
    {fused_views | unchecked, with::unchecked | with::fill, view_kind::row_major, as_vectors},
    {fused_views | unchecked, with::unchecked | with::no_statuses, view_kind::strided, as_vectors},
    {static_views, 0, view_kind::column_major, as_vectors},
    {static_views, 0, view_kind::static_a, as_vectors},
    {static_views, 0, view_kind::objects, as_both},
    {static_views | unchecked, with::unchecked, view_kind::column_major, as_vectors},
    {static_views | unchecked, with::unchecked, view_kind::static_a, as_vectors},
    {static_views | unchecked, with::unchecked, view_kind::objects, as_vectors},
};

}  // namespace table

/// Whether the library has this form at all.
constexpr bool exists(const part& asked, const element_type& type, const form& types) {
  const signature& described = signature_of(types.op);
  const bool is_batch = asked.runs == scope::batch;
  return described.takes(types.options) &&
         (type.is_float_or_double() || (described.options & with::float_and_double_only) == 0) &&
         (type.is_double() || !types.has(with::mixed_precision)) &&
         (type.is_complex || types.views != view_kind::three_complexes) &&
         ((is_batch && asked.orders[0] == 0) || !types.has(with::query)) &&
         (is_batch || types.views == view_kind::strided);
}

constexpr form_list forms_of(const part& asked, const element_type& type) {
  const bool is_by_value = asked.runs == scope::by_value;
  const unsigned groups = asked.groups | (is_by_value ? strided : 0);
  form_list list;
  for (int number = 0; number < operation_count; ++number) {
    if ((asked.operations & only(number)) == 0) continue;
    const auto op = static_cast<operation>(number);
    const bool is_fused = signature_of(op).largest_fused_order > 0;
    for (const table::row& row : table::rows) {
      if ((row.groups & ~(is_fused ? groups : groups & ~fused_views)) != 0) continue;
      if (!exists(asked, type, {op, row.options, row.views})) continue;
      int rhs = row.takes;
      if (is_by_value) rhs = (asked.groups & strided) != 0 ? table::as_both : table::as_vectors;
      if (!takes_rhs(op)) rhs = table::as_matrices;
      for (const table::rhs each : {table::as_matrices, table::as_vectors}) {
        if ((rhs & each) != 0)
          list.forms[list.count++] = {op, row.options, row.views, each == table::as_vectors};
      }
    }
  }
  return list;
}

}  // namespace pivlet_test::plan
