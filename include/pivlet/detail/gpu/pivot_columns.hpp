// The shared memory through which each subwarp broadcasts the columns of a symmetric elimination,
// whose rows are in cyclic order over its lanes. Column k stays there, as row k of D L^T.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/ptx.hpp"
#include "pivlet/detail/gpu/subwarp.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// The 32 banks hold this many 16-byte pieces, and then repeat. That is one round.
inline constexpr unsigned pieces_per_round = 8;

/// Where each subwarp's `Size` pieces start. Whenever a start would fall on the banks of an earlier
/// one, a gap of one access moves it on, so that all lanes can access neighbouring elements at
/// once.
template <class T, class Kernel, unsigned Size>
struct subwarp_places {
  static constexpr unsigned period =
      pieces_per_round / greatest_common_divisor(Size, pieces_per_round);
  static constexpr unsigned gap = Kernel::lanes / widest_piece<T> % pieces_per_round;

  PIVLET_HOST_DEVICE static constexpr unsigned start_of(unsigned index) {
    return index * Size + index / period * gap;
  }
  static constexpr unsigned end = start_of(Kernel::matrices_per_warp - 1) + Size;
};

/// The triangle is stored in bands. A band is the rows of one piece, for every column that has
/// entries there. Each starts one piece further along the banks, so neither the lanes that write a
/// column nor those that read a band conflict.
template <class T, class Kernel>
class pivot_columns {
  static constexpr unsigned wide = widest_piece<T>;
  static constexpr unsigned round = pieces_per_round;
  static constexpr unsigned bands = Kernel::capacity / wide;

  /// A band has room for the columns up to the next multiple of `round`.
  PIVLET_HOST_DEVICE static constexpr unsigned start_of(unsigned band) {
    const unsigned rounds = band * wide / round;
    return band + round * (rounds + 1) * (band - rounds * (round / wide / 2));
  }

  // Eight lanes read at once, so two subwarps of four must start on different banks.
  static constexpr unsigned size =
      (start_of(bands) + round - 1) / round * round + (Kernel::lanes < round ? Kernel::lanes : 0);
  using places = subwarp_places<T, Kernel, size>;
  /// Doubles are written half a warp at a time, but broadcast to a whole warp at once. This shifts
  /// the second half's subwarps off the first half's banks.
  static constexpr unsigned half_gap = sizeof(T) == 8 ? 1 : 0;

 public:
  /// One subwarp's part.
  struct triangle {
    piece<T, wide>* pieces;
    piece<T, 1>* own[std::size_t{Kernel::rows_per_lane}];  // This lane's rows in the first column.

    /// Writes this lane's row `r` of a column, unless it is far above the diagonal.
    __device__ PIVLET_INLINE void publish(int r, int column, T entry) const {
      const int first_rank = column / int{round} * int{round} - r * Kernel::lanes;
      const T entries[] = {entry};
      ptx::store_if(first_rank <= 0 || members_of<Kernel>::rank() >= first_rank,
                    own[r] + column * int{wide}, entries);
    }
    /// The piece of a column that holds `row`, a constant. Above the diagonal, it is anything.
    __device__ PIVLET_INLINE piece<T, wide> read(int column, int row) const {
      return (pieces + start_of(static_cast<unsigned>(row) / wide))[column];
    }
    /// The same as one 16-byte load, for lanes that read different columns. The compiler would load
    /// only the part that is used, and those parts share banks.
    __device__ PIVLET_INLINE piece<T, wide> read_whole(int column, int row) const {
      piece<T, wide> whole;
      ptx::load_whole(pieces + start_of(static_cast<unsigned>(row) / wide) + column, whole.values);
      return whole;
    }
  };

  __device__ PIVLET_INLINE triangle of_own_subwarp() {
    using members = members_of<Kernel>;
    triangle made;
    const auto index = static_cast<unsigned>(members::index_in_warp());
    made.pieces = ptx::computed_once(pieces_ + places::start_of(index) +
                                     index * Kernel::lanes / 16 * half_gap);
#pragma unroll
    for (int r = 0; r < Kernel::rows_per_lane; ++r) {
      const auto row = static_cast<unsigned>(r * Kernel::lanes + members::rank());
      made.own[r] = ptx::computed_once(
          reinterpret_cast<piece<T, 1>*>(made.pieces + start_of(row / wide)) + row % wide);
    }
    return made;
  }

 private:
  piece<T, wide> pieces_[places::end + half_gap];
};

PIVLET_NAMESPACE_END

#endif
