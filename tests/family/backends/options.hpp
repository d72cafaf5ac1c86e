// From a call's option bits to the library's options, and the forms that are compiled.
#pragma once

#include <cstring>
#include <type_traits>

#include "family/support/backend.hpp"
#include "pivlet/pivlet.hpp"

namespace pivlet_test::family {

template <const element_type& Type>
using real_of = std::conditional_t<Type.is_double(), double, float>;

/// Whether the operation takes these options on this element type.
constexpr bool takes(operation op, const element_type& type, unsigned options) {
  const form types{op, options};
  if (types.has(with::mixed_precision) && (op != operation::solve || !type.is_double())) {
    return false;
  }
  return op == operation::solve || op == operation::inverse ||
         !types.has(with::backward_error | with::refine);
}

inline pivlet::transposition transposition_of(const call& c) {
  if (c.transpose == transposition::none) return pivlet::transposition::none;
  if (c.transpose == transposition::transposed) return pivlet::transposition::transposed;
  return pivlet::transposition::conjugate_transposed;
}

/// Calls `use(arguments..., options...)`, with the options of one bit after another. `Reports`
/// makes those whose type depends on where the call runs.
template <class T, class Reports, operation Op, unsigned Options, class Use, class... Arguments>
auto with_options(const call& c, const Reports& reports, const Use& use,
                  const Arguments&... arguments) {
  constexpr unsigned bit = Options & -Options;
  [[maybe_unused]] const auto next = [&](const auto&... added) {
    return with_options<T, Reports, Op, Options - bit>(c, reports, use, arguments..., added...);
  };
  if constexpr (bit == 0) {
    return use(arguments...);
  } else if constexpr (bit == with::unchecked) {
    return next(pivlet::unchecked);
  } else if constexpr (bit == with::fill) {
    T fill;
    std::memcpy(static_cast<void*>(&fill), c.fill, sizeof fill);
    return next(pivlet::fill_value{fill});
  } else if constexpr (bit == with::condition) {
    return next(pivlet::report_condition{reports.reals(c.conditions)});
  } else if constexpr (bit == with::limit) {
    return next(pivlet::condition_limit{c.limit});
  } else if constexpr (bit == with::backward_error) {
    return next(pivlet::report_backward_error{reports.reals(c.backward_errors)});
  } else if constexpr (bit == with::refine) {
    return next(pivlet::refine);
  } else if constexpr (bit == with::mixed_precision) {
    return next(pivlet::mixed_precision);
  } else if constexpr (bit == with::orders) {
    return next(pivlet::orders{reports.orders(c.orders)});
  } else {
    return next();
  }
}

/// Calls the operation, at any scope, and appends the options that describe its matrix.
template <operation Op, bool UsesDefaults>
struct operation_call {
  template <class... Arguments>
  auto operator()(const Arguments&... arguments) const {
    [[maybe_unused]] const auto triangle =
        c.is_upper ? pivlet::triangle::upper : pivlet::triangle::lower;
    [[maybe_unused]] const auto diagonal =
        c.has_unit_diagonal ? pivlet::diagonal::unit : pivlet::diagonal::stored;
    if constexpr (Op == operation::solve) {
      return pivlet::solve(arguments...);
    } else if constexpr (Op == operation::inverse) {
      return pivlet::inverse(arguments...);
    } else if constexpr (Op == operation::lu_factor) {
      return pivlet::lu_factor(arguments...);
    } else if constexpr (Op == operation::determinant) {
      return pivlet::determinant(arguments...);
    } else if constexpr (Op == operation::slogdet) {
      return pivlet::slogdet(arguments...);
    } else if constexpr (Op == operation::lu_solve && UsesDefaults) {
      return pivlet::lu_solve(arguments...);
    } else if constexpr (Op == operation::lu_solve) {
      return pivlet::lu_solve(arguments..., transposition_of(c));
    } else if constexpr (UsesDefaults) {
      return pivlet::solve_triangular(arguments..., triangle);
    } else {
      return pivlet::solve_triangular(arguments..., diagonal, triangle, transposition_of(c));
    }
  }

  const call& c;
};

}  // namespace pivlet_test::family
