// Makes the views that a call describes, and calls the library with them.
#pragma once

#include "backends/views.hpp"
#include "family/backends/options.hpp"

namespace pivlet_test::family {

/// `Side` has the view makers of backends/views.hpp, `where(call)`, `workspace`, and the element
/// types `first`, `second` and `third`, which differ only for `view_kind::three_complexes`.
template <class Side, const element_type& Type, int Order, view_kind Views>
struct view_maker {
  static constexpr bool is_mixed = Views == view_kind::three_complexes;
  using a_type = std::conditional_t<is_mixed, typename Side::first, typename Side::element>;
  using b_type = std::conditional_t<is_mixed, typename Side::second, typename Side::element>;
  using output_type = std::conditional_t<is_mixed, typename Side::third, typename Side::element>;

  template <class T, view_kind Kind>
  static auto data(const operand& o) {
    if constexpr (Kind >= view_kind::row_major_pointers && Kind <= view_kind::strided_pointers) {
      return static_cast<T* const*>(o.pointers);
    } else {
      return static_cast<T*>(o.data);
    }
  }

  template <view_kind Kind, bool IsMatrix>
  static auto layout_of([[maybe_unused]] const operand& o) {
    [[maybe_unused]] const auto [batch, row, column] = o.step;
    if constexpr (Kind == view_kind::interleaved) {
      return pivlet::interleaved;
    } else if constexpr (IsMatrix && (Kind == view_kind::column_major ||
                                      Kind == view_kind::column_major_pointers)) {
      return pivlet::column_major;
    } else if constexpr (Kind == view_kind::strided_pointers) {
      if constexpr (IsMatrix) {
        return pivlet::strides{row, column};
      } else {
        return pivlet::strides{row};
      }
    } else if constexpr (Kind == view_kind::strided) {
      if constexpr (IsMatrix) {
        return pivlet::strides{batch, row, column};
      } else {
        return pivlet::strides{batch, row};
      }
    } else {
      return pivlet::row_major;
    }
  }

  static constexpr view_kind usual =
      Views == view_kind::pointers_to_a || is_mixed ? view_kind::strided : Views;

  template <class T, view_kind Kind = usual>
  static auto square(const operand& o) {
    if constexpr (Order == 0) {
      return Side::matrices(data<T, Kind>(o), o.count, o.rows, o.columns, layout_of<Kind, true>(o));
    } else {
      return Side::template matrices<Order, Order>(data<T, Kind>(o), o.count,
                                                   layout_of<Kind, true>(o));
    }
  }

  template <class T, bool IsVector>
  static auto columns(const operand& o) {
    const auto layout = layout_of<usual, !IsVector>(o);
    if constexpr (!IsVector) {
      return Side::matrices(data<T, usual>(o), o.count, o.rows, o.columns, layout);
    } else if constexpr (Order == 0) {
      return Side::vectors(data<T, usual>(o), o.count, o.rows, layout);
    } else {
      return Side::template vectors<Order>(data<T, usual>(o), o.count, layout);
    }
  }

  static auto a(const operand& o) {
    constexpr view_kind kind =
        Views == view_kind::pointers_to_a ? view_kind::strided_pointers : usual;
    return square<const a_type, kind>(o);
  }

  template <class T>
  static auto singles(const operand& o) {
    return Side::array(static_cast<T*>(o.data), o.count, pivlet::strides{o.step.batch});
  }
  static auto reals(const operand& o) { return singles<real_of<Type>>(o); }
  static auto orders(const operand& o) { return singles<const int>(o); }
};

template <class Side, class Make, operation Op, unsigned Options, bool HasVectors>
pivlet::error enqueue(const call& c) {
  using output_type = typename Make::output_type;
  const auto with_workspace = [&](const auto&... arguments) {
    const operation_call<Op, (Options & with::defaults) != 0> library{c};
    if constexpr ((Options & with::defaults) != 0) {
      return library(arguments...);
    } else if constexpr ((Options & with::query) != 0) {
      return library(arguments..., pivlet::query_workspace{*c.queried_bytes});
    } else {
      return library(arguments..., typename Side::workspace{c.workspace, c.workspace_bytes});
    }
  };
  const auto with_operands = [&](const auto&... operands) {
    const auto statuses = [&] {
      if constexpr ((Options & with::no_statuses) != 0) {
        return pivlet::ignore_status;
      } else {
        return Make::template singles<pivlet::status>(c.statuses);
      }
    };
    return with_options<typename Side::element, Make, Op, Options>(
        c, Make{}, with_workspace, Side::where(c), Make::a(c.a), operands..., statuses());
  };

  if constexpr (Op == operation::inverse) {
    return with_operands(Make::template square<output_type>(c.output));
  } else if constexpr (Op == operation::lu_factor) {
    return with_operands(Make::template square<output_type>(c.output),
                         Make::template columns<int, true>(c.pivots));
  } else if constexpr (Op == operation::determinant) {
    return with_operands(Make::template singles<output_type>(c.output));
  } else if constexpr (Op == operation::slogdet) {
    return with_operands(Make::template singles<output_type>(c.output),
                         Make::reals(c.log_magnitudes));
  } else {
    const auto b = Make::template columns<const typename Make::b_type, HasVectors>(c.b);
    const auto x = Make::template columns<output_type, HasVectors>(c.output);
    if constexpr (Op == operation::lu_solve) {
      return with_operands(Make::template columns<const int, true>(c.pivots), b, x);
    } else {
      return with_operands(b, x);
    }
  }
}

}  // namespace pivlet_test::family
