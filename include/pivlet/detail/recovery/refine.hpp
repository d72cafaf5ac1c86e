// Iterative refinement (Higham, chapter 12) of a panel of solutions, in the balanced system.
#pragma once

#include "pivlet/detail/base/accumulator.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/exponent.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/recovery/balanced_matrix.hpp"
#include "pivlet/detail/recovery/tableau.hpp"
#include "pivlet/detail/recovery/workspace.hpp"
#include "pivlet/detail/triangular/residual.hpp"

PIVLET_NAMESPACE_BEGIN(detail::careful)

/// The right-hand sides: a matrix or, with no data, the identity.
template <class S>
struct right_hand_sides {
  strided_matrix<const S> values;
  int count;

  PIVLET_HOST_DEVICE static right_hand_sides identity(int order) {
    return {{nullptr, 0, 0}, order};
  }

  PIVLET_HOST_DEVICE bool is_identity() const { return values.data == nullptr; }

  PIVLET_HOST_DEVICE widened<computed_as<S>> operator()(int row, int rhs) const {
    if (is_identity()) return constant<widened<computed_as<S>>>(row == rhs ? 1 : 0);
    return widen(values.get(row, rhs));
  }
};

template <class Space, class A, class S>
class refiner {
  using W = typename Space::value;

 public:
  PIVLET_HOST_DEVICE explicit refiner(const balanced_matrix<Space, A>& a)
      : a_(a), inverse_(a.space) {}

  /// Sets the workspace's solution for the balanced `b(i, c)`, and leaves b - A x and |A| |x| in
  /// its residual and weight, in `slot` order. It stops once the residual is down to rounding error
  /// or, if `to_the_end`, once the correction is.
  template <class B>
  PIVLET_HOST_DEVICE void run(const B& b, bool to_the_end) const {
    // Each round gains -log10 of (condition times roundoff) digits: one or more, if `ok`.
    const int most_rounds = to_the_end ? 20 : 10;
    constexpr int least_gain = 2 << leading_mantissa_bits;  // A factor of 4.
    const Space& space = a_.space;
    space.for_each_in_panel([&](int i, int c) {
      space.solution()(i, c) = constant<W>(0);
      space.residual()(inverse_.slot(i), c) = b(i, c);
    });
    space.sync();
    int first_size = 0;
    int last_size = 0;
    PIVLET_ROLLED
    for (int round = 0; round < most_rounds; ++round) {
      const int size = find_correction();
      if (round == 0) first_size = size;
      // If it diverges, the answer so far is the best. Only its weights need to be found again.
      const bool diverges = round > 0 && size >= first_size;
      const bool has_moved = !diverges && apply_correction();
      const bool is_unstable = find_residual(b);
      const bool is_finished = !space.anywhere(to_the_end ? has_moved : is_unstable) || diverges;
      const bool has_stalled =
          round > 0 && size >= least(last_size, first_size - round * least_gain);
      if (is_finished || has_stalled) break;
      last_size = size;
    }
  }

 private:
  /// Returns the leading bits of the correction's largest magnitude.
  PIVLET_HOST_DEVICE int find_correction() const {
    const Space& space = a_.space;
    int size = 0;
    space.for_each_in_panel([&](int i, int c) {
      const W correction = inverse_.template times<Space::rhs_count>(i, &space.residual()(0, c));
      space.correction()(i, c) = correction;
      size = most(size, leading_bits(larger_part(correction)));
    });
    return space.largest(size);
  }

  /// Returns whether any of this member's entries moved by more than rounding.
  PIVLET_HOST_DEVICE bool apply_correction() const {
    constexpr double tolerance = 2 * double{real_traits<real_for<S>>::unit_roundoff};
    const Space& space = a_.space;
    bool has_moved = false;
    space.for_each_in_panel([&](int i, int c) {
      const W correction = space.correction()(i, c);
      const W sum = space.solution()(i, c) + correction;
      space.solution()(i, c) = sum;
      has_moved = either(has_moved, magnitude(correction) > tolerance * magnitude(sum));
    });
    space.sync();
    return has_moved;
  }

  /// Returns whether any of this member's residuals is more than rounding.
  template <class B>
  PIVLET_HOST_DEVICE bool find_residual(const B& b) const {
    constexpr double tolerance = 2 * real_traits<double>::unit_roundoff +
                                 double{real_traits<real_for<S>>::unit_roundoff} / 1024;
    const Space& space = a_.space;
    bool is_large = false;
    space.for_each_in_panel([&](int i, int c) {
      const auto [residual, weight] = residual_at(i, c, b(i, c));
      const int slot = inverse_.slot(i);
      space.residual()(slot, c) = residual;
      space.weight()(slot, c) = weight;
      is_large = either(is_large, magnitude(residual) > tolerance * weight);
    });
    return is_large;
  }

  struct weighed {
    W residual;
    double weight;
  };

  PIVLET_HOST_DEVICE PIVLET_INLINE weighed residual_at(int i, int c, W b) const {
    const Space& space = a_.space;
    const array_view<W> x = space.solution();
    residual_sum<S> sum(b);
    if constexpr (Space::works_in_panels) {
      W row[largest_order];
      a_.read_row(i, 0, space.order(), row);
      const double weight = long_dot<true>(row, x.data, space.order());
      if constexpr (std::is_same_v<residual_sum<S>, plain_sum<W>>) {
        return {sum.value() + -long_dot<false>(row, x.data, space.order()), weight};
      } else {
        for (int j = 0; j < space.order(); ++j) sum.subtract(row[j], x(j));
        return {sum.value(), weight};
      }
    } else {
      double weight = 0;
      space.repeat([&](int j) PIVLET_INLINE_LAMBDA {
        const W entry = a_(i, j);
        sum.subtract(entry, x(j, c));
        weight = multiply_add(magnitude(entry), magnitude(x(j, c)), weight);
      });
      return {sum.value(), weight};
    }
  }

  balanced_matrix<Space, A> a_;
  tableau<Space> inverse_;
};

PIVLET_NAMESPACE_END
