// PA = LU by a subwarp, as lu/factor.hpp describes.
//
// Each lane holds a few whole rows in registers, and rows never move: each only tracks the place
// that the exchanges would give it. A pivot row is written to that place in the square, from where
// the other lanes read it.
//
// A row that has been a pivot row goes on being updated, because that is free. If it skips its own
// step, its later multipliers are its row of U^-1, times minus its pivot. So the inverse takes only
// a further solve with L, as in LAPACK's getri.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/gpu/subwarp_square.hpp"
#include "pivlet/detail/lu/pivot_keys.hpp"
#include "pivlet/detail/triangular/pivots.hpp"
#include "pivlet/detail/triangular/subwarp_substitute.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// `robust` copes with any pivot, and the others are for a scaled matrix. `bounding` also finds the
/// row sums of |U^-1 L^-1|, and `inverting` stores that inverse too.
enum class factoring : std::uint8_t { robust, scaled, bounding, inverting };

template <class Square, factoring Kind>
class subwarp_factorisation {
  using V = typename Square::value;
  using T = part_of<V>;
  using members = typename Square::members;
  using keys = pivot_keys<32>;
  static constexpr int capacity = Square::capacity;
  static constexpr int lane_rows = Square::lane_rows;
  static constexpr int wide = Square::wide;
  static constexpr bool inverts = Kind >= factoring::bounding;

 public:
  /// For each of this lane's rows k: the row that step k exchanged it with, and where it ended.
  struct findings {
    int exchanged[std::size_t{lane_rows}];
    int destinations[std::size_t{lane_rows}];
    T inverse_sums[std::size_t{lane_rows}];  // For the rows at those destinations.
  };

  __device__ PIVLET_OUT_OF_LINE static findings run(V* square, [[maybe_unused]] V* inverse,
                                                    int padding, int skipped) {
    subwarp_factorisation state;
    state.square_ = ptx::computed_once(square);
    Square::pad_with_identity(state.square_, padding);
    Square::read_rows(state.square_, state.rows_);
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      const int row = Square::own(r);
      state.tags_[r] = Square::skips(row, skipped) ? keys::closed_tag(row) : keys::open_tag(row);
      state.chosen_[r] = 0;
    }
    members::sync();
#pragma unroll
    for (int k = 0; k < capacity; ++k) {
      if (!Square::skips(k, skipped)) state.eliminate(k);
    }
    findings found = state.finish();
    if constexpr (inverts) state.invert(found, ptx::computed_once(inverse), skipped);
    return found;
  }

 private:
  /// The largest key. Keys hold only the entries' leading bits, so if another is close, a second
  /// search of the trailing ones gives LAPACK's choice.
  __device__ PIVLET_INLINE unsigned find_pivot(int k, unsigned* own_keys) const {
    unsigned best = 0;
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      own_keys[r] =
          keys::of(is_complex<V> ? pivot_merit(rows_[r][k]) : real_part(rows_[r][k]), tags_[r]);
      best = most(best, own_keys[r]);
    }
    best = members::largest(best);
    bool is_close = false;
#pragma unroll
    for (int r = 0; r < lane_rows; ++r)
      is_close = either(is_close, keys::is_just_below(own_keys[r], best));
    if (PIVLET_UNLIKELY(k + 1 < capacity && members::any_in_step(is_close))) {
      unsigned trailing = 0;
#pragma unroll
      for (int r = 0; r < lane_rows; ++r)
        trailing =
            most(trailing, keys::of_trailing_bits(pivot_merit(rows_[r][k]), own_keys[r], best));
      best = keys::with_row_of(best, members::largest(trailing));
    }
    return best;
  }

  /// Leaves the multipliers in column `k`.
  __device__ PIVLET_INLINE void eliminate(int k) {
    unsigned own_keys[std::size_t{lane_rows}];
    const unsigned best = find_pivot(k, own_keys);
    if (members::rank() == k % Square::lanes) chosen_[k / Square::lanes] = best;
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      const bool is_pivot = own_keys[r] == best;
#pragma unroll
      PIVLET_FOR_FROM (j, k / wide, capacity / wide)
        store_piece_if(is_pivot, square_ + k * Square::pitch + j * wide,
                       piece_at<wide>(rows_[r], j * wide));
      if (tags_[r] == keys::open_tag(k)) tags_[r] = keys::open_tag(keys::row_of(best));
      if (is_pivot) tags_[r] = keys::closed_tag(k);
      if (inverts && is_pivot) rows_[r][k] = constant<V>(0);
    }
    members::sync();
    if (k + 1 == capacity && !inverts) return;

    piece<V, wide> upper = Square::piece_of(square_, k, k);
    if constexpr (Kind != factoring::robust && !is_complex<V>) {
      const V factor = reciprocal_of_normal(upper.values[k % wide]);
#pragma unroll
      for (int r = 0; r < lane_rows; ++r) rows_[r][k] *= factor;
    } else {
      const V entry = upper.values[k % wide];
      const divisor<V> pivot = Kind == factoring::robust ? pivot_divisor(entry) : divisor<V>(entry);
#pragma unroll
      for (int r = 0; r < lane_rows; ++r) rows_[r][k] = pivot.divide(rows_[r][k]);
    }
#pragma unroll
    PIVLET_FOR_FROM (j, k + 1, capacity) {
      if (j % wide == 0) upper = Square::piece_of(square_, k, j);
#pragma unroll
      for (int r = 0; r < lane_rows; ++r)
        rows_[r][j] = multiply_subtract(rows_[r][k], upper.values[j % wide], rows_[r][j]);
    }
  }

  /// Writes the pieces of L that lie wholly before the diagonal's.
  __device__ PIVLET_INLINE findings finish() const {
    findings found;
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      const int step = keys::step_of(tags_[r]);
#pragma unroll
      for (int j = 0; j + wide < capacity; j += wide)
        store_piece_if(j + wide <= step, square_ + step * Square::pitch + j,
                       piece_at<wide>(rows_[r], j));
      found.exchanged[r] = keys::row_of(chosen_[r]);
      found.destinations[r] = step;
    }
    members::sync();
    return found;
  }

  /// Each lane solves x L = w for its rows w of U^-1.
  __device__ PIVLET_INLINE void invert(findings& found, [[maybe_unused]] V* inverse, int skipped) {
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      const int step = found.destinations[r];
      const V factor = divisor<V>(square_[step * (Square::pitch + 1)]).divide(constant<V>(-1));
      // As tests of one word's bits, the assembler sets seven predicates in one instruction.
      const unsigned own = ptx::computed_once(1U << step);
      const unsigned later = ptx::computed_once(~1U << step);
#pragma unroll
      for (int j = 0; j < capacity; ++j) {
        V entry = (own & 1U << j) != 0 ? -factor : constant<V>(0);
        if ((later & 1U << j) != 0) entry = rows_[r][j] * factor;
        rows_[r][j] = entry;
      }
    }
#pragma unroll
    for (int k = capacity - 1; k > 0; --k) {
      if (Square::skips(k | 3, skipped)) continue;
      piece<V, wide> lower;
#pragma unroll
      for (int j = 0; j < k; ++j) {
        if (j % wide == 0) lower = Square::piece_of(square_, k, j);
#pragma unroll
        for (int r = 0; r < lane_rows; ++r)
          rows_[r][j] = multiply_subtract(rows_[r][k], lower.values[j % wide], rows_[r][j]);
      }
    }
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      found.inverse_sums[r] = magnitude(rows_[r][0]);
#pragma unroll
      for (int j = 1; j < capacity; ++j) found.inverse_sums[r] += magnitude(rows_[r][j]);
      if constexpr (Kind == factoring::inverting)
        Square::write_line(inverse + found.destinations[r] * Square::pitch, 1, rows_[r]);
    }
    members::sync();
  }

  V* square_;
  typename Square::lines rows_;
  unsigned tags_[std::size_t{lane_rows}];    // An open row's has its place, not its first index.
  unsigned chosen_[std::size_t{lane_rows}];  // The pivots' keys, for this lane's steps.
};

template <factoring Kind, class Context, class V, class R>
__device__ PIVLET_INLINE void factor_as(const Context& context, array_view<V> a,
                                        array_view<R> pivots, array_view<R> sums = {},
                                        V* inverse = nullptr) {
  const auto found = subwarp_factorisation<typename Context::layout, Kind>::run(
      context.start_of(a), inverse, context.padding(), context.skipped());
  context.for_each(0, context.order(), [&](int r) PIVLET_INLINE_LAMBDA {
    pivots(r) = static_cast<R>(found.exchanged[r] - context.padding());
    pivots(r, 1) = static_cast<R>(found.destinations[r] - context.padding());
    if constexpr (Kind >= factoring::bounding) sums(r) = found.inverse_sums[r];
  });
  if constexpr (Kind >= factoring::bounding) permute_in_subwarp(context, pivots, false, sums);
}

template <bool IsScaled, class Context, class V, class R>
__device__ PIVLET_INLINE void factor_in_subwarp(const Context& context, array_view<V> a,
                                                array_view<R> pivots,
                                                std::bool_constant<IsScaled> /*is_scaled*/) {
  factor_as<IsScaled && !is_complex<V> ? factoring::scaled : factoring::robust>(context, a, pivots);
}

/// Factors a scaled matrix, and sets `sums` to |X| 1, where X L U - I is small. It stores X in any
/// `inverse`.
template <class Context, class V, class R, class... Inverse>
__device__ PIVLET_INLINE void factor_and_invert(const Context& context, array_view<V> a,
                                                array_view<R> pivots, array_view<R> sums,
                                                Inverse... inverse) {
  factor_as<sizeof...(Inverse) == 0 ? factoring::bounding : factoring::inverting>(
      context, a, pivots, sums, context.start_of(inverse)...);
}

PIVLET_NAMESPACE_END

#endif
