// The solve with one triangular matrix, as LAPACK's trtrs.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/operation.hpp"
#include "pivlet/detail/kernel/general.hpp"
#include "pivlet/detail/lu/shared_factors.hpp"
#include "pivlet/detail/recovery/solve.hpp"
#include "pivlet/detail/triangular/given_solve.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// The matrix that the options describe, with its zeros, for the careful path.
template <class S>
struct triangular_matrix {
  strided_matrix<const S> entries;
  bool is_lower;
  bool is_unit;
  bool is_conjugated;

  PIVLET_HOST_DEVICE computed_as<S> get(int i, int j) const {
    if (i == j ? is_unit : (j < i) != is_lower) return constant<computed_as<S>>(i == j ? 1 : 0);
    return is_conjugated ? conjugate(entries.get(i, j)) : entries.get(i, j);
  }
};

struct solve_triangular_operation : operation_defaults {
  enum { a, b, x };
  using operands = operand_list<in<shape::square>, in<shape::rhs>, out<shape::rhs, b>>;
  static constexpr const char* names[] = {"a", "b", "x"};
  static constexpr unsigned options =
      option::of_every_operation | option::transposition | option::triangle | option::diagonal;
  static constexpr unsigned required_options = option::triangle;
  static constexpr int largest_unrolled_on_cpu = largest_unrolled_order;

  template <class Call>
  using kernels = general_kernels<Call, many_vectors_for<Call, lu::given_triangles<false>>>;

  PIVLET_HOST_DEVICE static constexpr int squares_held(mode chosen) {
    return chosen == mode::unchecked ? 1 : 2;
  }

  template <class S, mode Mode>
  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    using V = computed_as<S>;
    if (Mode == mode::unchecked) return substitution_scratch<V>(shapes);
    return (substitution_check_scratch<V>(shapes) + with_inverse<V>(shapes, 0)) |
           careful::workspace_size<V>(shapes.order);
  }

  template <mode Mode, class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static outcome<typename Context::real> attempt(Context context) {
    const auto& chosen = context.options();
    const bool is_lower = chosen.stored_triangle == triangle::lower;
    const diagonal_kind kind =
        chosen.stored_diagonal == diagonal::unit ? diagonal_kind::unit : diagonal_kind::stored;
    auto entries = context.read_square(a, chosen.transposed != transposition::none);
    substitution<Context, decltype(entries.view()), false> solver(
        context, entries.view(), is_lower ? kind : diagonal_kind::absent,
        is_lower ? diagonal_kind::absent : kind);
    return substitute_each_rhs<Mode != mode::unchecked, stored_rhs<b>>(
        context, solver, solver.has_usable_diagonal(), x);
  }

  template <class Context>
  PIVLET_HOST_DEVICE static status recover(const Context& context, int finished_rhs) {
    const auto& chosen = context.options();
    const bool is_transposed = chosen.transposed != transposition::none;
    const triangular_matrix<typename Context::stored> matrix{
        context.read_square(a, is_transposed),
        (chosen.stored_triangle == triangle::lower) != is_transposed,
        chosen.stored_diagonal == diagonal::unit,
        chosen.transposed == transposition::conjugate_transposed};
    return careful::solve_in(context, matrix, {context.read_rhs(b, 0), context.columns()}, x,
                             finished_rhs);
  }
};

PIVLET_NAMESPACE_END
