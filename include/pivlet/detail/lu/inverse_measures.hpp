// What the measuring options ask of a proven inverse X, in lanes or by a subwarp. A has its rows
// scaled, which changes none of the reports.
#pragma once

#include "pivlet/detail/base/accumulator.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/products.hpp"
#include "pivlet/detail/context/rows.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"
#include "pivlet/detail/triangular/backward_error.hpp"
#include "pivlet/detail/triangular/condition.hpp"

PIVLET_NAMESPACE_BEGIN(detail::lu)

template <class Context>
class inverse_measures {
  using V = typename Context::value;
  using R = typename Context::real;
  using mask = typename Context::mask;

 public:
  /// The caller's inverse is X with its columns times `units`.
  PIVLET_HOST_DEVICE PIVLET_INLINE inverse_measures(const Context& context, array_view<V> a,
                                                    array_view<V> x, array_view<R> units)
      : context_(context), a_(a), x_(x), units_(units), sizes_(context.template column<R>()) {}

  /// Returns which of the `certified` results still stand.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask take(mask certified) {
    return compiled_once<Context>([&]() PIVLET_INLINE_LAMBDA {
      measure_columns();
      mask stands = certified;
      if (asks_for(context_, option::refine)) {
        stands = refine(certified);
        measure_columns();
      }
      if (wants_condition(context_)) report_condition();
      if (asks_for(context_, option::backward_error)) report_backward_error();
      return stands;
    });
  }

 private:
  /// Sets `largest(i)` to the largest of |m_ij| `weight(j)`.
  template <class Weight>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void find_largest(const Context& context, array_view<V> m,
                                                            Weight weight, array_view<R> largest) {
    fold_rows(
        context, m, weight, [](int /*i*/) PIVLET_INLINE_LAMBDA { return constant<R>(0); },
        [](R peak, V entry, R factor)
            PIVLET_INLINE_LAMBDA { return larger(peak, magnitude(entry) * factor); },
        [&](int i, R peak) PIVLET_INLINE_LAMBDA { largest(i) = peak; });
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void measure_columns() {
    find_largest(
        context_, x_.transposed(), [](int /*i*/) PIVLET_INLINE_LAMBDA { return constant<R>(1); },
        sizes_.view());
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE V identity(int i, int j) const {
    return constant<V>(i == row_of(context_, j) ? 1 : 0);
  }

  /// Newton's iteration X + X (I - A X), whose residual is precise (Higham, section 14.5).
  PIVLET_HOST_DEVICE PIVLET_INLINE mask refine(mask pending) {
    Context context = context_;
    auto residual = context.template square<V>();
    auto next = square_for_inverse(context, residual);
    const R peak = largest_over_rows(
        context, [&](int j) PIVLET_INLINE_LAMBDA { return sizes_(j) * units_(j); });
    mask is_refined(false);
    constexpr int most_rounds = 6;  // Each squares an error that starts under 10%.
    PIVLET_ROLLED
    for (int round = 0; round < most_rounds && any(context, pending); ++round) {
      clear(context, residual.view());
      fold_products(
          context, a_, x_,
          [&](int i, int j) PIVLET_INLINE_LAMBDA { return precise_sum<V>(identity(i, j)); },
          [](precise_sum<V> sum, V left, V right) PIVLET_INLINE_LAMBDA {
            sum.subtract(left, right);
            return sum;
          },
          [&](int i, int j, precise_sum<V> sum)
              PIVLET_INLINE_LAMBDA { residual(i, row_of(context, j)) = -sum.value(); });
      context.sync();
      running_largest<R> change;
      fold_products(
          context, x_, residual.view(),
          [](int /*i*/, int /*j*/) PIVLET_INLINE_LAMBDA { return constant<V>(0); },
          [](V sum, V left, V right)
              PIVLET_INLINE_LAMBDA { return multiply_subtract(left, right, sum); },
          [&](int i, int j, V sum) PIVLET_INLINE_LAMBDA {
            const V entry = x_(i, row_of(context, j));
            next(i, row_of(context, j)) = select(pending, entry + opaque(sum), entry);
            change.add(magnitude(sum) * units_(j));
          });
      copy_entries(context, next.view(), x_);
      is_refined =
          either(is_refined, both(pending, is_smaller(context.largest_of(change.value()),
                                                      peak * R(acceptance::refined_error<R>))));
      pending = both(pending, !is_refined);
    }
    return is_refined;
  }

  /// The columns' sensitivities are bounded together, by that of their entries' largest shares.
  PIVLET_HOST_DEVICE PIVLET_INLINE void report_condition() {
    const auto weigh = [&](array_view<R> v, array_view<R> weights)
                           PIVLET_INLINE_LAMBDA { multiply_magnitudes(context_, a_, v, weights); };
    auto shares = context_.template column<R>();
    auto weights = context_.template column<R>();
    find_largest(
        context_, x_, [&](int j) PIVLET_INLINE_LAMBDA { return reciprocal_of_normal(sizes_(j)); },
        shares.view());
    weigh(shares.view(), weights.view());
    context_.found().add_condition(amplified(context_, x_, weights.view()));
    context_.found().add_condition(best_condition(context_, x_, weigh));
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void report_backward_error() {
    using row = backward_error_row<V>;
    running_largest<R> worst;
    fold_products(
        context_, a_, x_,
        [&](int i, int j) PIVLET_INLINE_LAMBDA { return row::of(identity(i, j)); },
        [](row terms, V left, V right) PIVLET_INLINE_LAMBDA { return terms.with(left, right); },
        [&](int /*i*/, int j, row terms)
            PIVLET_INLINE_LAMBDA { worst.add(terms.error(sizes_(j))); });
    context_.found().add_backward_error(context_.largest_of(worst.value()));
  }

  const Context& context_;
  array_view<V> a_;
  array_view<V> x_;
  array_view<R> units_;
  column_of<Context, R> sizes_;  // Each column's largest entry.
};

PIVLET_NAMESPACE_END
