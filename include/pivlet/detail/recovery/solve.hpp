// The careful solve, for the matrices that a fast path could not certify: balance, invert and
// refine in double, and prove a bound on the error (docs/internals/numerics.md). Each column is
// stored as it is finished, so the workspace does not grow with their number.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/exponent.hpp"
#include "pivlet/detail/context/team_context.hpp"
#include "pivlet/detail/recovery/analyse.hpp"
#include "pivlet/detail/recovery/error_bound.hpp"
#include "pivlet/detail/recovery/refine.hpp"
#include "pivlet/detail/recovery/workspace.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"
#include "pivlet/detail/triangular/backward_error.hpp"
#include "pivlet/detail/triangular/residual.hpp"
#include "pivlet/status.hpp"

PIVLET_NAMESPACE_BEGIN(detail::careful)

/// Each balanced right-hand side is scaled so that its largest entry is near 2^this. That leaves
/// room for the inverse's size above, and for 450 decades of smaller entries below.
inline constexpr int rhs_peak = 512;

/// What the accuracy options ask for, and what is done already.
struct requests {
  bool refinement;
  bool condition;
  bool backward_error;
  findings* found;
  int finished_rhs;  ///< The columns before `x`, which a fast path has stored.
};

/// For callers that take no such options, and so need not compile them.
struct no_requests {
  static constexpr bool refinement = false;
};

template <class Space, class A, class S, class Requests>
class solver {
  using W = typename Space::value;
  using V = computed_as<S>;
  static constexpr bool reports = std::is_same_v<Requests, requests>;
  static constexpr bool is_inverse = Space::rhs_count > 1;  // Only an inverse has a wider panel.
  enum : int { zero, nonzero, overflowed };

 public:
  PIVLET_HOST_DEVICE solver(Space space, A a, const right_hand_sides<S>& b, Requests asked)
      : a_{a, space}, b_(b), space_(space), asked_(asked) {}

  /// `x` may be `b`, but not `a`. For `singular` and `non_finite`, it may be left as anything.
  template <class X>
  PIVLET_HOST_DEVICE status run(X x) {
    if (!has_finite_rhs()) return status::non_finite;
    if (const status found = analyse(a_); found != status::ok) return found;
    if constexpr (reports) {
      if (asked_.condition) asked_.found->add_condition(best_condition(a_));
      measure_finished_columns(x);
    }

    const error_bounder<Space, A> bounder(a_, double{real_traits<real_for<S>>::unit_roundoff});
    const int bound_exponent = rhs_exponent(0, b_.count);
    bounder.reset();
    PIVLET_ROLLED
    for (int rhs = 0; rhs < b_.count; rhs += Space::rhs_count) {
      const int common = b_.count == 1 || is_inverse ? bound_exponent : rhs_exponent(rhs, rhs + 1);
      // A right-hand side and its solution are held in units of 2^this.
      const auto exponent = [&](int c) {
        return is_inverse && space_.is_given(c) ? space_.row_exponents()[c] - rhs_peak : common;
      };
      const auto balanced_b = [&](int i, int c) PIVLET_INLINE_LAMBDA {
        return balanced_rhs(i, rhs, c, exponent(c));
      };
      // Refine an inverse fully: independent errors in its columns would leave X A far from I.
      refiner<Space, A, S>(a_).run(balanced_b, asked_.refinement || is_identity());
      if constexpr (reports) report(rhs, common);
      bounder.include_panel([&](int c) { return exponent(c) - bound_exponent; });
      store_panel(x, rhs, exponent);
    }

    const int found = space_.largest(largest_stored_);
    if (found == overflowed || (found == zero && !is_no_exponent(bound_exponent)))
      return status::singular;
    bounder.find_first_order_error();
    return is_accurate(bounder, bound_exponent) ? status::ok : status::ill_conditioned;
  }

 private:
  PIVLET_HOST_DEVICE bool is_identity() const { return is_inverse || b_.is_identity(); }

  PIVLET_HOST_DEVICE bool has_finite_rhs() const {
    return is_identity() || all_finite(space_.team(), space_.given_order(), b_.count, b_);
  }

  /// The exponent of the unit in which right-hand sides [first, last) are held once balanced.
  PIVLET_HOST_DEVICE int rhs_exponent(int first, int last) const {
    int peak = no_exponent;
    for (const int i : space_.team().share(0, space_.given_order())) {
      if constexpr (is_inverse) {
        peak = most(peak, space_.row_exponents()[i]);
      } else {
        PIVLET_ROLLED
        for (int rhs = first; rhs < last; ++rhs)
          peak = most(peak, exponent_of(b_(i, rhs)) + space_.row_exponents()[i]);
      }
    }
    return space_.largest(peak) - rhs_peak;
  }

  /// Entry (i, c) of the panel at `rhs`. It is worked out at each use, to spare the memory.
  PIVLET_HOST_DEVICE PIVLET_INLINE W balanced_rhs(int i, [[maybe_unused]] int rhs,
                                                  [[maybe_unused]] int c,
                                                  [[maybe_unused]] int exponent) const {
    if (!space_.is_given(i)) return constant<W>(0);
    if constexpr (is_inverse) {
      return i == c ? times_power_of_two(1.0, rhs_peak) : 0;
    } else {
      return times_power_of_two(b_(i, rhs), space_.row_exponents()[i] - exponent);
    }
  }

  /// Includes the columns that a fast path stored, since errors are relative to the whole result.
  template <class X>
  PIVLET_HOST_DEVICE void measure_finished_columns(X x) {
    for (const int i : space_.share()) {
      PIVLET_ROLLED
      for (int rhs = -asked_.finished_rhs; rhs < 0; ++rhs) {
        const V stored = x.get(i, rhs);
        if (!is_zero(stored)) largest_stored_ = nonzero;
        peak_ = most(peak_, exponent_of(widen(stored)));
      }
    }
  }

  /// An entry of the solution, as the caller will read it.
  PIVLET_HOST_DEVICE V result_at(int i, int c, int exponent) const {
    const W value =
        times_power_of_two(space_.solution()(i, c), space_.column_exponents()[i] + exponent);
    return rounded_to<S>(opaque(convert<V>(value)));
  }

  template <class X, class Exponent>
  PIVLET_HOST_DEVICE void store_panel(X x, int rhs, Exponent exponent) {
    space_.for_each_in_panel([&](int i, int c) {
      if (!space_.is_given(i) || !space_.is_given(c)) return;
      const W balanced = space_.solution()(i, c);
      const int unbalancing = space_.column_exponents()[i] + exponent(c);
      const V rounded = result_at(i, c, exponent(c));
      x.set(i, rhs + c, rounded);
      largest_stored_ = most<int>(largest_stored_, !is_finite(rounded) ? overflowed
                                                   : is_zero(rounded)  ? zero
                                                                       : nonzero);
      const W error = opaque(times_power_of_two(widen(rounded), -unbalancing)) + -balanced;
      peak_ = most(peak_, exponent_of(balanced) + unbalancing);
      rounding_ = most(rounding_, exponent_of(magnitude(error)) + 1 + unbalancing);
    });
    space_.sync();
  }

  /// Whether the matrix is proven nonsingular, and the error small.
  PIVLET_HOST_DEVICE bool is_accurate(const error_bounder<Space, A>& bounder,
                                      int bound_exponent) const {
    const bool is_zero_result = is_no_exponent(bound_exponent);
    // All are in units of 2^peak, which is at most the result's largest entry.
    const int peak = space_.largest(peak_);
    const int unit = is_zero_result ? 0 : bound_exponent - peak;
    const double rounding = times_power_of_two(1.0, space_.largest(rounding_) - peak);
    const double sensitivity =
        largest_unbalanced([&](int i) { return space_.sensitivity()[i]; }, unit);
    constexpr double modest_multiple = 8;
    const double narrowing = is_narrow<S> ? 4 * double{storage_traits<S>::unit_roundoff} : 0;
    const double modest =
        modest_multiple * bounder.uncertainty() * larger(sensitivity, 1.0) + narrowing;
    return bounder.prove([&](int i, double bound) {
      if (is_zero_result || !space_.is_given(i)) return true;
      const double error =
          times_power_of_two(bound, space_.column_exponents()[i] + unit) + rounding;
      return is_finite(error) && error < acceptance::largest_error && error < modest;
    });
  }

  /// The largest entry of a vector of the balanced system, in the caller's scaling.
  template <class Balanced>
  PIVLET_HOST_DEVICE double largest_unbalanced(Balanced balanced, int exponent) const {
    std::int64_t largest = 0;
    for (const int i : space_.share()) {
      keep_largest(largest, magnitude_bits(times_power_of_two(
                                balanced(i), space_.column_exponents()[i] + exponent)));
    }
    return opaque(bit_cast<double>(space_.team().largest(largest)));
  }

  /// Reports on the column just refined. Call it before storing x, which may overwrite b.
  PIVLET_HOST_DEVICE void report(int rhs, int exponent) const {
    if (asked_.condition && !is_no_exponent(exponent)) {
      std::int64_t peak = no_exponent;
      for (const int i : space_.share()) {
        keep_largest(peak, exponent_of(space_.solution()(i)) + space_.column_exponents()[i]);
      }
      const int unit = -static_cast<int>(space_.team().largest(peak));
      const tableau<Space> inverse(space_);
      const double moved = largest_unbalanced(
          [&](int i) { return inverse.magnitudes_times(i, space_.weight().data); }, unit);
      asked_.found->add_condition(
          moved / largest_unbalanced([&](int i) { return magnitude(space_.solution()(i)); }, unit));
    }
    if (asked_.backward_error) {
      asked_.found->add_backward_error(find_backward_error(
          space_.team(), space_.order(), a_.original, [this, rhs](int i) { return b_(i, rhs); },
          [this, exponent](int j) { return result_at(j, 0, exponent); }));
    }
  }

  balanced_matrix<Space, A> a_;
  right_hand_sides<S> b_;
  Space space_;
  Requests asked_;

  // Of the entries that this member has stored.
  int peak_ = no_exponent;      // The largest exponent.
  int rounding_ = no_exponent;  // An exponent above any error of rounding to `S`.
  int largest_stored_ = zero;
};

/// Solves A X = B, out of line and by one code for all orders. `memory` holds `workspace_size`. `x`
/// has a `strided_matrix`'s `get` and `set`; each entry is set once, by the member that has its
/// row.
template <class Team, class A, class S, class X, class Requests>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE status solve(Team team, void* memory, int order, A a,
                                                   right_hand_sides<S> b, X x, Requests asked) {
  using space = workspace<Team, widened<computed_as<S>>>;
  return solver<space, A, S, Requests>(space(team, memory, order), a, b, asked).run(x);
}

/// What a call's options ask of the columns from `first` on. Unless `with_condition`, the caller
/// has estimated that already.
template <class Context>
PIVLET_HOST_DEVICE PIVLET_INLINE auto requests_in([[maybe_unused]] const Context& context,
                                                  [[maybe_unused]] int first,
                                                  [[maybe_unused]] bool with_condition) {
  if constexpr (Context::is_lean) {
    return no_requests{};
  } else {
    const auto& options = context.options();
    return requests{options.has(option::refine), with_condition && wants_condition(context),
                    options.has(option::backward_error), &context.found(), first};
  }
}

/// `solve` in a context, for the right-hand sides from `first` on, into the operand at `target`.
template <class Context, class A>
PIVLET_HOST_DEVICE PIVLET_INLINE status solve_in(const Context& context, A a,
                                                 right_hand_sides<typename Context::stored> b,
                                                 int target, int first) {
  if (first > 0) b = {b.values.from(0, first), b.count - first};
  return solve(context.members(), context.remaining_memory(), context.order(), a, b,
               context.operand(target).from(0, first), requests_in(context, first, true));
}

PIVLET_NAMESPACE_END
