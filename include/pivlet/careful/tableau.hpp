// An approximate inverse R of the balanced matrix, by Gauss-Jordan exchanges in double.
//
// Rook pivoting avoids the growth that can defeat partial pivoting. Nothing is ever swapped: the
// pivots' positions say where each entry of R ends up.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pivlet/careful/balance.hpp"
#include "pivlet/careful/workspace.hpp"
#include "pivlet/core/config.hpp"
#include "pivlet/core/tile.hpp"
#include "pivlet/thread/exponent.hpp"

namespace pivlet::detail::careful {

// Every kernel gets its own copy of the careful path, so what it repeats is kept out of line.

template <class W>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE W dot(const W* row, const W* v, int n) {
  // Several sums, so that each need not wait for the last; the proof spends its time here.
  using ways [[maybe_unused]] = fixed_extent<8>;
  W sums[8] = {};
  int j = 0;
  PIVLET_ROLLED
  for (; j + 8 <= n; j += 8) {
    PIVLET_UNROLL(ways)
    for (int k = 0; k < 8; ++k) sums[k] = multiply_subtract(row[j + k], v[j + k], sums[k]);
  }
  W negated =
      ((sums[0] + sums[4]) + (sums[1] + sums[5])) + ((sums[2] + sums[6]) + (sums[3] + sums[7]));
  PIVLET_ROLLED
  for (; j < n; ++j) negated = multiply_subtract(row[j], v[j], negated);
  return -negated;
}

template <class W, class Entry>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE double dot_of_magnitudes(const W* row, const Entry* v,
                                                               int n) {
  double sum = 0;
  for (int j = 0; j < n; ++j) sum = multiply_add(magnitude(row[j]), magnitude(v[j]), sum);
  return sum;
}

template <class Space>
class tableau {
  using W = typename Space::value;

 public:
  PIVLET_HOST_DEVICE explicit tableau(Space space) : space_(space), n_(space.order()) {}

  /// Returns false if there is no usable pivot.
  template <class A>
  PIVLET_HOST_DEVICE bool invert(const balanced_matrix<Space, A>& a) const {
    for (const int i : space_.share()) {
      PIVLET_ROLLED
      for (int j = 0; j < n_; ++j) at(i, j) = a(i, j);
      space_.row_of_column()[i] = Space::unpaired;
      space_.column_of_row()[i] = Space::unpaired;
    }
    space_.sync();
    int first_open_column = 0;
    PIVLET_ROLLED
    for (int step = 0; step < n_; ++step) {
      while (space_.row_of_column()[first_open_column] != Space::unpaired) ++first_open_column;
      const position pivot = find_pivot(first_open_column);
      const W value = at(pivot.row, pivot.column);
      if (!is_usable_divisor(larger_part(value)) || !is_finite(value)) return false;
      exchange(pivot, value);
    }
    return true;
  }

  /// Where entry `j` of a vector belongs, for `times`.
  PIVLET_HOST_DEVICE int slot(int j) const { return space_.column_of_row()[j]; }

  /// With its entries in their slots.
  PIVLET_HOST_DEVICE const W* row_of_inverse(int i) const {
    return &at(space_.row_of_column()[i], 0);
  }

  /// Entry `i` of R v, with the entries of v in their slots.
  PIVLET_HOST_DEVICE W times(int i, const W* v) const { return dot(row_of_inverse(i), v, n_); }

  /// The same for |R| |v|.
  template <class Entry>
  PIVLET_HOST_DEVICE double magnitudes_times(int i, const Entry* v) const {
    return dot_of_magnitudes(row_of_inverse(i), v, n_);
  }

 private:
  struct position {
    int row;
    int column;
  };

  PIVLET_HOST_DEVICE W& at(int i, int j) const { return space_.tableau()(i, j); }

  /// The index of the largest unpaired entry of a row or column, to 36 bits.
  PIVLET_HOST_DEVICE int largest_open(const W* line, std::ptrdiff_t stride,
                                      const int* partners) const {
    constexpr std::int64_t index_mask = 0xffff;
    std::int64_t best = -1;
    for (const int k : space_.share()) {
      if (partners[k] != Space::unpaired) continue;
      keep_largest(best,
                   (magnitude_bits(magnitude(line[k * stride])) & ~index_mask) | (index_mask - k));
    }
    return static_cast<int>(index_mask - (space_.team().largest(best) & index_mask));
  }

  /// An entry that is the largest in its column, and at least half the largest in its row.
  PIVLET_HOST_DEVICE position find_pivot(int column) const {
    const std::ptrdiff_t pitch = space_.tableau().row_stride;
    PIVLET_ROLLED
    for (int moves = 0;; ++moves) {
      const int row = largest_open(&at(0, column), pitch, space_.column_of_row());
      const int rival = largest_open(&at(row, 0), 1, space_.row_of_column());
      if (moves == n_ || magnitude(at(row, rival)) <= 2 * magnitude(at(row, column))) {
        return {row, column};
      }
      column = rival;
    }
  }

  /// Exactly 1 for equal numbers, so that a repeated row cancels and is called singular.
  PIVLET_HOST_DEVICE static W quotient(W dividend, W value) {
    if constexpr (is_complex<W>) {
      const bool are_equal = is_zero(dividend + -value);
      return are_equal ? constant<W>(1) : divisor<W>(value).divide(dividend);
    } else {
      return dividend / opaque(value);
    }
  }

  /// Solves the pivot's equation for its unknown, and substitutes that into all the others.
  PIVLET_HOST_DEVICE void exchange(position pivot, W value) const {
    W* solved = &at(pivot.row, 0);
    space_.sync();
    for (const int i : space_.share()) {
      if (i == pivot.row) continue;
      W* row = &at(i, 0);
      const W multiplier = quotient(row[pivot.column], value);
      for (int j = 0; j < n_; ++j) row[j] = multiply_subtract(multiplier, solved[j], row[j]);
      row[pivot.column] = multiplier;
    }
    space_.sync();
    const W scale = quotient(constant<W>(1), value);
    for (const int j : space_.share()) solved[j] = j == pivot.column ? scale : -solved[j] * scale;
    if (space_.team().is_leader()) {
      space_.pivots()[pivot.column] = value;
      space_.row_of_column()[pivot.column] = pivot.row;
      space_.column_of_row()[pivot.row] = pivot.column;
    }
    space_.sync();
  }

  Space space_;
  int n_;
};

}  // namespace pivlet::detail::careful
