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

/// A system smaller than `Shape::capacity` sits in the last rows and columns, with zeros before
/// it. The first steps, which are the dearest, can then be skipped.
template <class T, class Shape, bool Checked>
class solver {
  static constexpr int capacity = Shape::capacity;
  static constexpr int lane_rows = Shape::rows_per_lane;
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

  using members = lanes<Shape::lanes>;
  using prober = probe<T, capacity>;

  /// What back substitution needs of a step: the pivot's reciprocal, and the probe's entry.
  using step_record = piece<T, extra_columns>;
  /// A row's sums in back substitution: for x, for the probe, and of the growth.
  using row_sums = piece<T, !Checked ? 1 : prober::is_bound ? 2 : 4>;

 public:
  /// Shared memory for one group. Buffers come in pairs, so that a step needs one barrier.
  struct alignas(16) storage {
    T pivot_row[2][std::size_t{capacity} + wide];
    row_sums finished_row[2];
    step_record steps[std::size_t{capacity}];
  };

  /// `a` and `b` are this lane's rows, in shared memory. Every lane gets all of x. Returns whether
  /// the result is certified or, if unchecked, whether every pivot was usable.
  __device__ PIVLET_INLINE static bool run(storage& shared, int order, const T* a, const T* b,
                                           T (&x)[capacity]) {
    solver system(shared, order);
    system.load(a, b);
    if constexpr (Checked) system.scale();
    const bool usable = system.triangulate();
    const factor_evidence<T> factors = system.substitute_back(x);
    if constexpr (Checked) {
      return system.certify(a, factors, x);
    } else {
      return usable;
    }
  }

 private:
  __device__ PIVLET_INLINE solver(storage& shared, int order)
      : shared_(shared), padding_(capacity - order) {}

  __device__ PIVLET_INLINE static int row_index(int r) { return members::rank() * lane_rows + r; }

  /// Whether a row, column or step is padding. Most are known not to be at compile time.
  __device__ PIVLET_INLINE bool is_padding(int index) const {
    return index < capacity - Shape::smallest_order && index < padding_;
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
    unit_ = unit_for(largest_b_);
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      T sum = magnitude(rows_[r][0]);
#pragma unroll
      for (int j = 1; j < capacity; ++j) sum += magnitude(rows_[r][j]);
      row_scale_[r] = row_scale_for(sum);
      lifted_b_[r] = rows_[r][b_column] * reciprocal_of_power(unit_);
#pragma unroll
      for (int j = 0; j < capacity; ++j) rows_[r][j] *= row_scale_[r];
      rows_[r][b_column] = lifted_b_[r] * row_scale_[r];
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

  __device__ PIVLET_INLINE bool triangulate() {
    bool usable = true;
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
        usable = both(usable, is_usable_divisor(pivot_row[k]));
      }
      if (members::rank() == 0) shared_.steps[k] = step;

#pragma unroll
      for (int r = 0; r < lane_rows; ++r) {
        const T multiplier = tag_[r] >= open_flag ? rows_[r][k] * step.values[0] : T{0};
#pragma unroll
        for (int j = k + 1; j <= b_column; ++j) {
          rows_[r][j] = multiply_add(-multiplier, pivot_row[j], rows_[r][j]);
        }
        if constexpr (Checked) {
          rows_[r][probe_column] =
              prober::substitute(rows_[r][probe_column], multiplier, step.values[1]);
        }
      }
    }
    return usable;
  }

  /// A column at a time. A row that has given its unknown goes on summing garbage, unread.
  __device__ PIVLET_INLINE factor_evidence<T> substitute_back(T (&x)[capacity]) {
    factor_evidence<T> evidence;
    row_sums sums[std::size_t{lane_rows}];
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) sums[r] = {rows_[r][b_column]};
#pragma unroll
    for (int k = capacity - 1; k >= 0; --k) {
      x[k] = 0;
      if (is_padding(k)) continue;
#pragma unroll
      for (int r = 0; r < lane_rows; ++r) {
        if (tag_[r] == static_cast<unsigned>(k)) shared_.finished_row[k % 2] = sums[r];
      }
      __syncwarp();
      const row_sums finished = shared_.finished_row[k % 2];
      const step_record step = shared_.steps[k];

      x[k] = finished.values[0] * step.values[0];
#pragma unroll
      for (int r = 0; r < lane_rows; ++r) {
        sums[r].values[0] = multiply_add(-rows_[r][k], x[k], sums[r].values[0]);
      }
      if constexpr (Checked) substitute_probe(k, finished, step, sums, evidence);
    }
    return evidence;
  }

  __device__ PIVLET_INLINE void substitute_probe(int k, const row_sums& finished,
                                                 const step_record& step, row_sums* sums,
                                                 factor_evidence<T>& evidence) const {
    T growth = 0;
    if constexpr (!prober::is_bound) growth = finished.values[2];
    const T entry =
        prober::finish_row(finished.values[1], growth, step.values[1], step.values[0], evidence);
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      sums[r].values[1] = prober::substitute(sums[r].values[1], rows_[r][k], entry);
      if constexpr (!prober::is_bound) {
        sums[r].values[2] = prober::add_growth(sums[r].values[2], rows_[r][k], entry);
      }
    }
  }

  /// Each lane judges its own rows of the residual. Returns x to the caller's unit.
  __device__ PIVLET_INLINE bool certify(const T* a, const factor_evidence<T>& factors,
                                        T (&x)[capacity]) const {
    residual_evidence<T> evidence(capacity - padding_);
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      T original[std::size_t{capacity}];
      read_pieces<wide>(a + r * capacity, original, 0, capacity);
      row_residual<T> row{lifted_b_[r]};
#pragma unroll
      for (int j = 0; j < capacity; ++j) row.subtract(original[j], x[j]);
      if (row_index(r) >= padding_) evidence.add_row(row, row_scale_[r]);
    }
    T largest_x = 0;
#pragma unroll
    for (int j = 0; j < capacity; ++j) {
      largest_x = larger(largest_x, magnitude(x[j]));
      x[j] *= unit_;
    }
    return members::all(is_certified<capacity>(factors, evidence, largest_x, largest_b_, unit_));
  }

  storage& shared_;
  int padding_;
  T rows_[std::size_t{lane_rows}][std::size_t{capacity} + extra_columns];
  unsigned tag_[std::size_t{lane_rows}];

  // For the check only.
  T row_scale_[std::size_t{lane_rows}];
  T lifted_b_[std::size_t{lane_rows}];
  T largest_b_;
  T unit_;
};

}  // namespace pivlet::detail::group

#endif
