// The quotients in the gradients of eigenvectors and of singular vectors.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/orthogonal/defaults.hpp"

PIVLET_NAMESPACE_BEGIN(detail::orthogonal)

/// Divides by gaps between values. Across a gap that rounding could explain, the vectors are not
/// determined. That term is dropped, which is right for any function of the space that they span.
template <class R>
class gap_divisor {
  using T = scalar_of<R>;

 public:
  /// For this member's quotients.
  mask_of<R> is_determined{true};

  PIVLET_HOST_DEVICE PIVLET_INLINE gap_divisor(R largest_value, int size)
      : smallest_(
            multiply_add(largest_value,
                         R(32 * square_root(static_cast<T>(size)) * real_traits<T>::unit_roundoff),
                         R(+real_traits<T>::smallest_normal))) {}

  /// `1 / gap`, or 0. It `matters` if either vector has a gradient.
  PIVLET_HOST_DEVICE PIVLET_INLINE R over(R gap, mask_of<R> matters) {
    const auto is_clear = is_smaller(smallest_, gap);
    is_determined = both(is_determined, either(is_clear, !matters));
    return opaque(select(is_clear, reciprocal(gap), constant<R>(0)));
  }

 private:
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
