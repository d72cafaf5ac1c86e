// A block's factors of a matrix whose rows were scaled first, so that their units do not choose the
// pivots.
#pragma once

#include "pivlet/detail/base/arithmetic.hpp"
#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/gpu/subwarp.hpp"
#include "pivlet/detail/lu/block_factors.hpp"
#include "pivlet/detail/lu/block_memory.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

template <class T, class Kernel>
class scaled_block_factors;

#if defined(__CUDACC__)

template <class T, class Kernel>
class scaled_block_factors : public block_factors<T, Kernel> {
  using members = block_members<Kernel>;
  static constexpr int chunk = block_memory<T>::phase_steps;
  static constexpr int own_rows = Kernel::rows_per_lane;

 public:
  using block_factors<T, Kernel>::block_factors;
  using matrix = strided_matrix<const T>;

  /// Scales the rows and factors them. Returns whether `a` is finite, and far from overflow.
  __device__ PIVLET_INLINE bool compute(matrix a) const {
    this->load(a);
    if (!members::all(scale_rows())) return false;
    members::sync();
    measure_columns();
    this->template factor<false>();
    return true;
  }

  /// Row `k`'s share of a bound on |E| z, over z's entry `k`. No multiplier exceeds 1, so each row
  /// of |L| D |U| z is at most D |U| z's sum. In each row of |U| z, the diagonal's term is at least
  /// half.
  __device__ PIVLET_INLINE T drift_weight(int k, T /*column_size*/) const {
    return acceptance::elimination_error<T>(k) * (2 * magnitude(this->row(k)[k]));
  }

  /// What takes a solution with the factors to one with the row-scaled matrix.
  __device__ PIVLET_INLINE static T unit_of_unknown(T /*column_size*/) { return 1; }

 private:
  /// Scales this thread's rows, and pads them with zeros. Returns whether their sums are in range.
  __device__ PIVLET_INLINE bool scale_rows() const {
    bool is_in_range = true;
    PIVLET_ROLLED
    for (int r = 0; r < own_rows && this->has_row(r); ++r) {
      T* row = this->row(members::row(r));
      this->pad(row);
      T sum = 0;
      this->for_each_chunk(row, [&](int /*start*/, const T* entries) {
#pragma unroll
        for (int j = 0; j < chunk; ++j) sum += magnitude(entries[j]);
      });
      is_in_range = both(is_in_range, is_far_from_overflow(sum));
      const T scale = reciprocal_of_power(unit_of(sum));
      this->for_each_chunk(row, [&](int start, T* entries) {
#pragma unroll
        for (int j = 0; j < chunk; ++j) entries[j] *= scale;
        write_pieces<chunk>(row + start, entries);
      });
      this->row_scale(members::row(r)) = scale;
    }
    return is_in_range;
  }

  /// max(size, |entry|). It keeps only a double's high word, as the result only weights an
  /// estimate.
  __device__ PIVLET_INLINE static T roughly_larger(T size, T entry) {
    if constexpr (std::is_same_v<T, float>) {
      return larger(size, magnitude(entry));
    } else {
      return __hiloint2double(most(__double2hiint(size), __double2hiint(entry) & INT32_MAX), 0);
    }
  }

  __device__ PIVLET_INLINE void measure_columns() const {
    T sizes[std::size_t{own_rows}] = {};
    const T* entries = this->row(0) + members::rank();
#pragma unroll 8
    for (int i = 0; i < this->order(); ++i, entries += this->pitch()) {
#pragma unroll
      for (int r = 0; r < own_rows; ++r)
        sizes[r] = roughly_larger(sizes[r], entries[r * Kernel::lanes]);
    }
    members::sync();  // Threads past the order have been reading the row prefixes.
#pragma unroll
    for (int r = 0; r < own_rows; ++r) {
      if (this->has_row(r)) this->column_size(members::row(r)) = sizes[r];
    }
  }
};

#endif

PIVLET_NAMESPACE_END
