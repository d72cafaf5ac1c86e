// The careful path's scratch memory, and the team that shares it.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/exponent.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/context/lean_team.hpp"
#include "pivlet/detail/context/scratch.hpp"
#include "pivlet/detail/context/solo_team.hpp"
#include "pivlet/layout.hpp"

PIVLET_NAMESPACE_BEGIN(detail::careful)

inline constexpr int value_vectors = 3;
inline constexpr int real_vectors = 3;
inline constexpr int integer_vectors = 7;

/// The low bits of a key that hold a row's or a column's index.
inline constexpr int index_bits = 9;
inline constexpr int index_mask = (1 << index_bits) - 1;
static_assert(largest_order - 1 <= index_mask);

/// The upper half of a magnitude's bits. It orders numbers with NaN on top, in a key that a warp
/// reduces in one instruction.
PIVLET_HOST_DEVICE PIVLET_INLINE int leading_bits(double value) {
  return static_cast<int>(magnitude_bits(value) >> 32);
}
inline constexpr int leading_mantissa_bits = real_traits<double>::mantissa_bits - 32;

/// For elements that are computed as `V`.
template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size workspace_size(int n) {
  return {0, bytes_for<widened<V>>(n * (value_vectors + pitch_for(n))) +
                 bytes_for<int>(n * (2 * real_vectors + integer_vectors))};
}

/// A `lean_team` only solves, and keeps no pivots. So the search of its balancing, and f, can
/// borrow the value vectors.
inline constexpr int lean_real_vectors = 2;
inline constexpr int lean_integer_vectors = 4;

/// `padded_order` is the team's, or 0.
PIVLET_HOST_DEVICE constexpr scratch_size lean_workspace_size(int order, int padded_order,
                                                              int rhs_count) {
  const int n = padded_order != 0 ? padded_order : order;
  const int of_matrices = padded_order != 0 ? 2 * n : pitch_for(n);
  const int vectors = value_vectors * rhs_count + lean_real_vectors;
  return {
      0, bytes_for<double>(n * (of_matrices + vectors)) + bytes_for<int>(n * lean_integer_vectors)};
}

/// The size for any team.
template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size workspace_size(scratch_shapes shapes) {
  return shapes.is_lean ? lean_workspace_size(shapes.order, shapes.fixed_order, shapes.rhs_count)
                        : workspace_size<V>(shapes.order);
}

/// Names the parts of the scratch memory. A vector has `order()` entries, and a panel has that many
/// rows of `rhs_count`. `W` is double or complex double. If `is_padded`, the system is extended
/// with the identity to a fixed order, so that all loops and offsets are constants.
template <class Team, class W>
class workspace : public team_traits<Team> {
 public:
  using value = W;
  using team_traits<Team>::is_lean;
  using team_traits<Team>::padded_order;
  using team_traits<Team>::rhs_count;
  static constexpr bool is_solo = std::is_base_of_v<solo_team, Team>;
  static constexpr bool is_padded = padded_order != 0;
  /// Whether the team is a batch call's CPU thread, which has SIMD matrix products, and a stack
  /// large enough for panels of the matrix.
  static constexpr bool works_in_panels =
      !team_traits<Team>::is_lean && is_solo && !std::is_same_v<solo_team, Team>;

  PIVLET_HOST_DEVICE workspace(Team team, void* memory, int order)
      : team_(team), values_(static_cast<W*>(memory)), n_(order) {}

  PIVLET_HOST_DEVICE int order() const { return is_padded ? padded_order : n_; }
  /// The order without the padding.
  PIVLET_HOST_DEVICE int given_order() const { return n_; }
  PIVLET_HOST_DEVICE bool is_given(int index) const { return !is_padded || index < n_; }

  PIVLET_HOST_DEVICE const Team& team() const { return team_; }
  /// This member's share of the rows, or of the columns.
  PIVLET_HOST_DEVICE auto share() const { return team_.share(0, order()); }
  PIVLET_HOST_DEVICE void sync() const { team_.sync(); }
  /// The largest of the members' values. Also a `sync`.
  PIVLET_HOST_DEVICE int largest(int key) const { return static_cast<int>(team_.largest(key)); }
  /// Whether any member's condition holds. Also a `sync`.
  PIVLET_HOST_DEVICE bool anywhere(bool condition) const { return largest(condition ? 1 : 0) != 0; }

  /// Each member visits every index.
  template <class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE void repeat(Visit visit) const {
    if constexpr (is_padded) {
      PIVLET_UNROLL(fixed_extent<padded_order>)
      for (int j = 0; j < padded_order; ++j) visit(j);
    } else {
      const int n = n_;
      PIVLET_ROLLED
      for (int j = 0; j < n; ++j) visit(j);
    }
  }

  /// The members share a matrix's entries.
  template <class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE void for_each_entry(Visit visit) const {
    if constexpr (is_padded) {
      share_entries<padded_order>(visit);
    } else if constexpr (is_solo) {
      solo_team::for_each_entry(n_, n_, visit);
    } else {
      for (const int j : share()) repeat([&](int i) PIVLET_INLINE_LAMBDA { visit(i, j); });
    }
  }

  /// The members share a panel's entries.
  template <class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE void for_each_in_panel(Visit visit) const {
    share_entries<rhs_count>(visit);
  }

  // Balancing: entry (i, j) is scaled by 2^(row_exponents[i] + column_exponents[j]).
  PIVLET_HOST_DEVICE int* row_exponents() const { return integers(0); }
  PIVLET_HOST_DEVICE int* column_exponents() const { return integers(1); }
  PIVLET_HOST_DEVICE int* distance() const { return of_search(0); }
  PIVLET_HOST_DEVICE int* previous_column() const { return of_search(1); }
  PIVLET_HOST_DEVICE int* visited() const { return of_search(2); }
  /// The binary exponents of the given matrix's entries, until the tableau overwrites them.
  PIVLET_HOST_DEVICE array_view<int> entry_exponents() const {
    return {reinterpret_cast<int*>(tableau().data), order(), 1};
  }

  // A pairing of rows with columns, or `unpaired`: first the matching, later the pivots.
  static constexpr int unpaired = -1;
  PIVLET_HOST_DEVICE int* row_of_column() const { return integers(2); }
  PIVLET_HOST_DEVICE int* column_of_row() const { return integers(3); }

  /// The balanced matrix, which recovery/tableau.hpp inverts in place.
  PIVLET_HOST_DEVICE array_view<W> tableau() const {
    return {values(value_vectors * rhs_count), pitch(), 1};
  }
  /// A second copy of the balanced matrix, which only a padded workspace has.
  PIVLET_HOST_DEVICE array_view<W> balanced_copy() const {
    return {values(value_vectors * rhs_count + pitch()), pitch(), 1};
  }
  /// The tableau's pivots, by column, until refinement begins.
  PIVLET_HOST_DEVICE W* pivots() const { return solution().data; }

  // Refinement, in the balanced system. A correction and the weights take turns in one panel.
  PIVLET_HOST_DEVICE array_view<W> residual() const { return {values(0), rhs_count, 1}; }
  PIVLET_HOST_DEVICE array_view<W> solution() const { return {values(rhs_count), rhs_count, 1}; }
  PIVLET_HOST_DEVICE array_view<W> correction() const {
    return {values(2 * rhs_count), rhs_count, 1};
  }
  PIVLET_HOST_DEVICE array_view<double> weight() const {
    return {reinterpret_cast<double*>(correction().data), rhs_count, 1};
  }

  // The sensitivity |R| |A| |x|, and the f, e and G e of recovery/error_bound.hpp. The first two
  // come after the last refinement, and the sensitivity lasts only until the proof.
  PIVLET_HOST_DEVICE double* sensitivity() const {
    return reinterpret_cast<double*>(residual().data);
  }
  PIVLET_HOST_DEVICE double* first_order_error() const {
    return is_lean ? reinterpret_cast<double*>(solution().data) : reals(2);
  }
  PIVLET_HOST_DEVICE double* error_bound() const { return reals(0); }
  PIVLET_HOST_DEVICE double* second_order_error() const { return reals(1); }

 private:
  template <int Columns, class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE void share_entries(Visit visit) const {
    if constexpr (is_solo) {
      solo_team::for_each_entry(order(), Columns, visit);
    } else {
      for (const int k : team_.share(0, order() * Columns)) visit(k / Columns, k % Columns);
    }
  }

  PIVLET_HOST_DEVICE int pitch() const { return is_padded ? padded_order : pitch_for(n_); }
  PIVLET_HOST_DEVICE W* values(int index) const {
    return values_ + std::ptrdiff_t{index * order()};
  }
  PIVLET_HOST_DEVICE double* reals(int index) const {
    const int matrices = is_padded ? 2 : 1;
    return reinterpret_cast<double*>(values(value_vectors * rhs_count + matrices * pitch())) +
           std::ptrdiff_t{index * order()};
  }
  PIVLET_HOST_DEVICE int* integers(int index) const {
    return reinterpret_cast<int*>(reals(is_lean ? lean_real_vectors : real_vectors)) +
           std::ptrdiff_t{index * order()};
  }
  PIVLET_HOST_DEVICE int* of_search(int index) const {
    return is_lean ? reinterpret_cast<int*>(values(0)) + std::ptrdiff_t{index * order()}
                   : integers(lean_integer_vectors + index);
  }

  Team team_;
  W* values_;
  int n_;
};

PIVLET_NAMESPACE_END
