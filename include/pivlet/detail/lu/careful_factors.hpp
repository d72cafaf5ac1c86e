// The careful LU factorisation: in double, of the balanced matrix, with pivots that suit any units.
//
// The inverse of the Schur complement S at step k is part of A^-1. So each candidate s_ik has a
// known share of the determinant, s_ik (A^-1)_ki, which no scaling changes; control theory calls it
// the relative gain (Bristol, 1966). The shares sum to 1. A pivot with none would mix into unknown
// k equations that it does not depend on (see lu/growth.hpp), so only rows with a fair share
// compete. That rule is our own; see docs/internals/numerics.md.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/call/shapes.hpp"
#include "pivlet/detail/context/scratch.hpp"
#include "pivlet/detail/lu/factor.hpp"
#include "pivlet/detail/lu/growth.hpp"
#include "pivlet/detail/recovery/balanced_matrix.hpp"
#include "pivlet/detail/recovery/factor_error.hpp"
#include "pivlet/detail/recovery/tableau.hpp"
#include "pivlet/detail/recovery/workspace.hpp"
#include "pivlet/status.hpp"

PIVLET_NAMESPACE_BEGIN(detail::careful)

template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size kept_factors_scratch(scratch_shapes shapes) {
  return workspace_size<V>(shapes.order) +
         scratch_size{0, bytes_for<std::int16_t>(shapes.order * shapes.order)};
}

/// Factors the matrix at position 0 of a `team_context`, once `analyse` has inverted it.
template <class Context>
class kept_factors {
  using S = typename Context::stored;
  using V = typename Context::value;
  using W = widened<V>;
  using space = workspace<typename Context::team, W>;

  /// A share is fair if it is within this many binary digits of the largest.
  static constexpr int fair_share = 3;
  static constexpr int any_share = -2 * no_exponent;

 public:
  PIVLET_HOST_DEVICE explicit kept_factors(const Context& context)
      : context_(context),
        n_(context.order()),
        space_(context.members(), context.remaining_memory(), n_),
        a_{context.read_square(0), space_},
        inverse_exponents_{
            reinterpret_cast<std::int16_t*>(static_cast<char*>(context.remaining_memory()) +
                                            workspace_size<V>(n_).wide),
            n_, 1} {}

  /// Stores factors and pivots. Returns `ok` if no entry grew, and underflow cost nothing of note.
  PIVLET_HOST_DEVICE status store(int factors_position, int pivots_position) const {
    const tableau<space> inverse(space_);
    context_.for_each_entry(n_, n_, [&](int k, int i) {
      const int exponent = exponent_of(inverse.row_of_inverse(k)[inverse.slot(i)]);
      inverse_exponents_(k, i) = static_cast<std::int16_t>(most(exponent, -(1 << 14)));
    });
    bool is_modest = false;
    PIVLET_ROLLED
    for (int tries = 0; tries < 2 && !is_modest; ++tries)
      is_modest = factor(tries == 0 ? fair_share : any_share);

    const bool is_faithful = !may_underflow() || survives_underflow();
    bool is_representable = true;
    context_.template write<shape::square>(factors_position, true, [&](int i, int j) {
      const V rounded = stored(i, j);
      is_representable = is_representable && is_finite(rounded) && (i != j || !is_zero(rounded));
      return rounded;
    });
    context_.template write<shape::pivots>(pivots_position, true,
                                           [&](int k, int /*j*/) { return pivots()[k] + 1.0; });
    if (!context_.all(is_representable)) return status::singular;
    return is_modest && is_faithful ? status::ok : status::ill_conditioned;
  }

 private:
  // These reuse memory that the balancing no longer needs.
  PIVLET_HOST_DEVICE int* origins() const { return space_.distance(); }  // Each row's index in A.
  PIVLET_HOST_DEVICE int* pivots() const { return space_.visited(); }

  PIVLET_HOST_DEVICE int row_exponent(int i) const { return space_.row_exponents()[origins()[i]]; }

  /// Factors into the tableau. Returns whether U stayed small beside the balanced entries, near 1.
  PIVLET_HOST_DEVICE bool factor(int digits) const {
    const array_view<W> lu = space_.tableau();
    context_.sync();
    a_.fill_tableau();
    for (const int i : space_.share()) origins()[i] = i;
    bool is_modest = true;
    PIVLET_ROLLED
    for (int k = 0; k < n_; ++k) {
      context_.sync();
      const int row = find_pivot(k, digits);
      exchange_rows(context_, lu, n_, k, row, 0);
      if (context_.is_leader()) {
        pivots()[k] = row;
        exchange(origins()[k], origins()[row]);
      }
      context_.sync();
      const divisor<W> pivot = pivot_divisor(lu(k, k));
      context_.for_each(k, n_, [&](int i) {
        if (i > k) lu(i, k) = pivot.divide(lu(i, k));
        is_modest = is_modest && is_smaller(magnitude(lu(k, i)), 2.0 * lu::modest_growth(n_));
      });
      context_.sync();
      if (const int rest = n_ - k - 1; rest > 0) {
        context_.apply(product_update<array_view<W>, W>{lu.from(k + 1, k), lu.from(k, k + 1),
                                                        lu.from(k + 1, k + 1), rest, rest, 1});
      }
    }
    return context_.all(is_modest);
  }

  /// The first of the largest entries whose share is within `digits` of the largest share.
  PIVLET_HOST_DEVICE int find_pivot(int k, int digits) const {
    const array_view<W> lu = space_.tableau();
    const auto share = [&](int i) {
      return exponent_of(lu(i, k)) + inverse_exponents_(k, origins()[i]);
    };
    int best = 2 * no_exponent;
    context_.for_each(k, n_, [&](int i) { best = most(best, share(i)); });
    const int lowest = space_.largest(best) - digits;
    int key = -1;
    context_.for_each(k, n_, [&](int i) {
      if (share(i) >= lowest) key = most(key, (leading_bits(magnitude(lu(i, k))) | index_mask) - i);
    });
    return ~space_.largest(key) & index_mask;
  }

  PIVLET_HOST_DEVICE int unbalancing(int i, int j) const {
    return (j < i ? row_exponent(j) : -space_.column_exponents()[j]) - row_exponent(i);
  }
  /// Entry (i, j) of the factors, unbalanced and rounded, as the caller will read it.
  PIVLET_HOST_DEVICE V stored(int i, int j) const {
    return rounded_to<S>(
        opaque(convert<V>(times_power_of_two(space_.tableau()(i, j), unbalancing(i, j)))));
  }
  PIVLET_HOST_DEVICE W rebalanced(int i, int j, int exponent) const {
    return opaque(times_power_of_two(widen(stored(i, j)), exponent - unbalancing(i, j)));
  }

  /// Whether storing an entry costs it more than a rounding, or the units span so much that an
  /// underflow in the balanced elimination could matter.
  PIVLET_HOST_DEVICE bool may_underflow() const {
    constexpr int widest_span = 800;
    const auto is_wide = [](const int* exponents, int i, int j) {
      return exponents[i] - exponents[j] > widest_span;
    };
    bool is_safe = true;
    context_.for_each_entry(n_, n_, [&](int i, int j) {
      const W exact = space_.tableau()(i, j);
      const double loss = magnitude(rebalanced(i, j, 0) + -exact);
      is_safe = is_safe && loss <= double{storage_traits<S>::unit_roundoff} * magnitude(exact) &&
                !is_wide(space_.row_exponents(), i, j) && !is_wide(space_.column_exponents(), i, j);
    });
    return !context_.all(is_safe);
  }

  /// An error in entry (i, j) reaches a solution through column i of A^-1, and a transposed solve's
  /// through row j. All of them may cost a solve 8n roundings, or one of a 16-bit type.
  PIVLET_HOST_DEVICE bool survives_underflow() const {
    int* const of_column = space_.row_of_column();
    int* const of_row = space_.column_of_row();
    const int* const columns = space_.column_exponents();
    for (const int i : space_.share()) {
      of_column[i] = of_row[i] = no_exponent;
      PIVLET_ROLLED
      for (int m = 0; m < n_; ++m) {
        of_column[i] = most(of_column[i], inverse_exponents_(m, origins()[i]) + columns[m]);
        of_row[i] = most(of_row[i], inverse_exponents_(i, m) + space_.row_exponents()[m]);
      }
    }
    context_.sync();
    const double each =
        double{storage_traits<S>::unit_roundoff} / n_ * (is_narrow<S> ? 0.25 / n_ : 2);
    return careful::survives_underflow<S>(
        context_.members(), n_,
        [&](int i, int j) {
          return times_power_of_two(widen(a_.original.get(origins()[i], j)),
                                    row_exponent(i) + columns[j] + 2 * factor_peak);
        },
        [&](int i, int k) {
          return i == k ? constant<W>(times_power_of_two(1.0, factor_peak))
                        : rebalanced(i, k, factor_peak);
        },
        [&](int k, int j) { return rebalanced(k, j, factor_peak); },
        [&](int i, int j) {
          const int magnification = most(of_column[i] - columns[j], of_row[j] - row_exponent(i));
          return times_power_of_two(each, least(2 * factor_peak - magnification, 1000));
        });
  }

  const Context& context_;
  int n_;
  space space_;
  balanced_matrix<space, strided_matrix<const S>> a_;
  array_view<std::int16_t> inverse_exponents_;  // Of the balanced matrix's inverse.
};

PIVLET_NAMESPACE_END
