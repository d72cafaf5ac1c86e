// LU with partial pivoting (Higham, chapter 9) of one system by a subwarp, in registers.
//
// Each lane holds a few whole rows, and rows never move. Each step's pivot row is written to shared
// memory, where the other lanes and the back substitution read it. That row is then "closed".
//
// The check needs the z >= |U^-1| |L^-1| 1 of triangular/acceptance.hpp. Up to order 8 it comes
// from substitution with magnitudes. Above that, it is |U^-1| 1 times a bound on the norm of L^-1:
//
// - A closed row goes on being updated, because that is free. If it skips its own step, this is
//   Gauss-Jordan elimination: its later multipliers are its row of U^-1, times minus its pivot.
// - The bound comes from substitution or, where that is too loose, from the inverse of L.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/arithmetic.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/ptx.hpp"
#include "pivlet/detail/base/scalar.hpp"
#include "pivlet/detail/gpu/pivot_rows.hpp"
#include "pivlet/detail/gpu/subwarp.hpp"
#include "pivlet/detail/lu/pivot_keys.hpp"
#include "pivlet/detail/lu/subwarp_lower_inverse.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"
#include "pivlet/detail/triangular/certificate.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// A system smaller than `Kernel::capacity` sits in the last columns, after zeros, and its U and x
/// in the last rows. Padding comes first, so the longest elimination steps are skipped.
template <class T, class Kernel, bool Checked>
class solver {
  static constexpr int capacity = Kernel::capacity;
  static constexpr int lane_rows = Kernel::rows_per_lane;
  static constexpr int wide = widest_piece<T>;
  static_assert(capacity % wide == 0 && capacity <= 32);

  using members = members_of<Kernel>;
  using keys = pivot_keys<32>;

  static constexpr bool inverts = Checked && capacity > 8;
  /// The norm of L^-1 is at least 1, so inverting L could gain little on a bound below this.
  static constexpr T tight_lower_norm = 8;

  /// A row's entry of b and, if checked, its bound on |L^-1| 1.
  using row_tail = piece<T, Checked ? 2 : 1>;

 public:
  /// Shared memory for a whole warp. Unless checked, it may overlap the staged inputs.
  struct storage {
    upper_triangles<T, Kernel> upper;
    row_items<row_tail, Kernel> tails;
    row_items<T, Kernel> pivots;  // Later reused for the results of `sum_later_multipliers`.
  };

  /// `x` is this lane's entries. `a.read()` gives its rows of A, and `a.row(r)` says which they
  /// are; any past the order are spare. Returns whether the result is certified or, if unchecked,
  /// whether every pivot was usable.
  template <class X, class A, class B>
  __device__ PIVLET_INLINE static bool run(storage& shared, int order, X& x, A a, B b) {
    solver system(shared, order);
    system.load(a, b);
    if constexpr (Checked) {
      system.scale();
    } else {
      members::sync();
    }
#pragma unroll
    for (int k = 0; k < capacity; ++k) {
      if (!system.is_padding(k)) system.eliminate(k);
    }
    members::sync();
    system.take_equations();
    system.substitute_back();
    if constexpr (Checked) {
      return system.finish_checked(x, a, b);
    } else {
      return system.finish_unchecked(x);
    }
  }

 private:
  /// The state of one row of U during back substitution.
  struct equation {
    T pivot;
    T reciprocal;
    T sum;

    // For the check only.
    T lower_bound = 0;  // Its entry of a bound on |L^-1| 1.
    T inverse_sum = 0;  // Its entry of |U^-1| 1, if U is inverted.
    T growth = 0;       // Its entry of |U| z, without the diagonal's term.

    __device__ PIVLET_INLINE T unknown() const { return sum * reciprocal; }
    /// Its entry of z. If U is inverted, that is still to be multiplied by the norm of L^-1.
    __device__ PIVLET_INLINE T z() const {
      return inverts ? inverse_sum : (lower_bound + growth) * magnitude(reciprocal);
    }
    __device__ PIVLET_INLINE T whole_growth() const {
      return multiply_add(magnitude(pivot), z(), growth);
    }
  };

  __device__ PIVLET_INLINE solver(storage& shared, int order)
      : shared_(shared),
        upper_(shared.upper.of_own_subwarp()),
        subwarp_tails_(shared.tails.of_own_subwarp()),
        subwarp_pivots_(shared.pivots.of_own_subwarp()),
        padding_(capacity - order) {}

  __device__ PIVLET_INLINE int order() const { return capacity - padding_; }

  /// Whether a step is padding. Most are known not to be at compile time.
  __device__ PIVLET_INLINE bool is_padding(int k) const {
    return k < capacity - Kernel::smallest_order && k < padding_;
  }
  /// Whether this lane's row `r` of U is part of the system, and not padding.
  __device__ PIVLET_INLINE bool is_real_row(int r) const {
    return Kernel::smallest_order == capacity || members::rank() * lane_rows + r >= padding_;
  }

  __device__ PIVLET_INLINE static T reciprocal_of(T pivot) {
    return Checked ? reciprocal_of_normal(pivot) : reciprocal(pivot);
  }

  template <class A, class B>
  __device__ PIVLET_INLINE void load(A staged_a, B staged_b) {
    const auto a = staged_a.read();
    const auto b = staged_b.read();
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
#pragma unroll
      for (int j = 0; j < capacity; ++j) rows_[r][j] = a(r, j);
      tails_[r] = {b(r)};
      const int row = staged_a.row(r);
      // Rows past the order start closed, as if they had been the pivots of the skipped steps.
      const int spare = row - order();
      const bool is_spare = Kernel::smallest_order < capacity && spare >= 0;
      tags_[r] = is_spare ? keys::closed_tag(spare) : keys::open_tag(row);
    }
  }

  __device__ PIVLET_INLINE void scale() {
    T largest = tails_[0].values[0];
#pragma unroll
    for (int r = 1; r < lane_rows; ++r) largest = larger_magnitude(largest, tails_[r].values[0]);
    largest_b_ = members::template largest_magnitude<false>(largest);
    const T lift = reciprocal_of_power(unit_for(largest_b_));
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      T sum = magnitude(rows_[r][0]);
#pragma unroll
      for (int j = 1; j < capacity; ++j) sum += magnitude(rows_[r][j]);
      row_scales_[r] = row_scale_for(sum);
#pragma unroll
      for (int j = 0; j < capacity; ++j) rows_[r][j] *= row_scales_[r];
      tails_[r] = {{tails_[r].values[0] * lift * row_scales_[r], T{1}}};
    }
  }

  /// Closes the row with the largest entry in column `k`, and writes it out as row `k` of U.
  __device__ PIVLET_INLINE void publish_pivot_row(int k) {
    unsigned own_keys[std::size_t{lane_rows}];
    unsigned best = 0;
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      own_keys[r] = keys::of(rows_[r][k], tags_[r]);
      best = most(best, own_keys[r]);
    }
    best = members::largest(best);
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      const bool is_pivot = own_keys[r] == best;
#pragma unroll
      for (int j = k / wide * wide; j < capacity; j += wide)
        ptx::store_if(is_pivot, &upper_.of_row(k, j), piece_at<wide>(rows_[r], j).values);
      ptx::store_if(is_pivot, &subwarp_tails_.of_row(k), tails_[r].values);
      if (is_pivot) tags_[r] = keys::closed_tag(k);
      if (inverts && is_pivot) rows_[r][k] = 0;
    }
    members::sync();
  }

  /// Leaves the multipliers in column `k`.
  __device__ PIVLET_INLINE void eliminate(int k) {
    publish_pivot_row(k);
    piece<T, wide> upper = upper_.read(upper_.of_row(k, k));
    const T pivot = upper.values[k % wide];
    if (members::rank() == 0) subwarp_pivots_.of_row(k) = pivot;

    const row_tail tail = subwarp_tails_.of_row(k);
    const T factor = reciprocal_of(pivot);
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      const T multiplier = rows_[r][k] *= factor;
      T* own = tails_[r].values;
      own[0] = multiply_add(-multiplier, tail.values[0], own[0]);
      if constexpr (Checked) own[1] = multiply_add(magnitude(multiplier), tail.values[1], own[1]);
    }
#pragma unroll
    PIVLET_FOR_FROM (j, k + 1, capacity) {
      if (j % wide == 0) upper = upper_.read(upper_.of_row(k, j));
#pragma unroll
      for (int r = 0; r < lane_rows; ++r)
        rows_[r][j] = multiply_add(-rows_[r][k], upper.values[j % wide], rows_[r][j]);
    }
  }

  /// 1 plus the magnitudes of a row's multipliers after it closed: |pivot| times its sum in |U^-1|.
  __device__ PIVLET_INLINE T sum_later_multipliers(int r) const {
    // Written as tests of one word's bits, ptxas sets seven predicates in one instruction.
    const unsigned later_steps = ptx::computed_once(~1U << keys::step_of(tags_[r]));
    T sum = 1;
#pragma unroll
    for (int k = 1; k < capacity; ++k) {
      if ((later_steps & 1U << k) != 0) sum += magnitude(rows_[r][k]);
    }
    return sum;
  }

  /// Loads the `equations_`. From here on, each lane has neighbouring rows of U.
  __device__ PIVLET_INLINE void take_equations() {
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      const T pivot = shared_.pivots.own(r);
      const row_tail tail = shared_.tails.own(r);
      equations_[r] = {pivot, reciprocal_of(pivot), tail.values[0], tail.values[Checked ? 1 : 0]};
    }
    if constexpr (inverts) {
      members::sync();
#pragma unroll
      for (int r = 0; r < lane_rows; ++r)
        subwarp_pivots_.of_row(keys::step_of(tags_[r])) = sum_later_multipliers(r);
      members::sync();
#pragma unroll
      for (int r = 0; r < lane_rows; ++r)
        equations_[r].inverse_sum = shared_.pivots.own(r) * magnitude(equations_[r].reciprocal);
    }
  }

  /// A column at a time: each unknown is broadcast, and the rows above subtract its products.
  __device__ PIVLET_INLINE void substitute_back() {
    int places[std::size_t{lane_rows}];
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      // The check needs zeros for the padding. Its rows are left out of every update, and stay
      // zero.
      if (Checked && !is_real_row(r)) equations_[r] = {};
      places[r] = Checked && !is_real_row(r) ? Kernel::lanes : members::rank();
    }
    piece<T, wide> upper[std::size_t{lane_rows}];
#pragma unroll
    for (int k = capacity - 1; k >= 0; --k) {
      const int owner = k / lane_rows;
      const equation& solved = equations_[k % lane_rows];
      x_[k] = members::from(owner, solved.unknown());
      const T z = Checked ? members::from(owner, solved.z()) : T{0};
#pragma unroll
      for (int r = 0; r < lane_rows; ++r) {
        if (k % wide == wide - 1) upper[r] = upper_.read_own(r, k);
        if (places[r] >= owner + (r < k % lane_rows ? 1 : 0)) continue;
        const T entry = upper[r].values[k % wide];
        equation& above = equations_[r];
        above.sum = multiply_add(-entry, x_[k], above.sum);
        above.growth = multiply_add(magnitude(entry), z, above.growth);
      }
    }
  }

  template <class X>
  __device__ PIVLET_INLINE bool finish_unchecked(X& x) const {
    bool usable = true;
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      x(r) = equations_[r].unknown();
      usable = both(usable, either(is_usable_divisor(equations_[r].pivot), !is_real_row(r)));
    }
    return members::all(usable);
  }

  /// Returns ||z|| and the drift, the same in every lane of the subwarp.
  __device__ PIVLET_INLINE factor_evidence<T> judge_factors() const {
    const T last_error = acceptance::elimination_error<T>(order() - 1);
    factor_evidence<T> found;
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      const equation& own = equations_[r];
      const int step = members::rank() * lane_rows + r - padding_;
      found.add_row(acceptance::elimination_error<T>(step), own.z(), own.whole_growth());
      if constexpr (inverts) found.add_inverted_row(last_error, T{1}, own.whole_growth());
    }
    found.drift = members::sum(found.drift);
    found.inverse_size = members::template largest_magnitude<true>(found.inverse_size);
    if constexpr (inverts) {
      const T lower_norm = bound_lower_inverse(found);
      found.drift *= lower_norm;
      found.inverse_size *= lower_norm;
      found.inverse_growth = members::template largest_magnitude<true>(found.inverse_growth);
      found.finish_inverted(last_error);
    }
    return found;
  }

  /// The norm of L^-1 or, if it suffices with the evidence `of_upper`, the cheap bound on it.
  __device__ PIVLET_INLINE T bound_lower_inverse(const factor_evidence<T>& of_upper) const {
    T bound = equations_[0].lower_bound;
#pragma unroll
    for (int r = 1; r < lane_rows; ++r) bound = larger(bound, equations_[r].lower_bound);
    bound = members::template largest_magnitude<true>(bound);
    const bool is_loose = both(bound > tight_lower_norm, !suffices(of_upper, bound));
    if (!members::any_in_step(is_loose)) return bound;

    const lower_inverse<T, Kernel> inverse(upper_);
    members::sync();
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) inverse.set_row(keys::step_of(tags_[r]), rows_[r]);
    members::sync();
    const T norm = inverse.norm();
    // Each matrix chooses for itself, so that its neighbours cannot decide whether it is accepted.
    return is_loose ? norm : bound;
  }

  /// Whether an ordinary residual would pass. The scaled |A| |x| is at most twice the size of x.
  __device__ PIVLET_INLINE bool suffices(const factor_evidence<T>& of_upper, T lower_norm) const {
    const T drift = of_upper.drift * lower_norm;
    const T error = 2 * acceptance::residual_noise<T>(order()) * of_upper.inverse_size * lower_norm;
    return both(acceptance::is_nonsingular(drift), acceptance::is_accurate(error, drift, T{1}));
  }

  /// Gives every lane all of x again, through U's memory. Holding it in registers would spill.
  __device__ PIVLET_INLINE void share_unknowns() {
    T own[std::size_t{lane_rows}];
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) own[r] = equations_[r].unknown();
    T* all = reinterpret_cast<T*>(upper_.pieces);
    members::sync();
    write_pieces<lane_rows>(all + members::rank() * lane_rows, own);
    members::sync();
    read_pieces<capacity>(all, x_);
  }

  /// Each lane finds the residuals of its own rows, and they vote.
  template <class X, class A, class B>
  __device__ PIVLET_INLINE bool finish_checked(X& x, A staged_a, B staged_b) {
    const T unit = unit_for(largest_b_);
    T largest_x = 0;
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      x(r) = equations_[r].unknown() * unit;
      largest_x = larger(largest_x, magnitude(equations_[r].unknown()));
    }
    largest_x = members::template largest_magnitude<false>(largest_x);
    const factor_evidence<T> factors = judge_factors();
    if constexpr (capacity > 12) share_unknowns();

    const auto a = staged_a.read();
    const auto b = staged_b.read();
    residual_evidence<T> residuals(order());
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      row_residual<T> row{b(r) * reciprocal_of_power(unit)};
#pragma unroll
      for (int j = 0; j < capacity; ++j) row.subtract(a(r, j), x_[j]);
      residuals.add_row(row, row_scales_[r]);
    }
    return members::all(is_certified(factors, residuals, largest_x, largest_b_, unit));
  }

  storage& shared_;
  typename upper_triangles<T, Kernel>::triangle upper_;
  typename row_items<row_tail, Kernel>::column subwarp_tails_;
  typename row_items<T, Kernel>::column subwarp_pivots_;
  int padding_;

  T rows_[std::size_t{lane_rows}][std::size_t{capacity}];
  row_tail tails_[std::size_t{lane_rows}];
  unsigned tags_[std::size_t{lane_rows}];

  equation equations_[std::size_t{lane_rows}];

  // For the check only.
  T x_[std::size_t{capacity}];
  T row_scales_[std::size_t{lane_rows}];
  T largest_b_;
};

PIVLET_NAMESPACE_END

#endif
