// The quotients in the gradients of eigenvectors and of singular vectors.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/orthogonal/defaults.hpp"

PIVLET_NAMESPACE_BEGIN(detail::orthogonal)

/// Divides by gaps between values. Across a gap that the rounding of the largest value could
/// explain, the vectors may not be determined.
///
/// Such a term is dropped if its numerator is noise too, as for any function of the space that the
/// vectors span, or if the two values are equal beside their own size. Otherwise it is kept: a
/// matrix whose columns have unequal units has small values that are both distinct and accurate.
template <class R>
class gap_divisor {
  using T = scalar_of<R>;

 public:
  /// For this member's quotients.
  mask_of<R> is_determined{true};

  PIVLET_HOST_DEVICE PIVLET_INLINE gap_divisor(R largest_value, int size)
      : noise_(32 * square_root(static_cast<T>(size)) * real_traits<T>::unit_roundoff),
        smallest_(noise_in(largest_value)) {}

  /// `1 / (first - second)`, or 0. The gradients of those two vectors have the size `gradients`.
  PIVLET_HOST_DEVICE PIVLET_INLINE R over(R first, R second, R numerator, R gradients) {
    const R gap = opaque(first - second);
    const auto is_clear = is_smaller(smallest_, gap);
    is_determined = both(is_determined, either(is_clear, is_zero(gradients)));
    const auto is_wanted = both(is_smaller(noise_in(larger_magnitude(first, second)), gap),
                                is_smaller(opaque(gradients * noise_), numerator));
    return opaque(select(either(is_clear, is_wanted), reciprocal(gap), constant<R>(0)));
  }

 private:
  PIVLET_HOST_DEVICE PIVLET_INLINE R noise_in(R value) const {
    return multiply_add(magnitude(value), noise_, R(+real_traits<T>::smallest_normal));
  }

  R noise_;
  R smallest_;
};

/// Sets `sizes(j)` to the largest part in column j. Ends with a `sync`.
template <class Context, class Entry, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void measure_columns(const Context& context, int rows, int columns,
                                                      Entry entry, array_view<R> sizes) {
  context.for_each(0, columns, [&](int j) PIVLET_INLINE_LAMBDA {
    sizes(j) = largest_in_turn(context, rows,
                               [&](int i) PIVLET_INLINE_LAMBDA { return exact_size(entry(i, j)); });
  });
  context.sync();
}

PIVLET_NAMESPACE_END
