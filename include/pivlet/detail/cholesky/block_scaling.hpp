// A block's factors of a positive definite matrix, in the form that lu/block_check.hpp judges.
//
// It factors H = D A D, whose diagonal lies between 1 and 4. With d the least entry of D, the
// row-scaled matrix d D A is H d D^-1, so H's factors solve with it, in other units.
#pragma once

#include "pivlet/detail/base/arithmetic.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/hermitian_matrix.hpp"
#include "pivlet/detail/cholesky/positive.hpp"
#include "pivlet/detail/lu/block_factors.hpp"
#include "pivlet/detail/lu/block_memory.hpp"
#include "pivlet/detail/triangular/acceptance.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

template <class T, class Kernel>
class definite_block_factors;

#if defined(__CUDACC__)

template <class T, class Kernel>
class definite_block_factors : public block_factors<T, Kernel> {
  using members = block_members<Kernel>;
  using traits = real_traits<T>;
  static constexpr int chunk = block_memory<T>::phase_steps;

 public:
  using block_factors<T, Kernel>::block_factors;
  using matrix = hermitian_matrix<T>;

  /// Returns whether every pivot is positive, and no underflow matters.
  __device__ PIVLET_INLINE bool compute(const matrix& a) {
    this->load(a);
    if (!scale()) return false;
    this->template factor<true>();
    bool are_positive = true;
    for_own_rows([&](int i) {
      are_positive = both(are_positive, is_positive_above(this->row(i)[i], traits::unit_roundoff));
    });
    return members::all(are_positive);
  }

  /// As in lu/block_scaling.hpp. No entry of H's |L| |U| is much above 4. The bound covers the
  /// symmetric matrix that U stands for, which is definite, and every matrix between that and H.
  __device__ PIVLET_INLINE T drift_weight(int k, T column_size) const {
    return column_size * (4 * acceptance::given_factors_error<T>(k + 1));
  }

  __device__ PIVLET_INLINE static T unit_of_unknown(T column_size) {
    return reciprocal_of_power(column_size);
  }

  __device__ PIVLET_INLINE bool seems_definite(T inverse_norm) const {
    return acceptance::is_nonsingular(acceptance::estimated_definite_drift(
        this->order(), norm_, inverse_norm, acceptance::definite_margin<T>));
  }

 private:
  /// Beside this diagonal, the subnormal entries that fast math flushes are far under the margin.
  static constexpr T smallest_diagonal = 4096 * traits::smallest_safe;

  __device__ PIVLET_INLINE static bool is_positive_above(T value, T floor) {
    return both(is_positive(value), is_smaller(floor, value));
  }

  template <class Visit>
  __device__ PIVLET_INLINE void for_own_rows(Visit visit) const {
    PIVLET_ROLLED
    for (int r = 0; r < Kernel::rows_per_lane && this->has_row(r); ++r) visit(members::row(r));
  }

  /// Makes H, padded with zeros. The row scales are then d D, and the column sizes d D^-1.
  __device__ PIVLET_INLINE bool scale() {
    bool is_in_range = true;
    T largest_root = 0;
    for_own_rows([&](int i) {
      const T entry = this->row(i)[i];
      is_in_range = both(is_in_range, both(is_positive_above(entry, smallest_diagonal),
                                           is_far_from_overflow(entry)));
      this->row_scale(i) = cholesky::scale_for(entry);
      largest_root = larger_magnitude(largest_root, reciprocal_of_power(this->row_scale(i)));
      this->pad(this->row(i));
    });
    largest_root = this->template largest_magnitude<false>(largest_root);
    members::sync();
    T* const scales = this->shared_row();
    for_own_rows([&](int i) { scales[i] = this->row_scale(i); });
    if (members::rank() == 0) this->pad(scales);
    members::sync();
    T norm = 0;
    for_own_rows([&](int i) {
      const T own_scale = this->row_scale(i);
      const T size = reciprocal_of_power(own_scale * largest_root);
      is_in_range = both(is_in_range, is_smaller(+traits::smallest_safe, size * size));
      this->column_size(i) = size;
      this->row_scale(i) = own_scale * (own_scale * size);
      T sum = 0;
      this->for_each_chunk(this->row(i), [&](int start, T* entries) {
        T of_columns[std::size_t{chunk}];
        read_pieces<chunk>(scales + start, of_columns);
#pragma unroll
        for (int j = 0; j < chunk; ++j)
          sum += magnitude(entries[j] *= opaque(own_scale * of_columns[j]));
        write_pieces<chunk>(this->row(i) + start, entries);
      });
      norm = larger_magnitude(norm, sum);
    });
    norm_ = this->template largest_magnitude<true>(norm);
    return members::all(both(is_in_range, is_far_from_overflow(norm_)));
  }

  T norm_ = 0;  // Of H: its largest sum of magnitudes along a row.
};

#endif

PIVLET_NAMESPACE_END
