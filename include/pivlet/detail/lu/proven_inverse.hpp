// The inverse up to order 32, in lanes or by a subwarp, with a proof from its residual.
//
// Below, A has its rows scaled, X is its computed inverse, R = I - A X and z = |X| 1. The error is
// A^-1 R, so the bound of triangular/acceptance.hpp holds with |R| 1 for the drift, and rests on
// nothing about the elimination. docs/internals/numerics.md has the argument.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/passes.hpp"
#include "pivlet/detail/context/products.hpp"
#include "pivlet/detail/context/rows.hpp"
#include "pivlet/detail/lu/factor.hpp"
#include "pivlet/detail/lu/inverse_measures.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"
#include "pivlet/detail/triangular/magnitudes.hpp"

PIVLET_NAMESPACE_BEGIN(detail::lu)

/// Columns of wildly different sizes let an underflow in the factors spoil an inverse's small
/// entries. This is the limit on ||z||.
template <class T>
inline constexpr double widest_inverse_range = sizeof(T) == 4 ? 0x1p48 : 0x1p480;

template <class Context>
class proven_inverse {
  using S = typename Context::stored;
  using V = typename Context::value;
  using R = typename Context::real;
  using T = scalar_of<R>;
  using mask = typename Context::mask;

  template <class First>
  struct two_sums {
    First first;
    R second;
  };

  /// The columns sum to 1 or more on average. With none under this, scaling them too would
  /// balance A. Below it, the rows' scales may be far from a balance, which zeros then hide.
  static constexpr double smallest_balanced_column = 1.0 / 128;

 public:
  /// Finds the inverse of the operand at `position`, and returns whether it is certified.
  PIVLET_HOST_DEVICE PIVLET_INLINE static mask find(Context context, int position,
                                                    array_view<V> x) {
    auto a = context.read_square(position);
    proven_inverse state(context, a.view(), x);
    const mask is_in_range = state.scale();
    if (!Context::is_unrolled && !any(context, is_in_range)) return is_in_range;
    state.solve();
    mask certified = state.judge(is_in_range);
    if constexpr (Context::can_measure) {
      if (PIVLET_UNLIKELY(asks_for(context, option::of_measures)))
        certified =
            inverse_measures<Context>(context, a.view(), x, state.units().view()).take(certified);
    }
    map_entries(context, x, x, state.scales_.view(),
                [](V entry, int /*i*/, R scale, int /*side*/)
                    PIVLET_INLINE_LAMBDA { return opaque(entry) * scale; });
    return either(certified, mask(context.order() == 0));
  }

 private:
  PIVLET_HOST_DEVICE PIVLET_INLINE proven_inverse(const Context& context, array_view<V> a,
                                                  array_view<V> x)
      : context_(context), a_(a), x_(x), scales_(context.template column<R>()) {}

  PIVLET_HOST_DEVICE PIVLET_INLINE mask scale() {
    running_largest<R> largest_sum;
    sum_magnitudes(context_, a_, [&](int i, R sum) PIVLET_INLINE_LAMBDA {
      scales_(i) = reciprocal_of_power(unit_of(sum));
      largest_sum.add(sum);
    });
    largest_scale_ = largest_entry(context_, scales_.view());
    scale_rows(context_, a_, scales_.view(), a_);
    return is_far_from_overflow(context_.largest_of(largest_sum.value()));
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE void solve() {
    auto pivots = pivots_in(context_);
    const auto through = [&](array_view<V> lu) PIVLET_INLINE_LAMBDA {
      copy_entries(context_, a_, lu);
      factor<true>(context_, lu, pivots.view());
      invert(context_, factored_matrix<V, R>{lu, pivots.view()}.both_triangles(), x_,
             pivots.view());
    };
    if constexpr (is_subwarp<Context>) {
      through(x_);
    } else {
      auto lu = context_.template square<V>();
      through(lu.view());
    }
  }

  /// Of X's columns for the caller, at most 1.
  PIVLET_HOST_DEVICE PIVLET_INLINE column_of<Context, R> units() const {
    auto found = context_.template column<R>();
    context_.for_each(0, context_.order(), [&](int j) PIVLET_INLINE_LAMBDA {
      found(j) = opaque(scales_(j) * reciprocal_of_power(largest_scale_));
    });
    return found;
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE mask judge(mask wanted) {
    const int n = context_.order();
    auto units = this->units();
    auto z = context_.template column<R>();
    auto peaks = context_.template column<R>();  // Each row's largest entry, in those units.
    auto terms = context_.template column<R>();
    fold_rows(
        context_, x_, units.view(),
        [](int /*i*/) PIVLET_INLINE_LAMBDA {
          return two_sums<R>{constant<R>(0), constant<R>(0)};
        },
        [](two_sums<R> row, V entry, R unit) PIVLET_INLINE_LAMBDA {
          return two_sums<R>{row.first + magnitude(entry),
                             larger(row.second, magnitude(entry) * unit)};
        },
        [&](int i, two_sums<R> row) PIVLET_INLINE_LAMBDA {
          z(i) = row.first;
          peaks(i) = row.second;
        });
    const R size = largest_entry(context_, z.view());  // It carries any NaN, which `larger` drops.
    const R peak = largest_entry(context_, peaks.view());
    multiply_magnitudes(context_, a_, z.view(), terms.view());
    const R terms_of_z = largest_entry(context_, terms.view());
    multiply_magnitudes(context_, a_, peaks.view(), terms.view());
    const R terms_of_peaks = largest_entry(context_, terms.view());
    multiply_magnitudes(context_, x_, terms.view(), peaks.view());
    const R sensitivity = largest_entry(context_, peaks.view());

    auto& residuals = terms;  // Each column's largest.
    fill(context_, residuals.view(), 0);
    fold_products(
        context_, a_, x_, [&](int i, int j) PIVLET_INLINE_LAMBDA { return identity(i, j); },
        [](V sum, V left, V right)
            PIVLET_INLINE_LAMBDA { return multiply_subtract(left, right, sum); },
        [&](int /*i*/, int j, V residual)
            PIVLET_INLINE_LAMBDA { residuals(j) = larger(residuals(j), magnitude(residual)); });
    const R along_row =
        sum_over_rows(context_, [&](int j) PIVLET_INLINE_LAMBDA { return residuals(j); });
    const R in_units = largest_over_rows(
        context_, [&](int j) PIVLET_INLINE_LAMBDA { return residuals(j) * units(j); });

    // Underflow, and fast math reading a subnormal entry of A as zero.
    const R lost =
        multiply_add(largest_scale_, R(static_cast<T>(n) * real_traits<T>::smallest_normal),
                     R(+real_traits<T>::smallest_safe));
    const R noise(acceptance::residual_noise<V>(n));
    const R drift = multiply_add(noise, terms_of_z, multiply_add(lost, size, along_row));
    const R error = size * multiply_add(noise, terms_of_peaks, multiply_add(lost, peak, in_units));
    wanted = both(both(wanted, acceptance::is_nonsingular(drift)),
                  acceptance::is_accurate(
                      error, drift, peak * constant<R>(acceptance::modulus_per_magnitude<V>)));
    wanted = both(both(wanted, fits(opaque(peak * largest_scale_))),
                  is_smaller(size, constant<R>(widest_inverse_range<T>)));

    // A residual that is small in norm is enough if A is nearly balanced, and if it moves the
    // caller's X no more than X's own sensitivity explains.
    const R limit(2 * acceptance::stable_backward_error<R>(n));
    mask is_balanced(true);
    running_largest<R> balanced_size;
    sum_magnitudes(context_, a_.transposed(), [&](int j, R sum) PIVLET_INLINE_LAMBDA {
      is_balanced = both(is_balanced, is_smaller(constant<R>(smallest_balanced_column), sum));
      balanced_size.add(sum * z(j));
    });
    mask is_stable =
        both(both(context_.all(is_balanced),
                  is_smaller(along_row, limit * context_.largest_of(balanced_size.value()))),
             is_smaller(size * in_units, limit * sensitivity));
    if (any(context_, both(wanted, !is_stable)))
      is_stable = either(is_stable, is_stable_in_any_scaling(limit));
    return both(wanted, is_stable);
  }

  /// Whether |R| <= `limit` |A| |X|, entry by entry.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask is_stable_in_any_scaling(R limit) const {
    mask is_stable(true);
    fold_products(
        context_, a_, x_,
        [&](int i, int j) PIVLET_INLINE_LAMBDA {
          return two_sums<V>{identity(i, j), constant<R>(0)};
        },
        [](two_sums<V> sums, V left, V right) PIVLET_INLINE_LAMBDA {
          return two_sums<V>{multiply_subtract(left, right, sums.first),
                             multiply_add(magnitude(left), magnitude(right), sums.second)};
        },
        [&](int /*i*/, int /*j*/, two_sums<V> sums) PIVLET_INLINE_LAMBDA {
          is_stable = both(is_stable, !is_smaller(limit * sums.second, magnitude(sums.first)));
        });
    return context_.all(is_stable);
  }

  /// Whether a result with that largest entry neither overflows nor loses digits to underflow.
  PIVLET_HOST_DEVICE PIVLET_INLINE static mask fits(R largest) {
    using traits = storage_traits<S>;
    return both(is_smaller(R(4 * traits::underflow_error / traits::unit_roundoff), largest),
                is_smaller(largest, R(traits::largest / 2)));
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE V identity(int i, int j) const {
    return constant<V>(i == row_of(context_, j) ? 1 : 0);
  }

  const Context& context_;
  array_view<V> a_;
  array_view<V> x_;
  column_of<Context, R> scales_;
  R largest_scale_ = constant<R>(0);
};

PIVLET_NAMESPACE_END
