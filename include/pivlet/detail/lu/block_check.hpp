// The checked solve of one system above order 32 by a block, under the rules and in the notation of
// triangular/acceptance.hpp. It tries the O(n^2) bound, which suits diagonally dominant matrices.
// If that fails, it uses the same estimates and residuals as lu/scaled_factors.hpp and
// lu/solve.hpp.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/arithmetic.hpp"
#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/hermitian_matrix.hpp"
#include "pivlet/detail/base/ptx.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/base/verdict.hpp"
#include "pivlet/detail/gpu/parked_rhs.hpp"
#include "pivlet/detail/gpu/subwarp.hpp"
#include "pivlet/detail/lu/block_memory.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"
#include "pivlet/detail/triangular/probe_rhs.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// The whole block calls everything here. `Factors` scales A and factors it, as in
/// lu/block_scaling.hpp.
template <class T, class Kernel, template <class, class> class Factors>
class checked_block_solver {
  using factors = Factors<T, Kernel>;
  using matrix = typename factors::matrix;
  using members = block_members<Kernel>;
  using pair = typename factors::pair;
  using own_pairs = typename factors::own_pairs;
  static constexpr bool is_definite = std::is_same_v<matrix, hermitian_matrix<T>>;
  static constexpr int wide = widest_piece<T>;
  static constexpr int own_rows = Kernel::rows_per_lane;

  /// The bound is abandoned once its part from L exceeds this, which is near 1 / sqrt(u). For a
  /// dense matrix it loosens at least as much again in U.
  static constexpr T hopeless_lower_bound = std::is_same_v<T, float> ? T{0x1p12} : T{0x1p26};
  static constexpr int most_corrections = 4;

  /// Every solve is of a pair: A z = p, which shows that A is nonsingular, and A x = b.
  enum : int { of_probe, of_system };

  enum class verdict : std::uint8_t { certified, undecided, hopeless };

 public:
  using storage = typename factors::storage;

  __device__ PIVLET_INLINE checked_block_solver(storage& shared, int order)
      : shared_(shared), factors_(shared, order), order_(order) {}

  /// Returns whether the factors are usable.
  __device__ PIVLET_INLINE bool factor(const matrix& a) {
    if (!factors_.compute(a)) return false;
    factors_.recompute_addresses();
    for_own_rows([&](int r) {
      own_[r].scale = factors_.row_scale(origin(r));
      own_[r].column_size = factors_.column_size(factors_.own_row(r));
    });
    return true;
  }

  /// Returns whether the solution is certified.
  __device__ PIVLET_INLINE bool solve(const matrix& a, strided_matrix<const T> b) {
    take_equations(b);
    if (solve_by_bound(a)) return true;

    estimate_inverse();
    if constexpr (is_definite) {
      if (!factors_.seems_definite(balanced_inverse_size())) return false;
    }
    verdict found = verdict::undecided;
    PIVLET_ROLLED
    for (int round = 0; round < most_corrections && found == verdict::undecided; ++round)
      found = judge_and_correct(a);
    return found == verdict::certified;
  }

  /// Whether the solution cannot be mistaken for a `parked_rhs`.
  __device__ PIVLET_INLINE bool is_plain() const {
    bool are_plain = true;
    for_own_rows([&](int r) {
      are_plain = both(
          are_plain, parked_rhs<T>::is_plain(members::row(r), own_[r].unknowns.values[of_system]));
    });
    return members::all(are_plain);
  }

  /// Each thread stores its own rows.
  template <class Column>
  __device__ PIVLET_INLINE void store(Column x) const {
    for_own_rows([&](int r) {
      if (factors_.has_row(r)) x(members::row(r)) = own_[r].unknowns.values[of_system];
    });
  }

 private:
  /// Row k of the scaled P A, and unknown k.
  struct equation {
    T scale;
    T column_size;
    pair right_hand_sides;
    T worst_sign;  // For the estimate of the sensitivity.
    pair unknowns;
  };

  /// One row of p - A z and b - A x, and of |A| |z| and |A| |x|.
  struct residual_row {
    double residuals[2];
    T weights[2];

    /// A residual's magnitude, plus a bound on its rounding error.
    __device__ PIVLET_INLINE T bound(int system, T noise) const {
      return multiply_add(noise, weights[system], magnitude(static_cast<T>(residuals[system])));
    }
  };

  /// The unknowns of 32 columns.
  struct band_of_unknowns {
    piece<double, 2> widened[warp_size];
    piece<float, 2> plain[warp_size];  // Only if they are floats.
  };

  template <class Visit>
  __device__ PIVLET_INLINE static void for_own_rows(Visit visit) {
#pragma unroll
    for (int r = 0; r < own_rows; ++r) visit(r);
  }

  /// Which row of A is this thread's row `r` of P A.
  __device__ PIVLET_INLINE int origin(int r) const { return shared_.origins[factors_.own_row(r)]; }

  /// The largest magnitude of `entry(r)` in the block, or a NaN.
  template <bool RoundsUp, class Entry>
  __device__ PIVLET_INLINE T largest(Entry entry) const {
    T found = 0;
    for_own_rows([&](int r) { found = larger_magnitude(found, entry(r)); });
    return factors_.template largest_magnitude<RoundsUp>(found);
  }

  /// At least the sum of `entry(r)` over the matrix's rows, or a NaN.
  template <class Entry>
  __device__ PIVLET_INLINE T bound_sum(Entry entry) const {
    T sum = 0;
    for_own_rows([&](int r) { sum += factors_.has_row(r) ? entry(r) : T{0}; });
    return Kernel::warps * factors_.template largest_magnitude<true>(subwarp<warp_size>::sum(sum));
  }

  /// Floats are summed in double.
  __device__ PIVLET_INLINE T residual_noise() const {
    return acceptance::residual_noise<T>(order_, std::is_same_v<T, float>);
  }
  __device__ PIVLET_INLINE T stable_error() const {
    return acceptance::stable_backward_error<T>(order_);
  }

  __device__ PIVLET_INLINE void take_equations(strided_matrix<const T> b) {
    is_homogeneous_ = true;
    for_own_rows([&](int r) {
      const T entry = b(origin(r));
      own_[r].right_hand_sides = {{T{1}, entry * own_[r].scale}};
      is_homogeneous_ = both(is_homogeneous_, is_zero(entry));
    });
  }

  /// Follows a solve with the factors, or precedes a transposed one.
  __device__ PIVLET_INLINE void change_units(own_pairs& columns) const {
    for_own_rows([&](int r) {
      for (T& value : columns[r].values) value *= factors::unit_of_unknown(own_[r].column_size);
    });
  }

  /// Starts again from x = 0, whose residual is b.
  __device__ PIVLET_INLINE void restart(own_pairs& columns) {
    for_own_rows([&](int r) {
      own_[r].unknowns = {};
      columns[r] = own_[r].right_hand_sides;
    });
  }

  /// `solve` takes pairs of p and a residual, to z and a correction, which is then added to x.
  template <class Solve>
  __device__ PIVLET_INLINE void advance(own_pairs& columns, Solve solve) {
    // The residual is scaled to about 1 for the solve, to keep it clear of underflow.
    const T unit = unit_of(largest<false>([&](int r) { return columns[r].values[of_system]; }));
    for_own_rows([&](int r) { columns[r].values[of_system] *= reciprocal_of_power(unit); });
    solve(columns);
    change_units(columns);
    for_own_rows([&](int r) {
      T* unknowns = own_[r].unknowns.values;
      unknowns[of_probe] = columns[r].values[of_probe];
      unknowns[of_system] += columns[r].values[of_system] * unit;
    });
    inverse_size_ = largest<true>([&](int r) { return columns[r].values[of_probe]; });
  }

  /// The largest entry of z, had the columns been scaled too.
  __device__ PIVLET_INLINE T balanced_inverse_size() const {
    return largest<true>(
        [&](int r) { return own_[r].unknowns.values[of_probe] * own_[r].column_size; });
  }

  /// Bounds |E| z.
  __device__ PIVLET_INLINE T bound_drift() const {
    const T drift = bound_sum([&](int r) {
      return multiply_add(factors_.drift_weight(factors_.own_row(r), own_[r].column_size),
                          own_[r].unknowns.values[of_probe], underflow(r));
    });
    return is_definite ? drift + acceptance::definite_margin<T> * balanced_inverse_size() : drift;
  }

  /// Tries the O(n^2) bound. A badly scaled system often needs one correction to pass it.
  __device__ PIVLET_INLINE bool solve_by_bound(const matrix& a) {
    own_pairs columns;
    restart(columns);
    PIVLET_ROLLED
    for (int round = 0; round < 2; ++round) {
      advance(columns, [&](own_pairs& values) PIVLET_INLINE_LAMBDA {
        factors_.bound_and_solve(values, hopeless_lower_bound);
      });
      const T drift = bound_drift();
      if (!acceptance::is_nonsingular(drift)) break;

      const T over_size = reciprocal_of_solution_size();
      residual_row rows[std::size_t{own_rows}];
      find_residuals(a, rows);
      bool is_accurate = true;
      bool passes = true;
      for_own_rows([&](int r) {
        const T error = rows[r].bound(of_system, residual_noise()) * over_size * inverse_size_;
        is_accurate = both(is_accurate, both(acceptance::is_accurate(error, drift, T{1}),
                                             is_in_range(r, over_size)));
        passes = both(passes, is_stable(rows[r], over_size));
        columns[r] = {{T{1}, static_cast<T>(rows[r].residuals[of_system])}};
      });
      if (!members::all(is_accurate)) break;
      if (members::all(passes)) return true;
    }
    return false;
  }

  /// One step of iterative refinement, judged by estimates. A certified x takes the correction only
  /// if `can_trust_corrections`.
  __device__ PIVLET_INLINE verdict judge_and_correct(const matrix& a) {
    const T over_size = reciprocal_of_solution_size();
    residual_row rows[std::size_t{own_rows}];
    find_residuals(a, rows);
    const T shrink = power_of_two_below(over_size);
    own_pairs columns;
    bool has_hope = true;
    bool passes = true;
    for_own_rows([&](int r) {
      const residual_row& row = rows[r];
      columns[r] = {{own_[r].worst_sign * (row.weights[of_system] * over_size),
                     static_cast<T>(row.residuals[of_system]) * shrink}};
      const T left = row.bound(of_probe, residual_noise()) + underflow(r);
      has_hope =
          both(has_hope, both(acceptance::seems_nonsingular(left), is_in_range(r, over_size)));
      passes = both(passes, is_stable(row, over_size));
    });
    if (!members::all(has_hope)) return verdict::hopeless;
    passes = members::all(passes);

    factors_.solve(columns);
    change_units(columns);
    // Both are relative to the largest entry of x, the error to within a factor of 2.
    const T sensitivity = largest<true>([&](int r) { return columns[r].values[of_probe]; });
    const T error = 2 * largest<true>([&](int r) { return columns[r].values[of_system]; });
    const T unseen = residual_noise() * sensitivity;
    passes = passes && acceptance::seems_accurate(error, unseen) &&
             is_smaller(error, stable_error() * larger_magnitude(sensitivity, T{1}));
    if (!passes ||
        acceptance::can_trust_corrections(inverse_size_, real_traits<T>::unit_roundoff)) {
      for_own_rows([&](int r) {
        own_[r].unknowns.values[of_system] +=
            columns[r].values[of_system] * reciprocal_of_power(shrink);
      });
    }
    if (passes) return verdict::certified;
    return acceptance::seems_accurate(T{0}, unseen) ? verdict::undecided : verdict::hopeless;
  }

  /// Finds the signs that the inverse amplifies most, as triangular/estimate.hpp does: weighted by
  /// the columns' sizes for p, and unweighted for the sensitivity. Then it solves for z and x.
  __device__ PIVLET_INLINE void estimate_inverse() {
    own_pairs signs;
    for_own_rows([&](int r) {
      const T size = irregular_size<T>(factors_.own_row(r));
      signs[r] = {{size * own_[r].column_size, size}};
    });
    change_units(signs);
    factors_.solve_transposed_to_grow(signs);
    for_own_rows([&](int r) {
      // A sign times an irregular weight. Overflowed entries are kept, so that the estimate fails.
      const auto kept = [&](T value) {
        return is_far_from_overflow(value) ? with_sign_of(irregular_size<T>(origin(r)), value)
                                           : value;
      };
      own_[r].right_hand_sides.values[of_probe] = kept(signs[r].values[of_probe]);
      own_[r].worst_sign = kept(signs[r].values[of_system]);
    });
    own_pairs columns;
    restart(columns);
    advance(columns, [&](own_pairs& values) PIVLET_INLINE_LAMBDA { factors_.solve(values); });
  }

  /// What an underflow in that row could do to x, over the unit roundoff. Fast math also reads a
  /// subnormal entry of A or b as zero, and the row's scale magnifies that loss.
  __device__ PIVLET_INLINE T underflow(int r) const {
    return inverse_size_ * (larger(own_[r].scale, T{1}) * real_traits<T>::smallest_safe);
  }

  /// 1 / ||x||, or 0 if x is too near underflow or overflow.
  __device__ PIVLET_INLINE T reciprocal_of_solution_size() const {
    const T size = largest<false>([&](int r) { return own_[r].unknowns.values[of_system]; });
    return is_smaller(2 * real_traits<T>::smallest_normal, size) &&
                   is_smaller(size, +acceptance::largest_solution<T>)
               ? reciprocal_of_normal(size)
               : T{0};
  }

  /// Whether no underflow can have cost x a digit. If `over_size` is 0, x passes only if b is zero.
  __device__ PIVLET_INLINE bool is_in_range(int r, T over_size) const {
    return is_zero(over_size) ? is_homogeneous_
                              : is_smaller(static_cast<T>(order_) * underflow(r) * over_size, T{1});
  }

  /// A residual beyond the backward error limit is harmless if its effect on x is that small too.
  __device__ PIVLET_INLINE bool is_stable(const residual_row& row, T over_size) const {
    const T harmless = reciprocal_of_power(unit_of(inverse_size_));
    return !is_smaller(stable_error() * multiply_add(row.weights[of_system], over_size, harmless),
                       static_cast<T>(row.residuals[of_system]) * over_size);
  }

  /// Reads A again, 32 columns at a time, over the factors' first 32 columns, which wait in
  /// registers. A second matrix in shared memory would halve the resident warps.
  __device__ PIVLET_INLINE void find_residuals(const matrix& a, residual_row* rows) {
    T waiting[std::size_t{own_rows}][std::size_t{warp_size}];
    for_own_rows([&](int r) {
      read_pieces<warp_size>(factors_.row(factors_.own_row(r)), waiting[r]);
      const T* right_hand_sides = own_[r].right_hand_sides.values;
      rows[r] = {{right_hand_sides[of_probe], right_hand_sides[of_system]}, {}};
    });
    auto& band = shared_.template exchanged<band_of_unknowns>();
    PIVLET_ROLLED
    for (int first = 0; first < order_; first += warp_size) {
      members::sync();
      factors_.template start_loading<warp_size>(a, first);
      for_own_rows([&](int r) {
        if (members::row(r) - lane_in_warp() != first) return;
        const pair given = factors_.has_row(r) ? own_[r].unknowns : pair{};
        band.widened[lane_in_warp()] = {{given.values[0], given.values[1]}};
        if constexpr (std::is_same_v<T, float>) band.plain[lane_in_warp()] = given;
      });
      ptx::finish_copies();
      members::sync();
      subtract_band(band, least(order_ - first, warp_size), rows);
    }
    members::sync();
    for_own_rows([&](int r) {
      if (factors_.has_row(r)) write_pieces<warp_size>(factors_.row(members::row(r)), waiting[r]);
    });
    members::sync();
    factors_.recompute_addresses();
  }

  /// Subtracts the products of one band of 32 columns. Stale entries past the last meet zeros.
  __device__ PIVLET_INLINE void subtract_band(const band_of_unknowns& band, int columns,
                                              residual_row* rows) const {
#pragma unroll(4 / wide)
    for (int start = 0; start < columns; start += wide) {
      T entries[std::size_t{own_rows}][std::size_t{wide}];
      for_own_rows([&](int r) { read_pieces<wide>(factors_.row(origin(r)) + start, entries[r]); });
      T plain[std::size_t{2 * wide}];
      double widened[std::size_t{2 * wide}];
      read_pieces<2 * wide>(band.widened[start].values, widened);
      if constexpr (std::is_same_v<T, float>) {
        read_pieces<2 * wide>(band.plain[start].values, plain);
      } else {
        read_pieces<2 * wide>(band.widened[start].values, plain);
      }
#pragma unroll
      for (int j = 0; j < wide; ++j) {
        for_own_rows([&](int r) {
          const T entry = entries[r][j] * own_[r].scale;
#pragma unroll
          for (int s = 0; s < 2; ++s) {
            residual_row& row = rows[r];
            row.residuals[s] = multiply_add(-double{entry}, widened[2 * j + s], row.residuals[s]);
            row.weights[s] =
                multiply_add(magnitude(entry), magnitude(plain[2 * j + s]), row.weights[s]);
          }
        });
      }
    }
  }

  storage& shared_;
  factors factors_;
  int order_;
  bool is_homogeneous_ = true;  // This thread's entries of b are zero, and not just by underflow.
  T inverse_size_ = 0;          // The largest entry of z.
  equation own_[std::size_t{own_rows}];
};

PIVLET_NAMESPACE_END

#endif
