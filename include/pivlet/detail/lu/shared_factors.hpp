// How the LU family's solves make a `shared_system`. Each is a `Source` for `shared_solve`, and its
// matrix is the first operand.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/lu/factor.hpp"
#include "pivlet/detail/triangular/shared_proof.hpp"

PIVLET_NAMESPACE_BEGIN(detail::lu)

struct factors_of_matrix {
  static constexpr bool is_factored = false;

  template <class Context>
  PIVLET_HOST_DEVICE PIVLET_INLINE static auto matrix(const Context& context) {
    return context.read_square(0);
  }

  /// A checked solve scales the rows while it factors, so that their units do not choose the
  /// pivots.
  template <bool Checked, class Context, class V, class T = part_of<V>>
  PIVLET_HOST_DEVICE PIVLET_INLINE static bool load(Context context, shared_system<V>& system) {
    const int n = context.order();
    const array_view<V> lu = system.square();
    const array_view<T> pivots = context.template column<T>();
    const array_view<T> scales = context.template column<T>();
    const auto a = matrix(context);
    context.for_each_of(a, n, n, [&](int i, int j) { lu(i, j) = a.get(i, j); });
    context.sync();
    if constexpr (Checked) {
      sum_magnitudes(context, lu,
                     [&](int i, T sum) { scales(i) = reciprocal_of_power(unit_of(sum)); });
      scale_rows(context, lu, scales, lu);
    }
    factor(context, lu, pivots);
    describe_factors(context, system, diagonal_kind::unit, diagonal_kind::stored, pivots.data);
    if constexpr (Checked) {
      // With D holding the scales in their new order, the factors of A are D^-1 L D and D^-1 U.
      const array_view<T> reordered = pivots;
      context.for_each(0, n, [&](int i) { reordered(system.place_of(i)) = scales(i); });
      context.sync();
      context.for_each(0, n, [&](int i) {
        const T unscale = reciprocal_of_power(reordered(i));
        PIVLET_ROLLED
        for (int j = 0; j < n; ++j)
          lu(i, j) = lu(i, j) * (j < i ? opaque(unscale * reordered(j)) : unscale);
      });
      context.sync();
    }
    return has_nonzero_diagonal(context, lu);
  }
};

/// LU factors and their pivots, or else one triangle. The options may transpose either.
template <bool HasPivots>
struct given_triangles {
  static constexpr bool is_factored = true;

  template <bool Checked, class Context, class V, class T = part_of<V>>
  PIVLET_HOST_DEVICE PIVLET_INLINE static bool load(Context context, shared_system<V>& system) {
    const int n = context.order();
    const auto& chosen = context.options();
    const bool is_transposed = chosen.transposed != transposition::none;
    triangles<strided_matrix<const V>> given{context.read_square(0), diagonal_kind::unit,
                                             diagonal_kind::stored};
    const array_view<T> pivots = context.template column<T>();
    if constexpr (HasPivots) {
      bool are_valid = true;
      context.for_each(0, n, [&](int k) {
        const int row = context.template operand<const int>(1)(k);
        are_valid = are_valid && row >= 1 && row <= n;
        pivots(k) = static_cast<T>(row) - 1;
      });
      if (!context.all(are_valid)) return false;
    } else {
      const diagonal_kind kind =
          chosen.stored_diagonal == diagonal::unit ? diagonal_kind::unit : diagonal_kind::stored;
      given.lower = chosen.is_upper() ? diagonal_kind::absent : kind;
      given.upper = chosen.is_upper() ? kind : diagonal_kind::absent;
    }
    if (is_transposed) given = given.transposed();

    const bool has_diagonal =
        given.lower == diagonal_kind::stored || given.upper == diagonal_kind::stored;
    context.for_each_of(given.entries, n, n, [&](int i, int j) {
      const bool is_read =
          i == j ? has_diagonal : (j < i ? given.lower : given.upper) != diagonal_kind::absent;
      const V entry = is_read ? given.entries.get(i, j) : constant<V>(i == j ? 1 : 0);
      system.square()(i, j) =
          chosen.transposed == transposition::conjugate_transposed ? conjugate(entry) : entry;
    });
    describe_factors(context, system, given.lower, given.upper, HasPivots ? pivots.data : nullptr,
                     is_transposed);
    return has_nonzero_diagonal(context, system.square());
  }
};

PIVLET_NAMESPACE_END
