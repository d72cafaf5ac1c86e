// The checked solve of one larger system by a block. It runs the tests of lu/scaled_factors.hpp and
// lu/solve.hpp, with the same limits, on a block's factors. docs/checks.md derives them.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/core/config.hpp"
#include "pivlet/core/ptx.hpp"
#include "pivlet/core/strided_matrix.hpp"
#include "pivlet/group/block_memory.hpp"
#include "pivlet/group/block_scaling.hpp"
#include "pivlet/group/lanes.hpp"
#include "pivlet/lu/residual.hpp"
#include "pivlet/lu/substitute.hpp"
#include "pivlet/thread/arithmetic.hpp"
#include "pivlet/thread/complex.hpp"

namespace pivlet::PIVLET_DETAIL::group {

/// The whole block calls everything here.
template <class T, class Kernel>
class checked_block_solver {
  using factors = scaled_block_factors<T, Kernel>;
  using members = block_members<Kernel>;
  using pair = typename factors::pair;
  static constexpr int wide = widest_piece<T>;
  static constexpr int own_rows = Kernel::rows_per_lane;

  /// Of the probe's residual to its right-hand side, and of the error to x.
  static constexpr T largest_ratio = T{1} / 16;
  static constexpr int most_corrections = 4;

  /// The two systems of a pair: A z = p, which shows that A is regular, and A x = b.
  enum : int { of_probe, of_system };

 public:
  using storage = typename factors::storage;

  __device__ PIVLET_INLINE checked_block_solver(storage& shared, int order)
      : shared_(shared), factors_(shared, order), order_(order) {}

  /// Returns whether `a` is finite, and far from overflow.
  __device__ PIVLET_INLINE bool factor(strided_matrix<const T> a) const {
    return factors_.compute(a);
  }

  /// Returns whether the solution is certified.
  __device__ PIVLET_INLINE bool solve(strided_matrix<const T> a, strided_matrix<const T> b) {
    typename factors::own_pairs columns;
    take_equations(b, columns);
    // Solutions and corrections are solved for at about the size of 1.
    T shrink = reciprocal_of_power(
        unit_of(largest<false>([&](int r) { return own_[r].right_sides.values[of_system]; })));
    for_own_rows([&](int r) {
      columns[r] = own_[r].right_sides;
      columns[r].values[of_system] *= shrink;
    });

    T inverse_size = 0;  // An estimate of the norm of the scaled matrix's inverse.
    bool is_stable = false;
    PIVLET_ROLLED
    for (int round = 0;; ++round) {
      factors_.solve(columns);
      const T probe_size = largest<true>([&](int r) { return columns[r].values[of_probe]; });
      for_own_rows([&](int r) {
        T* unknowns = own_[r].unknowns.values;
        unknowns[of_system] += columns[r].values[of_system] * reciprocal_of_power(shrink);
        if (round == 0) unknowns[of_probe] = columns[r].values[of_probe];
      });
      if (round == 0) {
        inverse_size = probe_size;
      } else {
        // Both are relative to the largest entry of x, the error to within a factor of 2.
        const T sensitivity = probe_size;
        const T error = 2 * largest<true>([&](int r) { return columns[r].values[of_system]; });
        const T unseen_error = residual_noise() * sensitivity;
        if (is_stable && is_smaller(error + unseen_error, largest_ratio) &&
            is_smaller(error, stable_error() * larger_magnitude(sensitivity, T{1})))
          return true;
        if (!is_smaller(unseen_error, largest_ratio) || round == most_corrections) return false;
      }

      const T over_size = reciprocal_of_solution_size(inverse_size);
      shrink = power_of_two_below(over_size);
      residual_row rows[std::size_t{own_rows}];
      find_residuals(a, rows);
      const T harmless = reciprocal_of_power(unit_of(inverse_size));
      bool has_hope = true;
      is_stable = true;
      for_own_rows([&](int r) {
        const auto residual = static_cast<T>(rows[r].residuals[of_system]);
        const T weight = rows[r].weights[of_system] * over_size;
        columns[r] = {{own_[r].worst_sign * weight, residual * shrink}};
        has_hope = both(has_hope, both(shows_regularity(rows[r], inverse_size),
                                       either(!is_zero(over_size), own_[r].is_homogeneous)));
        is_stable = both(is_stable, !is_smaller(stable_error() * (weight + harmless),
                                                magnitude(residual) * over_size));
      });
      if (!members::all(has_hope)) return false;
      is_stable = members::all(is_stable);
    }
  }

  /// `x` may be b.
  __device__ PIVLET_INLINE void store(strided_matrix<T> x) const {
    for_own_rows([&](int r) {
      if (factors_.has_row(r)) x(members::row(r)) = own_[r].unknowns.values[of_system];
    });
  }

 private:
  /// Row k of the scaled P A, and unknown k.
  struct equation {
    int home;
    T scale;
    pair right_sides;
    bool is_homogeneous;  // Its entry of b is zero, and not just by underflow.
    T worst_sign;         // For the estimate of the sensitivity.
    pair unknowns;
  };

  /// One row of p - A z and b - A x, and of |A| |z| and |A| |x|.
  struct residual_row {
    double residuals[2];
    T weights[2];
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

  /// The largest magnitude of `entry(r)` in the block, or a NaN.
  template <bool RoundsUp, class Entry>
  __device__ PIVLET_INLINE T largest(Entry entry) const {
    T found = 0;
    for_own_rows([&](int r) { found = larger_magnitude(found, entry(r)); });
    return members::template largest_magnitude<RoundsUp>(shared_, found);
  }

  /// Floats are summed in double.
  __device__ PIVLET_INLINE T residual_noise() const {
    return lu::residual_noise_at<T>(order_, std::is_same_v<T, float>);
  }
  __device__ PIVLET_INLINE T stable_error() const {
    return lu::stable_backward_error_at<T>(order_);
  }

  /// Finds the signs that the inverse amplifies most, with and without the columns' sizes.
  __device__ PIVLET_INLINE void take_equations(strided_matrix<const T> b,
                                               typename factors::own_pairs& signs) {
    for_own_rows([&](int r) {
      const int k = factors_.own_row(r);
      equation& own = own_[r];
      own.home = shared_.homes[k];
      own.scale = factors_.row_scale(own.home);
      const T entry = b(own.home);
      own.right_sides.values[of_system] = entry * own.scale;
      own.is_homogeneous = is_zero(entry);
      own.unknowns = {};
      const T size = lu::irregular_size<T>(k);
      signs[r] = {{size * factors_.column_size(k), size}};
    });
    factors_.solve_transposed_to_grow(signs);
    for_own_rows([&](int r) {
      // After an overflow a sign means nothing, so it is passed on, and spoils the estimate.
      const auto kept = [&](T value) {
        return is_far_from_overflow(value)
                   ? with_sign_of(lu::irregular_size<T>(own_[r].home), value)
                   : value;
      };
      own_[r].right_sides.values[of_probe] = kept(signs[r].values[of_probe]);
      own_[r].worst_sign = kept(signs[r].values[of_system]);
    });
  }

  /// Or 0 if the output cannot hold x well, or if underflow could have cost it a digit.
  __device__ PIVLET_INLINE T reciprocal_of_solution_size(T inverse_size) const {
    const T size = largest<false>([&](int r) { return own_[r].unknowns.values[of_system]; });
    const T underflow = inverse_size * (static_cast<T>(order_) * real_traits<T>::smallest_safe);
    const T lowest = larger_magnitude(underflow, 2 * real_traits<T>::smallest_normal);
    return is_smaller(lowest, size) && is_smaller(size, real_traits<T>::largest / 16)
               ? reciprocal_of_normal(size)
               : T{0};
  }

  /// If y^T A = 0 and p has the signs of y, no z can leave a residual much smaller than p.
  __device__ PIVLET_INLINE bool shows_regularity(const residual_row& row, T inverse_size) const {
    const T residual = magnitude(static_cast<T>(row.residuals[of_probe]));
    const T floor = inverse_size * real_traits<T>::smallest_safe;
    return is_smaller(multiply_add(residual_noise(), row.weights[of_probe], residual) + floor,
                      largest_ratio);
  }

  /// A second matrix in shared memory would halve the resident warps. So 32 columns of the factors
  /// wait in registers, while A passes through their place.
  __device__ PIVLET_INLINE void find_residuals(strided_matrix<const T> a,
                                               residual_row* rows) const {
    T waiting[std::size_t{own_rows}][std::size_t{warp_size}];
    for_own_rows([&](int r) {
      read_pieces<warp_size>(factors_.row(factors_.own_row(r)), waiting[r]);
      const T* right_sides = own_[r].right_sides.values;
      rows[r] = {{right_sides[of_probe], right_sides[of_system]}, {}};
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
  }

  /// Past the last column, a piece holds entries of the band before, and the unknowns are zero.
  __device__ PIVLET_INLINE void subtract_band(const band_of_unknowns& band, int columns,
                                              residual_row* rows) const {
#pragma unroll(4 / wide)
    for (int start = 0; start < columns; start += wide) {
      T entries[std::size_t{own_rows}][std::size_t{wide}];
      for_own_rows(
          [&](int r) { read_pieces<wide>(factors_.row(own_[r].home) + start, entries[r]); });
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
  equation own_[std::size_t{own_rows}];
};

}  // namespace pivlet::PIVLET_DETAIL::group

#endif
