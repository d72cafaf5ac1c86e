// The careful path's scratch memory, and the team that shares it.
#pragma once

#include "pivlet/core/config.hpp"
#include "pivlet/core/layout.hpp"
#include "pivlet/core/strided_matrix.hpp"
#include "pivlet/core/tile.hpp"
#include "pivlet/scope/scratch.hpp"
#include "pivlet/scope/solo_team.hpp"
#include "pivlet/thread/exponent.hpp"

namespace pivlet::PIVLET_DETAIL::careful {

inline constexpr int value_vectors = 3;
inline constexpr int real_vectors = 5;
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

/// For a real `tuned_team` with a fixed order.
PIVLET_HOST_DEVICE constexpr std::size_t padded_workspace_bytes(int n, int sides) {
  const int vectors = value_vectors * sides + real_vectors + 2 * (sides - 1);
  return bytes_for<double>(n * (2 * n + vectors)) + bytes_for<int>(n * integer_vectors);
}

/// The team of a tuned routine, whose orders are small. Unless `Order` is 0, the system is padded
/// to that order with the identity, so that all loops and offsets are constants; the balanced
/// matrix is then kept, and `Sides` right-hand sides are refined at once.
template <class Team, int Order, int Sides>
struct tuned_team : Team {};

template <class Team>
struct team_plan {
  static constexpr bool is_tuned = false;
  static constexpr int padded_order = 0;
  static constexpr int sides = 1;
};

template <class Team, int Order, int Sides>
struct team_plan<tuned_team<Team, Order, Sides>> {
  static constexpr bool is_tuned = true;
  static constexpr int padded_order = Order;
  static constexpr int sides = Sides;
};

/// Names the parts of the scratch memory. A vector has `order()` entries, and a block has that many
/// rows of `sides`. `W` is double or complex double.
template <class Team, class W>
class workspace : public team_plan<Team> {
 public:
  using value = W;
  using team_plan<Team>::padded_order;
  using team_plan<Team>::sides;
  static constexpr bool is_solo = std::is_base_of_v<solo_team, Team>;
  static constexpr bool is_padded = padded_order != 0;
  /// Whether the team is a CPU thread that improves on `solo_team`: it has SIMD products, and a
  /// stack to hold panels.
  static constexpr bool works_in_panels =
      !team_plan<Team>::is_tuned && is_solo && !std::is_same_v<solo_team, Team>;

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

  /// The members share a block's entries.
  template <class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE void for_each_in_block(Visit visit) const {
    share_entries<sides>(visit);
  }

  // Balancing: entry (i, j) is scaled by 2^(row_exponents[i] + column_exponents[j]).
  PIVLET_HOST_DEVICE int* row_exponents() const { return integers(0); }
  PIVLET_HOST_DEVICE int* column_exponents() const { return integers(1); }
  PIVLET_HOST_DEVICE int* distance() const { return integers(2); }
  PIVLET_HOST_DEVICE int* previous_column() const { return integers(3); }
  PIVLET_HOST_DEVICE int* visited() const { return integers(4); }
  /// Of the given matrix, until the tableau takes their place.
  PIVLET_HOST_DEVICE array_view<int> entry_exponents() const {
    return {reinterpret_cast<int*>(tableau().data), order(), 1};
  }

  // A pairing of rows with columns, or `unpaired`: first the matching, later the pivots.
  static constexpr int unpaired = -1;
  PIVLET_HOST_DEVICE int* row_of_column() const { return integers(5); }
  PIVLET_HOST_DEVICE int* column_of_row() const { return integers(6); }

  /// The balanced matrix, on its way to the inverse.
  PIVLET_HOST_DEVICE array_view<W> tableau() const {
    return {values(value_vectors * sides), pitch(), 1};
  }
  /// Only with padding.
  PIVLET_HOST_DEVICE array_view<W> balanced_copy() const {
    return {values(value_vectors * sides + pitch()), pitch(), 1};
  }
  /// The tableau's pivots, by column, until refinement begins.
  PIVLET_HOST_DEVICE W* pivots() const { return solution().data; }

  // Refinement, in the balanced system. The right side lies where the sensitivity and f will be.
  PIVLET_HOST_DEVICE array_view<W> residual() const { return {values(0), sides, 1}; }
  PIVLET_HOST_DEVICE array_view<W> solution() const { return {values(sides), sides, 1}; }
  PIVLET_HOST_DEVICE array_view<W> correction() const { return {values(2 * sides), sides, 1}; }
  PIVLET_HOST_DEVICE array_view<W> right_side() const {
    return {reinterpret_cast<W*>(reals(0)), sides, 1};
  }
  PIVLET_HOST_DEVICE array_view<double> weight() const { return {reals(sides + 3), sides, 1}; }

  // The error bound: the sensitivity, f, e and G e.
  PIVLET_HOST_DEVICE double* sensitivity() const { return reals(0); }
  PIVLET_HOST_DEVICE double* first_order_error() const { return reals(1); }
  PIVLET_HOST_DEVICE double* error_bound() const { return reals(sides + 1); }
  PIVLET_HOST_DEVICE double* second_order_error() const { return reals(sides + 2); }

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
    return reinterpret_cast<double*>(values(value_vectors * sides + matrices * pitch())) +
           std::ptrdiff_t{index * order()};
  }
  PIVLET_HOST_DEVICE int* integers(int index) const {
    return reinterpret_cast<int*>(reals(real_vectors + 2 * (sides - 1))) +
           std::ptrdiff_t{index * order()};
  }

  Team team_;
  W* values_;
  int n_;
};

}  // namespace pivlet::PIVLET_DETAIL::careful
