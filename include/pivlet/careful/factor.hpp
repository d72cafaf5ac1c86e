// The careful proof that a matrix is regular, and then its determinant, from the balanced matrix.
#pragma once

#include "pivlet/careful/analyse.hpp"
#include "pivlet/careful/determinant_correction.hpp"
#include "pivlet/careful/error_bound.hpp"
#include "pivlet/careful/workspace.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/status.hpp"
#include "pivlet/lu/determinant.hpp"
#include "pivlet/lu/factor.hpp"
#include "pivlet/lu/substitute.hpp"
#include "pivlet/scope/scratch.hpp"
#include "pivlet/thread/acceptance.hpp"

namespace pivlet::PIVLET_DETAIL::careful {

template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size factor_scratch(scratch_shapes shapes) {
  return workspace_size<V>(shapes.order) + shapes.panel<widened<V>>();
}

/// Of the matrix at position 0 of a `team_scope`.
template <class Scope>
class factoriser {
  using S = typename Scope::stored;
  using V = typename Scope::value;
  using W = widened<V>;
  using space = workspace<typename Scope::team, W>;
  using source = strided_matrix<const S>;

 public:
  PIVLET_HOST_DEVICE explicit factoriser(const Scope& scope)
      : scope_(scope),
        space_(scope.members(), scope.remaining_memory(), scope.order()),
        a_{scope.read_square(0), space_} {}

  /// The verdict on the matrix if its entries are uncertain by `roundoff`. The others need it
  /// first.
  PIVLET_HOST_DEVICE status judge(double roundoff) const {
    if (const status found = analyse(a_); found != status::ok) return found;
    if (scope_.options().wants_condition()) scope_.found().add_condition(best_condition(a_));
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
    const int n = scope_.order();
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
    return is_smaller(n * largest_over_rows(scope_, sum_along_row) * error, 0.01);
  }

  PIVLET_HOST_DEVICE lu::scaled_product<W> determinant() const {
    lu::scaled_product<W> product;
    PIVLET_ROLLED
    for (int j = 0; j < scope_.order(); ++j) {
      product.multiply(space_.pivots()[j]);
      // Each cycle of the pivots' permutation takes one exchange fewer than it has members.
      int member = space_.row_of_column()[j];
      while (member > j) member = space_.row_of_column()[member];
      product.negate_if(member != j);
    }
    return unbalanced(product);
  }

  /// Where the bounds are too large. Replaces `product`, if it finds an accurate one.
  PIVLET_HOST_DEVICE bool improve_determinant(lu::scaled_product<W>& product) const {
    const array_view<int> rows{space_.distance(), 1, 1};
    scope_.sync();
    for (const int i : space_.share()) rows(i) = i;
    factor_balanced(rows);
    const auto correction = correct_determinant(
        scope_, [&](int i, int j) { return a_(rows(i), j); }, space_.tableau(), space_.residual());
    if (!correction.is_accurate) return false;

    product = unbalanced(lu::multiply_pivots(scope_, space_.tableau(), space_.weight()));
    product.multiply(correction.factor);
    return true;
  }

 private:
  /// The given matrix's determinant, from the balanced one's.
  PIVLET_HOST_DEVICE lu::scaled_product<W> unbalanced(lu::scaled_product<W> product) const {
    PIVLET_ROLLED
    for (int j = 0; j < scope_.order(); ++j)
      product.add_exponent(-(space_.row_exponents()[j] + space_.column_exponents()[j]));
    return product;
  }

  /// Into the tableau, with the pivots in the weights. `follower` is exchanged as the rows are.
  PIVLET_HOST_DEVICE void factor_balanced(array_view<int> follower) const {
    const int n = scope_.order();
    scope_.for_each_entry(n, n, [&](int i, int j) { space_.tableau()(i, j) = a_(i, j); });
    scope_.sync();
    lu::factor(scope_, space_.tableau(), space_.weight());
    lu::permute(scope_, space_.weight(), false, follower, 1);
  }

  const Scope& scope_;
  space space_;
  balanced_matrix<space, source> a_;
};

}  // namespace pivlet::PIVLET_DETAIL::careful
