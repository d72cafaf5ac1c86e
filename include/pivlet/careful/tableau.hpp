// An approximate inverse R of the balanced matrix, by Gauss-Jordan exchanges in double.
//
// Rook pivoting avoids the growth that can defeat partial pivoting. Nothing is ever swapped: the
// pivots' positions say where each entry of R ends up.
#pragma once

#include <cstdint>

#include "pivlet/careful/balance.hpp"
#include "pivlet/careful/team.hpp"
#include "pivlet/careful/workspace.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/thread/arithmetic.hpp"

namespace pivlet::detail::careful {

template <class Team>
class tableau {
 public:
  PIVLET_HOST_DEVICE explicit tableau(workspace space) : space_(space), n_(space.order()) {}

  /// Returns false if there is no usable pivot.
  template <class T>
  PIVLET_HOST_DEVICE bool invert(const balanced_matrix<T>& a) const {
    for (const int i : Team::share(n_)) {
      for (int j = 0; j < n_; ++j) at(i, j) = a(i, j);
      space_.row_of_column()[i] = workspace::unpaired;
      space_.column_of_row()[i] = workspace::unpaired;
    }
    Team::sync();
    int first_open_column = 0;
    for (int step = 0; step < n_; ++step) {
      while (space_.row_of_column()[first_open_column] != workspace::unpaired) ++first_open_column;
      const position pivot = find_pivot(first_open_column);
      const double value = at(pivot.row, pivot.column);
      if (!is_usable_divisor(value) || !is_finite(value)) return false;
      exchange(pivot, value);
    }
    return true;
  }

  /// Where entry `j` of a vector belongs, for `times`.
  PIVLET_HOST_DEVICE int slot(int j) const { return space_.column_of_row()[j]; }

  /// Entry `i` of R v, with the entries of v in their slots.
  PIVLET_HOST_DEVICE double times(int i, const double* v) const {
    const double* row = space_.tableau_row(space_.row_of_column()[i]);
    double sum = 0;
    for (int j = 0; j < n_; ++j) sum = multiply_add(row[j], v[j], sum);
    return sum;
  }

  /// The same for |R| |v|.
  PIVLET_HOST_DEVICE double magnitudes_times(int i, const double* v) const {
    const double* row = space_.tableau_row(space_.row_of_column()[i]);
    double sum = 0;
    for (int j = 0; j < n_; ++j) sum = multiply_add(magnitude(row[j]), magnitude(v[j]), sum);
    return sum;
  }

 private:
  struct position {
    int row;
    int column;
  };

  PIVLET_HOST_DEVICE double& at(int i, int j) const { return space_.tableau_row(i)[j]; }

  /// The index of the largest unpaired entry of a row or column, to 36 bits.
  PIVLET_HOST_DEVICE int largest_open(const double* line, std::ptrdiff_t stride,
                                      const int* partners) const {
    constexpr std::int64_t index_mask = 0xffff;
    std::int64_t best = -1;
    for (const int k : Team::share(n_)) {
      if (partners[k] != workspace::unpaired) continue;
      keep_largest(best, (magnitude_bits(line[k * stride]) & ~index_mask) | (index_mask - k));
    }
    return static_cast<int>(index_mask - (Team::largest(best) & index_mask));
  }

  /// An entry that is the largest in its column, and at least half the largest in its row.
  PIVLET_HOST_DEVICE position find_pivot(int column) const {
    const std::ptrdiff_t pitch = space_.tableau_row(1) - space_.tableau_row(0);
    for (int moves = 0;; ++moves) {
      const int row = largest_open(&at(0, column), pitch, space_.column_of_row());
      const int rival = largest_open(&at(row, 0), 1, space_.row_of_column());
      if (moves == n_ || magnitude(at(row, rival)) <= 2 * magnitude(at(row, column))) {
        return {row, column};
      }
      column = rival;
    }
  }

  /// Solves the pivot's equation for its unknown, and substitutes that into all the others.
  PIVLET_HOST_DEVICE void exchange(position pivot, double value) const {
    double* solved = space_.tableau_row(pivot.row);
    Team::sync();
    for (const int i : Team::share(n_)) {
      if (i == pivot.row) continue;
      double* row = space_.tableau_row(i);
      // A true division, so that a repeated row cancels exactly and is called singular.
      const double multiplier = row[pivot.column] / opaque(value);
      for (int j = 0; j < n_; ++j) row[j] = multiply_add(-multiplier, solved[j], row[j]);
      row[pivot.column] = multiplier;
    }
    Team::sync();
    const double scale = 1 / value;
    for (const int j : Team::share(n_)) solved[j] = j == pivot.column ? scale : -solved[j] * scale;
    if (Team::is_leader()) {
      space_.row_of_column()[pivot.column] = pivot.row;
      space_.column_of_row()[pivot.row] = pivot.column;
    }
    Team::sync();
  }

  workspace space_;
  int n_;
};

}  // namespace pivlet::detail::careful
