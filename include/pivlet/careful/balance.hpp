// Undoes any scaling of rows and columns, however wild and however sparse the matrix.
//
// It finds the permutation with the largest product of entries, by the Hungarian method on their
// exponents. The method's potentials are powers of two that scale those entries into [1, 2), and
// no other above 2. Equilibrating by row and column maxima has no such guarantee.
#pragma once

#include <cstdint>

#include "pivlet/careful/workspace.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/thread/exponent.hpp"

namespace pivlet::detail::careful {

template <class Space, class A>
class balancer {
 public:
  PIVLET_HOST_DEVICE balancer(A a, Space space) : a_(a), space_(space), n_(space.order()) {}

  /// Sets the workspace's exponents. Returns false if the zeros alone make the matrix singular.
  PIVLET_HOST_DEVICE bool run() const {
    for (const int i : space_.share()) {
      space_.row_exponents()[i] = 0;
      space_.column_exponents()[i] = 0;
      space_.row_of_column()[i] = Space::unpaired;
    }
    PIVLET_ROLLED
    for (int row = 0; row < n_; ++row) {
      if (!match(row)) return false;
    }
    space_.sync();
    return true;
  }

 private:
  static constexpr int unreachable = -no_exponent;
  static constexpr int start = -1;  // Stands for the new row, where a path's first column would be.

  /// Grows a tree of entries that are scaled into [1, 2) from `new_row`, until it reaches a free
  /// column. Each round visits another column, so there are at most n.
  PIVLET_HOST_DEVICE bool match(int new_row) const {
    for (const int j : space_.share()) {
      space_.slack()[j] = unreachable;
      space_.visited()[j] = 0;
    }
    space_.sync();
    int row = new_row;
    int column = start;
    while (row != Space::unpaired) {
      column = nearest_column(row, column);
      const int slack = space_.slack()[column];
      if (slack > unreachable / 2) return false;
      row = space_.row_of_column()[column];
      space_.sync();
      tighten(new_row, column, slack);
    }
    if (space_.team().is_leader()) pair_along_path(new_row, column);
    space_.sync();
    return true;
  }

  /// Adds `row`, reached through column `from`, to the tree. Returns the unvisited column with
  /// the least slack, preferring free ones.
  PIVLET_HOST_DEVICE int nearest_column(int row, int from) const {
    constexpr std::int64_t index_range = 1 << 16;
    std::int64_t best = 0;
    for (const int j : space_.share()) {
      if (space_.visited()[j] != 0) continue;
      const int slack = -(exponent_of(widen(a_.get(row, j))) + space_.row_exponents()[row] +
                          space_.column_exponents()[j]);
      if (slack < space_.slack()[j]) {
        space_.slack()[j] = slack;
        space_.previous_column()[j] = from;
      }
      const std::int64_t nearness = std::int64_t{2} * unreachable - space_.slack()[j];
      const int is_free = space_.row_of_column()[j] == Space::unpaired ? 1 : 0;
      keep_largest(best, (2 * nearness + is_free) * index_range + j);
    }
    return static_cast<int>(space_.team().largest(best) % index_range);
  }

  /// Scales the tree's rows up and its columns down by 2^slack, which brings `reached` into it.
  PIVLET_HOST_DEVICE void tighten(int new_row, int reached, int slack) const {
    if (space_.team().is_leader()) space_.row_exponents()[new_row] += slack;
    for (const int j : space_.share()) {
      if (space_.visited()[j] != 0) {
        space_.row_exponents()[space_.row_of_column()[j]] += slack;
        space_.column_exponents()[j] -= slack;
      } else {
        space_.slack()[j] -= slack;
        space_.visited()[j] = j == reached ? 1 : 0;
      }
    }
    space_.sync();
  }

  PIVLET_HOST_DEVICE void pair_along_path(int new_row, int column) const {
    while (column != start) {
      const int previous = space_.previous_column()[column];
      space_.row_of_column()[column] =
          previous == start ? new_row : space_.row_of_column()[previous];
      column = previous;
    }
  }

  A a_;
  Space space_;
  int n_;
};

/// The balanced matrix, computed as it is read: a copy would double the workspace.
template <class Space, class A>
struct balanced_matrix {
  A original;
  Space space;

  PIVLET_HOST_DEVICE typename Space::value operator()(int i, int j) const {
    return times_power_of_two(widen(original.get(i, j)),
                              space.row_exponents()[i] + space.column_exponents()[j]);
  }
};

}  // namespace pivlet::detail::careful
