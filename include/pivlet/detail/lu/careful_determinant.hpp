// The recovery of a determinant: a proof that the matrix is nonsingular, and then the product of
// the balanced matrix's pivots. docs/internals/numerics.md has the steps.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/scratch.hpp"
#include "pivlet/detail/lu/determinant_correction.hpp"
#include "pivlet/detail/lu/factor.hpp"
#include "pivlet/detail/recovery/analyse.hpp"
#include "pivlet/detail/recovery/error_bound.hpp"
#include "pivlet/detail/recovery/workspace.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"
#include "pivlet/detail/triangular/diagonal_product.hpp"
#include "pivlet/detail/triangular/substitute.hpp"
#include "pivlet/status.hpp"

PIVLET_NAMESPACE_BEGIN(detail::careful)

template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size factor_scratch(scratch_shapes shapes) {
  return workspace_size<V>(shapes.order) + shapes.panel<widened<V>>();
}

/// Works on the matrix at position 0 of a `team_context`.
template <class Context>
class factoriser {
  using S = typename Context::stored;
  using V = typename Context::value;
  using W = widened<V>;
  using space = workspace<typename Context::team, W>;
  using source = strided_matrix<const S>;

 public:
  PIVLET_HOST_DEVICE explicit factoriser(const Context& context)
      : context_(context),
        space_(context.members(), context.remaining_memory(), context.order()),
        a_{context.read_square(0), space_} {}

  /// The matrix's status, if its entries are uncertain by `roundoff`. Call this before the rest.
  PIVLET_HOST_DEVICE status judge(double roundoff) const {
    if (const status found = analyse(a_); found != status::ok) return found;
    if (wants_condition(context_)) context_.found().add_condition(best_condition(a_));
    const error_bounder<space, source> bounder(a_, roundoff);
    bounder.reset();
    bounder.find_first_order_error();
    return bounder.prove([](int /*i*/, double /*bound*/) { return true; })
               ? status::ok
               : status::ill_conditioned;
  }

  PIVLET_HOST_DEVICE double determinant_error() const {
    return error_bounder<space, source>(a_, double{real_traits<real_for<S>>::unit_roundoff})
        .trace();
  }

  /// Whether the elimination's own roundings cannot have moved `determinant` by 1%. They move it by
  /// at most the sum of |R| times the largest entry of |E|. With rook pivoting, no multiplier
  /// exceeds 1, and no entry of U twice its pivot.
  PIVLET_HOST_DEVICE bool has_accurate_pivots() const {
    const int n = context_.order();
    double pivots = 0;
    PIVLET_ROLLED
    for (int j = 0; j < n; ++j) pivots += magnitude(space_.pivots()[j]);
    const auto sum_along_row = [&](int i) {
      double sum = 0;
      PIVLET_ROLLED
      for (int j = 0; j < n; ++j) sum += magnitude(space_.tableau()(i, j));
      return sum;
    };
    const double error = 3 * acceptance::elimination_error<W>(n) * pivots;
    return is_smaller(n * largest_over_rows(context_, sum_along_row) * error, 0.01);
  }

  PIVLET_HOST_DEVICE scaled_product<W> determinant() const {
    scaled_product<W> product;
    PIVLET_ROLLED
    for (int j = 0; j < context_.order(); ++j) {
      product.multiply(space_.pivots()[j]);
      // Each cycle of the pivots' permutation takes one exchange fewer than it has members.
      int member = space_.row_of_column()[j];
      while (member > j) member = space_.row_of_column()[member];
      product.negate_if(member != j);
    }
    return unbalanced(product);
  }

  /// For when the bounds are too large: factors again, and corrects for the factors' measured
  /// error. If that is accurate, it replaces `product` and returns true.
  PIVLET_HOST_DEVICE bool improve_determinant(scaled_product<W>& product) const {
    const array_view<int> rows{space_.distance(), 1, 1};
    context_.sync();
    for (const int i : space_.share()) rows(i) = i;
    factor_balanced(rows);
    const auto correction = correct_determinant(
        context_, [&](int i, int j) { return a_(rows(i), j); }, space_.tableau(),
        space_.residual());
    if (!correction.is_accurate) return false;

    product = unbalanced(multiply_pivots(context_, space_.tableau(), space_.weight()));
    product.multiply(correction.factor);
    return true;
  }

 private:
  /// The given matrix's determinant, from the balanced one's.
  PIVLET_HOST_DEVICE scaled_product<W> unbalanced(scaled_product<W> product) const {
    PIVLET_ROLLED
    for (int j = 0; j < context_.order(); ++j)
      product.add_exponent(-(space_.row_exponents()[j] + space_.column_exponents()[j]));
    return product;
  }

  /// Factors into the tableau, with the pivots in `weight()`. `follower` is permuted like the rows.
  PIVLET_HOST_DEVICE void factor_balanced(array_view<int> follower) const {
    const int n = context_.order();
    context_.for_each_entry(n, n, [&](int i, int j) { space_.tableau()(i, j) = a_(i, j); });
    context_.sync();
    lu::factor(context_, space_.tableau(), space_.weight());
    permute(context_, space_.weight(), false, follower, 1);
  }

  const Context& context_;
  space space_;
  balanced_matrix<space, source> a_;
};

PIVLET_NAMESPACE_END
