// A form of call as a type, with what the signature says of it as constants that a kernel can read.
#pragma once

#include <type_traits>
#include <utility>

#include "harness/backend.hpp"
#include "pivlet/pivlet.hpp"

namespace pivlet_test {

/// The library's function for an operation, at each scope.
template <operation Op>
struct library;

// nvcc checks a function's execution space even if it is never called, so each scope has its own.
#define PIVLET_TEST_FUNCTION(name, ...)                                      \
  template <>                                                                \
  struct library<operation::name> {                                          \
    template <class... Arguments>                                            \
    static pivlet::error on_batch(const Arguments&... arguments) {           \
      return pivlet::name(arguments...);                                     \
    }                                                                        \
    template <class... Arguments>                                            \
    PIVLET_HOST_DEVICE static auto by_value(const Arguments&... arguments) { \
      return pivlet::name(arguments...);                                     \
    }                                                                        \
    template <class... Arguments>                                            \
    PIVLET_DEVICE static pivlet::status in_team(Arguments&&... arguments) {  \
      return pivlet::name(arguments...);                                     \
    }                                                                        \
  };
PIVLET_TEST_OPERATIONS(PIVLET_TEST_FUNCTION)
#undef PIVLET_TEST_FUNCTION

template <class T>
using real_of = decltype(pivlet::signed_log<T>::log_magnitude);

/// The bits of `Mask` as a pack, lowest first, or highest first.
template <unsigned Mask, bool IsReversed, unsigned... Bits>
constexpr auto split_bits() {
  constexpr unsigned lowest = Mask & (~Mask + 1);
  if constexpr (Mask == 0) {
    return std::integer_sequence<unsigned, Bits...>{};
  } else if constexpr (IsReversed) {
    return split_bits<Mask - lowest, true, lowest, Bits...>();
  } else {
    return split_bits<Mask - lowest, false, Bits..., lowest>();
  }
}

/// The library's options that a call passes. A triangular solve must always name its triangle.
constexpr unsigned passed_options(const form& types, bool has_workspace) {
  unsigned implied = with::transposition | with::triangle | with::diagonal;
  if (has_workspace && !types.has(with::query)) implied |= with::workspace;
  if (types.has(with::defaults))
    implied = types.op == operation::solve_triangular ? with::triangle : 0;
  return (types.options | (signature_of(types.op).options & implied)) &
         (with::packed_triangles - 1);
}

constexpr int count_inputs(operation op) {
  int count = 0;
  for (const operand_spec& each : signature_of(op)) count += each.is_output ? 0 : 1;
  return count;
}

/// `Order` is the static order, or 0.
template <class T, scope Scope, int Order, operation Op, unsigned Options, view_kind Views,
          bool HasVectors>
struct typed_form {
  using element = T;
  using functions = library<Op>;
  static constexpr operation op = Op;
  static constexpr view_kind views = Views;
  static constexpr bool has_statuses = (Options & with::no_statuses) == 0;
  static constexpr int input_count = count_inputs(Op);
  static constexpr int operand_count = signature_of(Op).operand_count();
  static constexpr view_kind status_view = view_of_operand(Views, most_operands, true);

  /// The order of options must not matter, so it depends on the element type.
  using options =
      decltype(split_bits<passed_options({Op, Options}, Scope == scope::batch && Order == 0),
                          sizeof(T) == 8>());

  template <int Index>
  class operand_at {
    static constexpr operand_spec spec = signature_of(Op).operands[Index];
    static constexpr bool is_packed = spec.is_triangle() && (Options & with::packed_triangles) != 0;
    static constexpr bool is_vector =
        is_packed || spec.columns == extent::one || (spec.columns == extent::k && HasVectors);
    static constexpr shape size{Order, by_value_columns};

   public:
    static constexpr bool is_output = spec.is_output;
    static constexpr int rank = spec.rows == extent::one ? 1 : is_vector ? 2 : 3;
    static constexpr view_kind view = view_of_operand(Views, Index, rank == 1);
    static constexpr bool has_static_extents = Order != 0 && rank > 1 &&
                                               (is_vector || spec.columns != extent::k ||
                                                Views == view_kind::objects) &&
                                               (Index == 0 || Views != view_kind::static_a);
    static constexpr int rows = is_packed ? Order * (Order + 1) / 2 : length_of(spec.rows, size);
    static constexpr int columns = is_vector ? 1 : length_of(spec.columns, size);

    template <class Element = T>
    using type =
        std::conditional_t<spec.holds == content::pivots, int,
                           std::conditional_t<spec.holds == content::reals, real_of<T>, Element>>;
  };
};

}  // namespace pivlet_test
