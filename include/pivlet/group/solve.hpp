// LU with partial pivoting of one system by part of a warp, with the matrix in registers.
//
// Each lane holds a few whole rows, and rows never move. Each step's pivot row is written to shared
// memory, where the other lanes read it. Its registers then hold nothing of use, and go on being
// updated only because that is free. Back substitution takes the rows from shared memory.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/core/config.hpp"
#include "pivlet/core/ptx.hpp"
#include "pivlet/core/scalar.hpp"
#include "pivlet/group/lanes.hpp"
#include "pivlet/group/pivot_keys.hpp"
#include "pivlet/group/pivot_rows.hpp"
#include "pivlet/thread/arithmetic.hpp"
#include "pivlet/thread/certificate.hpp"

namespace pivlet::PIVLET_DETAIL::group {

/// A system smaller than `Kernel::capacity` sits in the last columns, after zeros, and its U and x
/// in the last rows. The first steps, which are the dearest, can then be skipped.
template <class T, class Kernel, bool Checked>
class solver {
  static constexpr int capacity = Kernel::capacity;
  static constexpr int lane_rows = Kernel::rows_per_lane;
  static constexpr int wide = widest_piece<T>;
  static_assert(capacity % wide == 0 && capacity <= 32);

  using members = lanes<Kernel::lanes>;
  using keys = pivot_keys<32>;
  using prober = probe<T, capacity>;

  /// A row's entry of b and, if checked, of the probe.
  using row_tail = piece<T, Checked ? 2 : 1>;

 public:
  /// For a whole warp. Unless checked, it may lie over the inputs.
  struct storage {
    upper_triangles<T, Kernel> upper;
    row_items<row_tail, Kernel> tails;
    row_items<T, Kernel> pivots;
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
      __syncwarp();
    }
#pragma unroll
    for (int k = 0; k < capacity; ++k) {
      if (!system.is_padding(k)) system.eliminate(k);
    }
    __syncwarp();
    system.substitute_back();
    if constexpr (Checked) {
      return system.finish_checked(x, a, b);
    } else {
      return system.finish_unchecked(x);
    }
  }

 private:
  /// One row of U, on its way to an entry of x and of the probe's solution.
  struct equation {
    T pivot;
    T reciprocal;
    T sum;
    T forward_entry;
    T probe_sum = 0;
    T growth = 0;  // Of |U| |z|, right of the diagonal.

    __device__ PIVLET_INLINE T unknown() const { return sum * reciprocal; }
    __device__ PIVLET_INLINE T finished_probe_sum() const {
      constexpr T share = prober::uncancelled_share;
      const T source =
          prober::is_bound ? forward_entry : multiply_add(share, growth, magnitude(forward_entry));
      return prober::add_source(probe_sum, source);
    }
    __device__ PIVLET_INLINE T probe_entry() const {
      return prober::divide(finished_probe_sum(), reciprocal);
    }
  };

  __device__ PIVLET_INLINE solver(storage& shared, int order)
      : shared_(shared), upper_(shared.upper.of_own_group()), padding_(capacity - order) {}

  /// Whether a step is padding. Most are known not to be at compile time.
  __device__ PIVLET_INLINE bool is_padding(int k) const {
    return k < capacity - Kernel::smallest_order && k < padding_;
  }
  /// Of this lane's rows of U.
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
      const bool is_spare = Kernel::smallest_order < capacity && row >= capacity - padding_;
      tags_[r] = is_spare ? keys::closed_tag : keys::open_tag(row);
    }
  }

  __device__ PIVLET_INLINE void scale() {
    T largest = magnitude(tails_[0].values[0]);
#pragma unroll
    for (int r = 1; r < lane_rows; ++r) largest = larger(largest, magnitude(tails_[r].values[0]));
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
      tails_[r].values[0] = tails_[r].values[0] * lift * row_scales_[r];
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
      ptx::store_if(is_pivot, &shared_.tails.of_row(k), tails_[r].values);
      if (is_pivot) tags_[r] = keys::closed_tag;
    }
    __syncwarp();
  }

  /// The probe's entry after forward substitution.
  __device__ PIVLET_INLINE static T forward_entry(const row_tail& tail, int step) {
    return prober::add_source(tail.values[Checked ? 1 : 0], prober::source(step));
  }

  __device__ PIVLET_INLINE void eliminate(int k) {
    publish_pivot_row(k);
    piece<T, wide> upper = upper_.read(upper_.of_row(k, k));
    const T pivot = upper.values[k % wide];
    if (members::rank() == 0) shared_.pivots.of_row(k) = pivot;

    const row_tail tail = shared_.tails.of_row(k);
    const T factor = reciprocal_of(pivot);
    T multipliers[std::size_t{lane_rows}];
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      multipliers[r] = rows_[r][k] * factor;
      T* own = tails_[r].values;
      own[0] = multiply_add(-multipliers[r], tail.values[0], own[0]);
      if constexpr (Checked)
        own[1] = prober::substitute(own[1], multipliers[r], forward_entry(tail, k));
    }
#pragma unroll
    PIVLET_FOR_FROM (j, k + 1, capacity) {
      if (j % wide == 0) upper = upper_.read(upper_.of_row(k, j));
#pragma unroll
      for (int r = 0; r < lane_rows; ++r)
        rows_[r][j] = multiply_add(-multipliers[r], upper.values[j % wide], rows_[r][j]);
    }
  }

  /// A column at a time. Each unknown reaches every lane, and the rows above it take it in.
  __device__ PIVLET_INLINE void substitute_back() {
    int places[std::size_t{lane_rows}];
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      const T pivot = shared_.pivots.own(r);
      const row_tail tail = shared_.tails.own(r);
      equations_[r] = {pivot, reciprocal_of(pivot), tail.values[0],
                       forward_entry(tail, members::rank() * lane_rows + r)};
      // The check needs zeros for the padding. Its rows are left out of every update, and so stay.
      if (Checked && !is_real_row(r)) equations_[r] = {};
      places[r] = Checked && !is_real_row(r) ? Kernel::lanes : members::rank();
    }
    piece<T, wide> upper[std::size_t{lane_rows}];
#pragma unroll
    for (int k = capacity - 1; k >= 0; --k) {
      const int owner = k / lane_rows;
      const equation& solved = equations_[k % lane_rows];
      x_[k] = members::from(owner, solved.unknown());
      [[maybe_unused]] T probe_entry = 0;
      if constexpr (Checked) probe_entry = members::from(owner, solved.probe_entry());
#pragma unroll
      for (int r = 0; r < lane_rows; ++r) {
        if (k % wide == wide - 1) upper[r] = upper_.read_own(r, k);
        if (places[r] >= owner + (r < k % lane_rows ? 1 : 0)) continue;
        const T entry = upper[r].values[k % wide];
        equation& above = equations_[r];
        above.sum = multiply_add(-entry, x_[k], above.sum);
        if constexpr (Checked) {
          above.probe_sum = prober::substitute(above.probe_sum, entry, probe_entry);
          above.growth = multiply_add(magnitude(entry), magnitude(probe_entry), above.growth);
        }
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

  /// Each lane gathers the evidence of its own rows, and they vote.
  template <class X, class A, class B>
  __device__ PIVLET_INLINE bool finish_checked(X& x, A staged_a, B staged_b) const {
    const T unit = unit_for(largest_b_);
    factor_evidence<T> factors;
    T largest_x = 0;
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      const equation& own = equations_[r];
      x(r) = own.unknown() * unit;
      largest_x = larger(largest_x, magnitude(own.unknown()));
      // A bound's sum has the same terms as the growth, so only one of them is computed.
      const T growth = prober::is_bound ? own.probe_sum : own.growth;
      factors.add_row(own.forward_entry, own.probe_entry(),
                      growth + magnitude(own.finished_probe_sum()));
    }
    largest_x = members::template largest_magnitude<false>(largest_x);
    factors.largest_probe = members::template largest_magnitude<true>(factors.largest_probe);

    const auto a = staged_a.read();
    const auto b = staged_b.read();
    residual_evidence<T> residuals(capacity - padding_);
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      row_residual<T> row{b(r) * reciprocal_of_power(unit)};
#pragma unroll
      for (int j = 0; j < capacity; ++j) row.subtract(a(r, j), x_[j]);
      residuals.add_row(row, row_scales_[r]);
    }
    return members::all(is_certified<capacity>(factors, residuals, largest_x, largest_b_, unit));
  }

  storage& shared_;
  typename upper_triangles<T, Kernel>::triangle upper_;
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

}  // namespace pivlet::PIVLET_DETAIL::group

#endif
