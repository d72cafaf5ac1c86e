// The careful path's scratch memory, and the team that shares it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pivlet/core/config.hpp"
#include "pivlet/core/strided_matrix.hpp"
#include "pivlet/scope/scratch.hpp"
#include "pivlet/scope/solo_team.hpp"
#include "pivlet/thread/exponent.hpp"

namespace pivlet::detail::careful {

inline constexpr int value_vectors = 3;
inline constexpr int real_vectors = 5;
inline constexpr int integer_vectors = 7;

/// For elements that are computed as `V`.
template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size workspace_size(int n) {
  return {0, bytes_for<widened<V>>(n * (value_vectors + pitch_for(n))) +
                 bytes_for<int>(n * (2 * real_vectors + integer_vectors))};
}

/// Names the parts of the scratch memory for a system of order `n`. Each vector has n entries.
/// `W` is double or complex double.
template <class Team, class W>
class workspace {
 public:
  using team_type = Team;
  using value = W;

  PIVLET_HOST_DEVICE workspace(Team team, void* memory, int order)
      : team_(team), values_(static_cast<W*>(memory)), n_(order) {}

  PIVLET_HOST_DEVICE int order() const { return n_; }

  PIVLET_HOST_DEVICE const Team& team() const { return team_; }
  /// This member's share of the rows, or of the columns.
  PIVLET_HOST_DEVICE auto share() const { return team_.share(0, n_); }
  PIVLET_HOST_DEVICE void sync() const { team_.sync(); }
  /// Whether any member's condition holds. Also a `sync`.
  PIVLET_HOST_DEVICE bool anywhere(bool condition) const {
    return team_.largest(condition ? 1 : 0) != 0;
  }

  // Balancing: entry (i, j) is scaled by 2^(row_exponents[i] + column_exponents[j]).
  PIVLET_HOST_DEVICE int* row_exponents() const { return integers(0); }
  PIVLET_HOST_DEVICE int* column_exponents() const { return integers(1); }
  PIVLET_HOST_DEVICE int* slack() const { return integers(2); }
  PIVLET_HOST_DEVICE int* previous_column() const { return integers(3); }
  PIVLET_HOST_DEVICE int* visited() const { return integers(4); }

  // A pairing of rows with columns, or `unpaired`: first the matching, later the pivots.
  static constexpr int unpaired = -1;
  PIVLET_HOST_DEVICE int* row_of_column() const { return integers(5); }
  PIVLET_HOST_DEVICE int* column_of_row() const { return integers(6); }

  /// The balanced matrix, on its way to the inverse.
  PIVLET_HOST_DEVICE array_view<W> tableau() const {
    return {values(value_vectors), pitch_for(n_), 1};
  }
  /// The tableau's pivots, by column, until refinement begins.
  PIVLET_HOST_DEVICE W* pivots() const { return values(1); }

  // Refinement and the error bound, all in the balanced system.
  PIVLET_HOST_DEVICE W* residual() const { return values(0); }
  PIVLET_HOST_DEVICE W* solution() const { return values(1); }
  PIVLET_HOST_DEVICE W* correction() const { return values(2); }
  PIVLET_HOST_DEVICE double* weight() const { return reals(0); }
  PIVLET_HOST_DEVICE double* sensitivity() const { return reals(1); }
  PIVLET_HOST_DEVICE double* first_order_error() const { return reals(2); }
  PIVLET_HOST_DEVICE double* error_bound() const { return reals(3); }
  PIVLET_HOST_DEVICE double* second_order_error() const { return reals(4); }

 private:
  PIVLET_HOST_DEVICE W* values(int index) const { return values_ + std::ptrdiff_t{index} * n_; }
  PIVLET_HOST_DEVICE double* reals(int index) const {
    return reinterpret_cast<double*>(values(value_vectors + pitch_for(n_))) +
           std::ptrdiff_t{index} * n_;
  }
  PIVLET_HOST_DEVICE int* integers(int index) const {
    return reinterpret_cast<int*>(reals(real_vectors)) + std::ptrdiff_t{index} * n_;
  }

  Team team_;
  W* values_;
  int n_;
};

}  // namespace pivlet::detail::careful
