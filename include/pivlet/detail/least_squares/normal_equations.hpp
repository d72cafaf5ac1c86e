// The careful solver for least squares, for a team: G = L D L^H, formed and factored in twice the
// precision. Squaring the condition number then costs nothing, and no copy of T is needed.
//
// With v_j the columns' lengths, each entry of G errs by at most e v_i v_j. With h_j^2 the diagonal
// of G^-1, and s = sum v_j h_j, the drift e s^2 proves the rank full. The errors are then at most
//
//     fit:     e h_j (t |b| + s sum v_k |x_k|)    in x_j, where t is s with undamped lengths;
//     spread:  e min(t, 1) (1 + s) sum v_k |y_k|  in length, where G y = c.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/exponent.hpp"
#include "pivlet/detail/least_squares/double_double.hpp"
#include "pivlet/detail/least_squares/panel.hpp"
#include "pivlet/detail/recovery/analyse.hpp"

PIVLET_NAMESPACE_BEGIN(detail::orthogonal)

template <class Context>
class normal_equations {
  using V = typename Context::value;
  using T = typename Context::real;
  using precise_real = std::conditional_t<std::is_same_v<T, float>, double, careful::double_double>;
  using W = with_part<V, precise_real>;
  using square = shape::matrix<dim::shorter, dim::shorter>;
  using short_column = shape::vector<dim::shorter>;

  struct column_facts {
    double length;       // v_j.
    double undamped;     // At least its length in T alone.
    double inverse_row;  // h_j.
    int exponent;        // Of the unit that normalises it.
  };

 public:
  status verdict = status::ok;  // Of every result so far.
  bool has_result = true;
  bool has_full_rank = false;

  PIVLET_HOST_DEVICE static constexpr scratch_size scratch(scratch_shapes shapes) {
    return shapes.array<W, square>() + shapes.array<W, short_column>() +
           shapes.array<column_facts, short_column>();
  }

  PIVLET_HOST_DEVICE normal_equations(Context& context, int position)
      : given_(context.template read<rectangle>(position)),
        gram_(context.template array<W, square>()),
        x_(context.template array<W, short_column>()),
        facts_(context.template array<column_facts, short_column>()),
        is_adjoint_(is_wide(context)),
        p_(extent_of<dim::shorter>(context)),
        length_(extent_of<dim::longer>(context)) {
    const T damping = context.damping().absolute;
    if (!careful::all_finite(context, context.rows(), context.order(), entries_of(given_)) ||
        !is_finite(damping)) {
      note(status::non_finite);
    } else if (bits_of(damping) < 0 && !is_zero(damping)) {
      note(status::invalid_argument);
    } else {
      form(context, widen(damping));
      note(factor(context) ? prove_rank(context) : status::singular);
    }
  }

  PIVLET_HOST_DEVICE T scale(int j) const {
    return static_cast<T>(times_power_of_two(1.0, -scale_exponent(j)));
  }

  template <bool KeepsResidual, class Source>
  PIVLET_HOST_DEVICE void fit(const Context& context, Source b, int width, panel<Context>& work) {
    if (!accepts(context, b, length_, width)) return;
    PIVLET_ROLLED
    for (int c = 0; c < width; ++c) {
      const int unit =
          largest_exponent(length_, [&](int i) { return exponent_of(widen(b.get(i, c))); });
      const auto rhs = [&](int i) { return scaled(b.get(i, c), unit); };
      context.for_each(0, p_, [&](int j) {
        x_(j) = sum(
            0, length_, [&](int i) { return conjugate(entry(i, j)); }, rhs);
      });
      substitute(context);

      double terms =
          undamped_spread_ * std::sqrt(rounded_real(sum(
                                 0, length_, [&](int i) { return conjugate(rhs(i)); }, rhs)));
      const int top = largest_exponent(p_, [&](int j) { return -facts_(j).exponent; });
      double largest = 0;
      double largest_row = 0;
      running_largest<T> result;
      PIVLET_ROLLED
      for (int j = 0; j < p_; ++j) {
        const V value = unscaled(x_(j), unit - facts_(j).exponent);
        if (context.is_leader()) work.shorts(c, j) = value;
        result.add(larger_part(value));
        terms += spread_ * facts_(j).length * magnitude(rounded(x_(j)));
        largest = larger_magnitude(
            largest, times_power_of_two(larger_part(rounded(x_(j))), -facts_(j).exponent - top));
        largest_row = larger_magnitude(
            largest_row, times_power_of_two(facts_(j).inverse_row, -facts_(j).exponent - top));
      }
      judge(fitted_, roundings() * largest_row * terms, largest, result.value());
      if constexpr (KeepsResidual)
        context.for_each(0, length_, [&](int i) {
          work.longs(c, i) = unscaled(rhs(i) + -combination(i), unit);
        });
      context.sync();
    }
  }

  template <bool KeepsMultipliers, class Source>
  PIVLET_HOST_DEVICE void spread(const Context& context, Source given, int width,
                                 panel<Context>& work) {
    if (!accepts(context, given, p_, width)) return;
    PIVLET_ROLLED
    for (int c = 0; c < width; ++c) {
      const int unit = largest_exponent(
          p_, [&](int j) { return exponent_of(widen(given.get(j, c))) - facts_(j).exponent; });
      context.for_each(0, p_,
                       [&](int j) { x_(j) = scaled(given.get(j, c), unit + facts_(j).exponent); });
      substitute(context);

      double terms = 0;
      PIVLET_ROLLED
      for (int j = 0; j < p_; ++j) {
        terms += facts_(j).length * magnitude(rounded(x_(j)));
        if (KeepsMultipliers && context.is_leader())
          work.shorts(c, j) = unscaled(x_(j), unit - facts_(j).exponent + scale_exponent(j));
      }
      running_largest<double> largest;
      running_largest<T> result;
      context.for_each(0, length_, [&](int i) {
        const W value = combination(i);
        largest.add(larger_part(rounded(value)));
        result.add(larger_part(work.longs(c, i) = unscaled(value, unit)));
      });
      const double size = context.largest_of(largest.value());
      judge(spread_out_, roundings() * least(undamped_spread_, 1.0) * (1 + spread_) * terms, size,
            context.largest_of(result.value()));
    }
  }

  /// After the last panel: underflow is judged over all the right-hand sides.
  PIVLET_HOST_DEVICE void finish() {
    judge_range(fitted_);
    judge_range(spread_out_);
  }

 private:
  struct results_so_far {
    T largest = 0;
    bool is_nonzero = false;  // Before rounding.
  };

  PIVLET_HOST_DEVICE void judge_range(results_so_far all) {
    if (!has_result || !all.is_nonzero) return;
    note(careful::judge_rounding<T>(all.largest));
    // Entries that fast math flushes must be small beside the largest.
    if (is_smaller(all.largest, 256 * real_traits<T>::smallest_normal) && !reads_subnormals<T>())
      note(status::ill_conditioned);
  }

  PIVLET_HOST_DEVICE void note(status found) {
    verdict = found == status::non_finite || verdict == status::non_finite ? status::non_finite
                                                                           : most(verdict, found);
    has_result = detail::has_result(verdict);
  }

  template <class Source>
  PIVLET_HOST_DEVICE bool accepts(const Context& context, Source rhs, int rows, int width) {
    if (!careful::all_finite(context, rows, width, entries_of(rhs))) note(status::non_finite);
    return has_result;
  }

  /// `error` is in the units of `largest`, which became `result` in the caller's.
  PIVLET_HOST_DEVICE void judge(results_so_far& all, double error, double largest, T result) {
    if (is_zero(error)) return;
    all = {larger_magnitude(all.largest, result), all.is_nonzero || !is_zero(largest)};
    if (!is_finite(result)) note(status::singular);
    if (!is_smaller(opaque(error), largest * largest_error)) note(status::ill_conditioned);
  }

  /// e, with room for the terms that underflow.
  PIVLET_HOST_DEVICE double roundings() const {
    constexpr double u = real_traits<double>::unit_roundoff;
    return (is_complex<V> ? 2 : 1) * (length_ + 3 * p_ + 8) *
           (std::is_same_v<T, float> ? u : 16 * u * u);
  }

  PIVLET_HOST_DEVICE int scale_exponent(int j) const {
    return most(least(facts_(j).exponent, real_traits<T>::exponent_bias - 1),
                1 - real_traits<T>::exponent_bias);
  }

  PIVLET_HOST_DEVICE static widened<V> rounded(W value) { return convert<widened<V>>(value); }
  PIVLET_HOST_DEVICE static double rounded_real(W value) { return real_part(rounded(value)); }
  PIVLET_HOST_DEVICE static W scaled(V value, int unit) {
    return convert<W>(times_power_of_two(widen(value), -unit));
  }
  PIVLET_HOST_DEVICE static V unscaled(W value, int unit) {
    return opaque(convert<V>(times_power_of_two(rounded(value), unit)));
  }

  PIVLET_HOST_DEVICE V raw(int i, int j) const {
    return is_adjoint_ ? conjugate(given_.get(j, i)) : given_.get(i, j);
  }
  PIVLET_HOST_DEVICE W entry(int i, int j) const { return scaled(raw(i, j), facts_(j).exponent); }

  template <class Left, class Right>
  PIVLET_HOST_DEVICE static W sum(int first, int last, Left left, Right right) {
    W total = constant<W>(0);
    PIVLET_ROLLED
    for (int k = first; k < last; ++k) total = add_product(left(k), right(k), total);
    return total;
  }

  /// Entry i of T x.
  PIVLET_HOST_DEVICE W combination(int i) const {
    return sum(
        0, p_, [&](int j) { return entry(i, j); }, [&](int j) { return x_(j); });
  }

  PIVLET_HOST_DEVICE void form(const Context& context, double damping) {
    const int of_damping = is_zero(damping) ? no_exponent : exponent_of(damping) / 2;
    context.for_each(0, p_, [&](int j) {
      int own = no_exponent;
      PIVLET_ROLLED
      for (int i = 0; i < length_; ++i) own = most(own, exponent_of(widen(raw(i, j))));
      facts_(j).exponent = is_no_exponent(most(own, of_damping)) ? 0 : most(own, of_damping);
      // The floor covers the products that underflow.
      facts_(j).undamped = is_no_exponent(own)
                               ? 0
                               : times_power_of_two(3 * std::sqrt(1.0 * length_),
                                                    most(own - facts_(j).exponent, -800));
    });
    context.sync();
    context.for_each_entry(p_, p_, [&](int j, int k) {
      if (k > j) return;
      gram_(j, k) = sum(
          0, length_, [&](int i) { return conjugate(entry(i, j)); },
          [&](int i) { return entry(i, k); });
      if (k < j) return;
      gram_(j, j) = gram_(j, j) + constant<W>(times_power_of_two(damping, -2 * facts_(j).exponent));
      facts_(j).length = std::sqrt(rounded_real(gram_(j, j)));
    });
    context.sync();
  }

  /// Leaves L D below the diagonal, and D^-1 on it. Returns whether every pivot is above the noise.
  PIVLET_HOST_DEVICE bool factor(const Context& context) {
    PIVLET_ROLLED
    for (int k = 0; k < p_; ++k) {
      const precise_real pivot = real_part(gram_(k, k));
      if (!(static_cast<double>(pivot) > roundings() * facts_(k).length * facts_(k).length))
        return false;
      const precise_real over_pivot = reciprocal(pivot);
      context.sync();
      if (context.is_leader()) gram_(k, k) = from_real<W>(over_pivot);
      context.for_each(k + 1, p_, [&](int i) {
        const W multiplier = gram_(i, k) * over_pivot;
        PIVLET_ROLLED
        for (int j = k + 1; j <= i; ++j)
          gram_(i, j) = multiply_subtract(multiplier, conjugate(gram_(j, k)), gram_(i, j));
      });
      context.sync();
    }
    return true;
  }

  PIVLET_HOST_DEVICE precise_real over_pivot(int k) const { return real_part(gram_(k, k)); }

  /// Columns that are independent only through the input's own rounding do not count.
  PIVLET_HOST_DEVICE status prove_rank(const Context& context) {
    context.for_each(0, p_, [&](int j) {
      // Row j, above the diagonal, takes column j of (L D)^-1.
      double square_sum = static_cast<double>(over_pivot(j));
      PIVLET_ROLLED
      for (int i = j + 1; i < p_; ++i) {
        const W total = sum(
            j, i, [&](int k) { return gram_(i, k); }, [&](int k) { return gram_(j, k); });
        gram_(j, i) = -total * over_pivot(i);
        square_sum += add_squared_modulus(rounded(total), 0.0) * static_cast<double>(over_pivot(i));
      }
      facts_(j).inverse_row = std::sqrt(square_sum);
    });
    context.sync();
    PIVLET_ROLLED
    for (int j = 0; j < p_; ++j) {
      spread_ += facts_(j).length * facts_(j).inverse_row;
      undamped_spread_ += least(facts_(j).length, facts_(j).undamped) * facts_(j).inverse_row;
    }
    has_full_rank = is_smaller(opaque(roundings() * spread_ * spread_), double{largest_drift}) &&
                    is_smaller(opaque(spread_ * real_traits<T>::unit_roundoff), 0.25);
    return has_full_rank ? status::ok : status::ill_conditioned;
  }

  /// Starts and ends with a `sync`.
  PIVLET_HOST_DEVICE void substitute(const Context& context) {
    context.sync();
    if (context.is_leader()) {
      const auto known = [&](int k) { return x_(k); };
      PIVLET_ROLLED
      for (int i = 0; i < p_; ++i)
        x_(i) = (x_(i) + -sum(
                             0, i, [&](int k) { return gram_(i, k); }, known)) *
                over_pivot(i);
      PIVLET_ROLLED
      for (int i = p_ - 1; i >= 0; --i)
        x_(i) = x_(i) + -sum(
                            i + 1, p_, [&](int k) { return conjugate(gram_(k, i)); }, known) *
                            over_pivot(i);
    }
    context.sync();
  }

  strided_matrix<const V> given_;
  array_view<W> gram_;
  array_view<W> x_;
  array_view<column_facts> facts_;
  bool is_adjoint_;
  int p_;
  int length_;
  results_so_far fitted_;
  results_so_far spread_out_;
  double undamped_spread_ = 0;  // t.
  double spread_ = 0;           // s.
};

PIVLET_NAMESPACE_END
