// LU with partial pivoting of one system by part of a warp, with the matrix in registers.
//
// Each lane holds a few whole rows, and rows never move: a row that has been the pivot just stops
// changing. Each step's pivot row reaches the other lanes through shared memory.
#pragma once

#if defined(__CUDACC__)

#include <cstddef>

#include "pivlet/core/config.hpp"
#include "pivlet/core/scalar.hpp"
#include "pivlet/group/lanes.hpp"
#include "pivlet/thread/arithmetic.hpp"
#include "pivlet/thread/certificate.hpp"

namespace pivlet::detail::group {

/// A system smaller than `Kernel::capacity` sits in the last rows and columns, with zeros before
/// it. The first steps, which are the dearest, can then be skipped.
template <class T, class Kernel, bool Checked>
class solver {
  static constexpr int capacity = Kernel::capacity;
  static constexpr int lane_rows = Kernel::rows_per_lane;
  static constexpr int extra_columns = Checked ? 2 : 1;
  static constexpr int b_column = capacity;
  static constexpr int probe_column = capacity + 1;
  static constexpr int wide = widest_piece<T>;
  static_assert(capacity % wide == 0 && capacity <= 32);

  // A row's tag is its index, reversed, under `open_flag`, until it becomes the pivot row. From
  // then on it is the step at which it did.
  static constexpr unsigned open_flag = 0x80000000;
  static constexpr unsigned index_mask = 31;
  static constexpr unsigned padding_tag = 32;

  using members = lanes<Kernel::lanes>;
  using prober = probe<T, capacity>;

  /// A row's entries in the column of b and, if checked, of the probe.
  using row_tail = piece<T, extra_columns>;
  /// What back substitution needs of a step: the pivot's reciprocal, and the probe's entry.
  using step_record = piece<T, extra_columns>;

 public:
  /// Shared memory for one group.
  struct alignas(16) storage {
    union {
      T pivot_row[2][std::size_t{capacity} + wide];  // Two, so that a step needs one barrier.
      row_tail finished_rows[std::size_t{capacity}];
    };
    step_record steps[std::size_t{capacity}];
    union {  // For the check only. The scales wait here to spare registers.
      T row_scales[Checked ? std::size_t{capacity} : 1];
      T x[Checked ? std::size_t{capacity} : 1];
    };
  };

  /// `a`, `b` and `x` are this lane's rows, the first two in shared memory. Returns whether the
  /// result is certified or, if unchecked, whether every pivot was usable.
  __device__ PIVLET_INLINE static bool run(storage& shared, int order, T* x, const T* a,
                                           const T* b) {
    solver system(shared, order);
    system.load(a, b);
    if constexpr (Checked) system.scale();
    system.triangulate();
    system.substitute_back();
    if constexpr (Checked) {
      return system.finish_checked(x, a, b);
    } else {
      return system.finish_unchecked(x);
    }
  }

 private:
  __device__ PIVLET_INLINE solver(storage& shared, int order)
      : shared_(shared), padding_(capacity - order) {}

  __device__ PIVLET_INLINE static int row_index(int r) { return members::rank() * lane_rows + r; }

  /// Whether a step is padding. Most are known not to be at compile time.
  __device__ PIVLET_INLINE bool is_padding(int index) const {
    return index < capacity - Kernel::smallest_order && index < padding_;
  }

  __device__ PIVLET_INLINE void load(const T* a, const T* b) {
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      read_pieces<wide>(a + r * capacity, rows_[r], 0, capacity);
      rows_[r][b_column] = b[r];
      const auto index = static_cast<unsigned>(row_index(r));
      tag_[r] = row_index(r) >= padding_ ? open_flag | (index_mask - index) : padding_tag;
    }
  }

  __device__ PIVLET_INLINE void scale() {
    T largest = 0;
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) largest = larger(largest, magnitude(rows_[r][b_column]));
    largest_b_ = members::largest(largest);
    const T lift = reciprocal_of_power(unit_for(largest_b_));
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      T sum = magnitude(rows_[r][0]);
#pragma unroll
      for (int j = 1; j < capacity; ++j) sum += magnitude(rows_[r][j]);
      const T row_scale = row_index(r) >= padding_ ? row_scale_for(sum) : T{0};
      shared_.row_scales[row_index(r)] = row_scale;
#pragma unroll
      for (int j = 0; j < capacity; ++j) rows_[r][j] *= row_scale;
      rows_[r][b_column] = rows_[r][b_column] * lift * row_scale;
      rows_[r][probe_column] = 0;
    }
  }

  /// Orders open rows by magnitude, to 15 bits or more, and then by index. One integer maximum
  /// thus finds exactly one pivot, even among zeros or NaNs.
  __device__ PIVLET_INLINE unsigned pivot_key(int r, int k) const {
    const auto high_word = static_cast<unsigned>(bits_of(rows_[r][k]) >> (8 * sizeof(T) - 32));
    return (high_word & ~(open_flag | index_mask)) | tag_[r];
  }

  /// Closes the row with the largest entry in column `k`, and gives every lane a copy of it.
  __device__ PIVLET_INLINE void broadcast_pivot_row(int k, T* pivot_row) {
    unsigned keys[std::size_t{lane_rows}];
    unsigned best = 0;
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      keys[r] = pivot_key(r, k);
      best = keys[r] > best ? keys[r] : best;
    }
    best = members::largest(best);

    T* buffer = shared_.pivot_row[k % 2];
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      if (keys[r] == best) {
        write_pieces<wide>(buffer, rows_[r], k, capacity);
        write_pieces<extra_columns>(buffer, rows_[r], capacity, capacity + extra_columns);
        tag_[r] = static_cast<unsigned>(k);
      }
    }
    __syncwarp();
    read_pieces<wide>(buffer, pivot_row, k, capacity);
    read_pieces<extra_columns>(buffer, pivot_row, capacity, capacity + extra_columns);
  }

  __device__ PIVLET_INLINE void triangulate() {
#pragma unroll
    for (int k = 0; k < capacity; ++k) {
      if (is_padding(k)) continue;
      T pivot_row[std::size_t{capacity} + extra_columns];
      broadcast_pivot_row(k, pivot_row);

      step_record step;
      if constexpr (Checked) {
        step = {reciprocal_of_normal(pivot_row[k]),
                prober::add_source(pivot_row[probe_column], prober::source(k))};
      } else {
        step = {reciprocal(pivot_row[k])};
        all_usable_ = both(all_usable_, is_usable_divisor(pivot_row[k]));
      }
      if (members::rank() == 0) shared_.steps[k] = step;

#pragma unroll
      for (int r = 0; r < lane_rows; ++r) {
        const T multiplier = tag_[r] >= open_flag ? rows_[r][k] * step.values[0] : T{0};
        // The check sums whole rows of U, so for it column k is cleared too, to rounding.
#pragma unroll
        for (int j = Checked ? k : k + 1; j <= b_column; ++j) {
          rows_[r][j] = multiply_add(-multiplier, pivot_row[j], rows_[r][j]);
        }
        if constexpr (Checked) {
          rows_[r][probe_column] =
              prober::substitute(rows_[r][probe_column], multiplier, step.values[1]);
        }
      }
    }
    __syncwarp();  // The pivot rows' memory is about to be reused.
  }

  /// Entry `k` of x and of the probe's solution, once its row is finished.
  __device__ PIVLET_INLINE row_tail unknowns(int k) const {
    const row_tail sums = shared_.finished_rows[k];
    const step_record step = shared_.steps[k];
    row_tail solved{sums.values[0] * step.values[0]};
    if constexpr (Checked) {
      solved.values[1] =
          prober::divide(prober::add_source(sums.values[1], step.values[1]), step.values[0]);
    }
    return solved;
  }

  /// The unknown that goes to a row of x. Padding repeats the first real one, which changes no
  /// maximum. A branch here would draw the check's sums after it, and keep all their operands in
  /// registers.
  __device__ PIVLET_INLINE int own_step(int r) const {
    return row_index(r) >= padding_ ? row_index(r) : padding_;
  }

  /// A column at a time. A finished row goes on summing, but is not read again.
  __device__ PIVLET_INLINE void substitute_back() {
    row_tail sums[std::size_t{lane_rows}];
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) sums[r] = {rows_[r][b_column]};
#pragma unroll
    for (int k = capacity - 1; k >= 0; --k) {
      if (is_padding(k)) continue;
#pragma unroll
      for (int r = 0; r < lane_rows; ++r) {
        row_tail finished = sums[r];
        if constexpr (Checked)
          finished.values[1] = prober::limit_cancellation(finished.values[1], growth_[r]);
        if (tag_[r] == static_cast<unsigned>(k)) shared_.finished_rows[k] = finished;
      }
      __syncwarp();
      const row_tail solved = unknowns(k);
#pragma unroll
      for (int r = 0; r < lane_rows; ++r) {
        sums[r].values[0] = multiply_add(-rows_[r][k], solved.values[0], sums[r].values[0]);
        if constexpr (Checked) {
          sums[r].values[1] = prober::substitute(sums[r].values[1], rows_[r][k], solved.values[1]);
          growth_[r] =
              multiply_add(magnitude(rows_[r][k]), magnitude(solved.values[1]), growth_[r]);
        }
      }
    }
  }

  __device__ PIVLET_INLINE bool finish_unchecked(T* x) const {
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) x[r] = unknowns(own_step(r)).values[0];
    return all_usable_;
  }

  /// Of this lane's rows, with x from shared memory.
  __device__ PIVLET_INLINE residual_evidence<T> find_residuals(const T* a, const T* b,
                                                               const T* row_scales, T unit) const {
    T x[std::size_t{capacity}];
    read_pieces<wide>(shared_.x, x, 0, capacity);
    residual_evidence<T> evidence(capacity - padding_);
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      T entries[std::size_t{capacity}];
      read_pieces<wide>(a + r * capacity, entries, 0, capacity);
      row_residual<T> row{b[r] * reciprocal_of_power(unit)};
#pragma unroll
      for (int j = 0; j < capacity; ++j) row.subtract(entries[j], x[j]);
      evidence.add_row(row, row_scales[r]);
    }
    return evidence;
  }

  /// Each lane gathers the evidence of its own rows, and they vote.
  __device__ PIVLET_INLINE bool finish_checked(T* x, const T* a, const T* b) const {
    const T unit = unit_for(largest_b_);
    factor_evidence<T> factors;
    T row_scales[std::size_t{lane_rows}];
    T largest_x = 0;
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      const row_tail solved = unknowns(own_step(r));
      row_scales[r] = shared_.row_scales[row_index(r)];
      shared_.x[row_index(r)] = solved.values[0];
      x[r] = solved.values[0] * unit;
      largest_x = larger(largest_x, magnitude(solved.values[0]));
      factors.add_row(shared_.steps[own_step(r)].values[1], solved.values[1], growth_[r]);
    }
    largest_x = members::largest(largest_x);
    factors.largest_probe = members::largest(factors.largest_probe);
    __syncwarp();
    return members::all(is_certified<capacity>(factors, find_residuals(a, b, row_scales, unit),
                                               largest_x, largest_b_, unit));
  }

  storage& shared_;
  int padding_;
  T rows_[std::size_t{lane_rows}][std::size_t{capacity} + extra_columns];
  unsigned tag_[std::size_t{lane_rows}];
  bool all_usable_ = true;

  // For the check only.
  T growth_[std::size_t{lane_rows}] = {};  // This lane's rows of |U| |z|.
  T largest_b_;
};

}  // namespace pivlet::detail::group

#endif
