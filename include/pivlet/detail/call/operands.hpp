// How an operation declares its operands. The checks, the fills and the drivers all work from this.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/value_list.hpp"
#include "pivlet/detail/call/shapes.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Values of `replaces`, besides an input's position.
inline constexpr int no_input = -1;
inline constexpr int any_input = -2;

/// Nearly all operations have at most this many. One type of `item` lets them share compiled code.
inline constexpr int usual_operands = 5;

/// An operand's declaration, as a value.
struct role {
  form kind;
  int rows;
  int columns;
  bool is_output;
  int replaces = no_input;

  PIVLET_HOST_DEVICE constexpr bool is_square() const {
    return rows == dim::n && columns == dim::n;
  }
  PIVLET_HOST_DEVICE constexpr bool is_single_value() const {
    return (kind == form::value || kind == form::real || kind == form::count) && rows == 1;
  }
};

template <class Shape, bool IsOutput, int Replaces>
struct declared_operand : Shape {
  using shape = Shape;
  static constexpr bool is_output = IsOutput;

  PIVLET_HOST_DEVICE static constexpr role as_role() {
    return {Shape::kind, Shape::row_extent, Shape::column_extent, IsOutput, Replaces};
  }
};

template <class Shape>
using in = declared_operand<Shape, false, no_input>;
/// The caller may pass the input at position `Replaces` as this output too.
template <class Shape, int Replaces = no_input>
using out = declared_operand<Shape, true, Replaces>;

template <class Positions, class... Operands>
struct indexed_operands {
  static constexpr int count = int{sizeof...(Operands)};
  static constexpr int input_count = (0 + ... + (Operands::is_output ? 0 : 1));
  static constexpr bool has_symmetric = ((Operands::kind == form::symmetric) || ...);
  template <int Symbol>
  static constexpr bool has =
      ((Operands::row_extent == Symbol || Operands::column_extent == Symbol) || ...);

  PIVLET_HOST_DEVICE static constexpr role at(int position) {
    const role roles[] = {Operands::as_role()...};
    return roles[position];
  }
};

/// The inputs and then the outputs, in the order of the call. The type carries their positions, so
/// that a function can deduce both as parameter packs.
template <class... Operands>
using operand_list = indexed_operands<std::index_sequence_for<Operands...>, Operands...>;

PIVLET_NAMESPACE_END
