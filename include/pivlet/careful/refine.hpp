// Iterative refinement of one column of the solution, in the balanced system.
#pragma once

#include <cstdint>
#include <type_traits>

#include "pivlet/careful/balance.hpp"
#include "pivlet/careful/tableau.hpp"
#include "pivlet/careful/workspace.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/strided_matrix.hpp"
#include "pivlet/thread/accumulator.hpp"
#include "pivlet/thread/exponent.hpp"

namespace pivlet::detail::careful {

/// The right-hand sides: a matrix or, with no data, the identity.
template <class S>
struct right_sides {
  strided_matrix<const S> values;
  int count;

  PIVLET_HOST_DEVICE static right_sides identity(int order) { return {{nullptr, 0, 0}, order}; }

  PIVLET_HOST_DEVICE bool is_identity() const { return values.data == nullptr; }

  PIVLET_HOST_DEVICE widened<computed_as<S>> operator()(int row, int side) const {
    if (is_identity()) return constant<widened<computed_as<S>>>(row == side ? 1 : 0);
    return widen(values.get(row, side));
  }
};

template <class Space, class A, class S>
class refiner {
  using W = typename Space::value;
  using precise =
      std::conditional_t<std::is_same_v<real_for<S>, double>, compensated_sum<W>, plain_sum<W>>;

 public:
  /// The right-hand side and its solution are held in units of 2^exponent.
  PIVLET_HOST_DEVICE refiner(const balanced_matrix<Space, A>& a, const right_sides<S>& b, int side,
                             int exponent)
      : a_(a), b_(b), inverse_(a.space), side_(side), exponent_(exponent) {}

  /// Sets the workspace's solution, and leaves b - A x and |A| |x| in its residual and weight, in
  /// the tableau's slots. It stops once the residual is down to rounding or, if `to_the_end`, the
  /// error.
  PIVLET_HOST_DEVICE void run(bool to_the_end) const {
    // Each round gains -log10 of (condition times roundoff) digits: one or more, if `ok`.
    const int most_rounds = to_the_end ? 20 : 10;
    const Space& space = a_.space;
    for (const int i : space.share()) {
      space.solution()[i] = constant<W>(0);
      space.residual()[inverse_.slot(i)] = balanced_side(i);
    }
    space.sync();
    std::int64_t first_size = 0;
    std::int64_t last_size = 0;
    PIVLET_ROLLED
    for (int round = 0; round < most_rounds; ++round) {
      const std::int64_t size = find_correction();
      if (round == 0) first_size = size;
      if (round > 0 && size >= first_size) break;  // Diverging: the first answer is the best.
      for (const int i : space.share())
        space.solution()[i] = space.solution()[i] + space.correction()[i];
      space.sync();
      const bool is_stable = find_residual();
      const bool has_stalled = round > 0 && size >= last_size;
      if (has_stalled || (to_the_end ? has_converged() : is_stable)) break;
      last_size = size;
    }
  }

 private:
  PIVLET_HOST_DEVICE W balanced_side(int i) const {
    return times_power_of_two(b_(i, side_), a_.space.row_exponents()[i] - exponent_);
  }

  /// Returns whether every row's residual is down to rounding.
  PIVLET_HOST_DEVICE bool find_residual() const {
    constexpr double tolerance = 2 * real_traits<double>::unit_roundoff +
                                 double{real_traits<real_for<S>>::unit_roundoff} / 1024;
    const Space& space = a_.space;
    bool is_large = false;
    for (const int i : space.share()) {
      precise sum(balanced_side(i));
      double weight = 0;
      PIVLET_ROLLED
      for (int j = 0; j < space.order(); ++j) {
        const W entry = a_(i, j);
        sum.subtract(entry, space.solution()[j]);
        weight = multiply_add(magnitude(entry), magnitude(space.solution()[j]), weight);
      }
      space.residual()[inverse_.slot(i)] = sum.value();
      space.weight()[inverse_.slot(i)] = weight;
      is_large = is_large || magnitude(sum.value()) > tolerance * weight;
    }
    return !space.anywhere(is_large);
  }

  PIVLET_HOST_DEVICE bool has_converged() const {
    constexpr double tolerance = 2 * double{real_traits<real_for<S>>::unit_roundoff};
    const Space& space = a_.space;
    bool moved = false;
    for (const int i : space.share()) {
      moved =
          moved || magnitude(space.correction()[i]) > tolerance * magnitude(space.solution()[i]);
    }
    return !space.anywhere(moved);
  }

  /// Returns the bits of the correction's largest magnitude.
  PIVLET_HOST_DEVICE std::int64_t find_correction() const {
    const Space& space = a_.space;
    std::int64_t size = 0;
    for (const int i : space.share()) {
      space.correction()[i] = inverse_.times(i, space.residual());
      keep_largest(size, magnitude_bits(larger_part(space.correction()[i])));
    }
    return space.team().largest(size);
  }

  balanced_matrix<Space, A> a_;
  right_sides<S> b_;
  tableau<Space> inverse_;
  int side_;
  int exponent_;
};

}  // namespace pivlet::detail::careful
