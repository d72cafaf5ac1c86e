// The shared memory through which each subwarp broadcasts its pivot rows. The rows stay there, in
// pivot order, and are the factor U when the elimination ends.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/ptx.hpp"
#include "pivlet/detail/gpu/subwarp.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// An item of 4, 8 or 16 bytes for each row. A gap after every 128 bytes lets each lane access its
/// own rows, or each subwarp one row, without a bank conflict.
template <class Item, class Kernel>
class row_items {
  static constexpr unsigned per_round = 128 / sizeof(Item);
  static constexpr unsigned lanes = Kernel::matrices_per_warp * Kernel::lanes;
  static constexpr unsigned pitch = lanes + (lanes - 1) / per_round;
  static constexpr unsigned lane_rows = Kernel::rows_per_lane;

 public:
  /// One subwarp's part.
  struct column {
    Item* first;

    __device__ PIVLET_INLINE Item& of_row(int row) const {
      const auto index = static_cast<unsigned>(row);
      return first[index % lane_rows * pitch + place(index / lane_rows)];
    }
  };

  __device__ PIVLET_INLINE column of_own_subwarp() {
    const auto first_lane =
        static_cast<unsigned>(members_of<Kernel>::place()) / Kernel::lanes * Kernel::lanes;
    return {ptx::computed_once(items_ + place(first_lane))};
  }

  /// This lane's row `r`.
  __device__ PIVLET_INLINE Item& own(int r) {
    return items_[static_cast<unsigned>(r) * pitch +
                  place(static_cast<unsigned>(members_of<Kernel>::place()))];
  }

 private:
  PIVLET_HOST_DEVICE static constexpr unsigned place(unsigned lane) {
    return lane + lane / per_round;
  }

  Item items_[lane_rows * pitch];
};

/// Each subwarp's upper triangle, in bands. A band is the columns of one 16-byte piece, for every
/// row that has entries there. Within it, neighbouring lanes' pieces are neighbours.
template <class T, class Kernel>
class upper_triangles {
  static constexpr int wide = widest_piece<T>;
  static constexpr int lane_rows = Kernel::rows_per_lane;
  static constexpr int bands = Kernel::capacity / wide;

  /// The lanes that own a row in the band.
  PIVLET_HOST_DEVICE static constexpr int owners(int band) {
    return ((band + 1) * wide + lane_rows - 1) / lane_rows;
  }
  PIVLET_HOST_DEVICE static constexpr int start_of(int band) {
    constexpr int spare = wide % lane_rows == 0 ? 0 : lane_rows - 1;  // For rounding up to owners.
    return band * (band + 1) / 2 * wide + band * spare;
  }

  // Each subwarp starts on the banks that its first lane has in `row_items`.
  static constexpr int spacing = start_of(bands) + (Kernel::lanes - start_of(bands) % 8 + 8) % 8;

 public:
  /// One subwarp's part. Rows and columns must be constants once inlined.
  struct triangle {
    piece<T, wide>* pieces;

    /// The piece of a row that holds `column`.
    __device__ PIVLET_INLINE piece<T, wide>& of_row(int row, int column) const {
      return band_of(row % lane_rows, column / wide)[row / lane_rows];
    }
    /// The same of this lane's row `r`. Left of the diagonal, it is anything.
    __device__ PIVLET_INLINE piece<T, wide> read_own(int r, int column) const {
      return read(band_of(r, column / wide)[members_of<Kernel>::rank()]);
    }
    __device__ PIVLET_INLINE static piece<T, wide> read(const piece<T, wide>& stored) {
      // The compiler would load only half of a piece, and sixteen such loads would conflict.
      if constexpr (Kernel::lanes == 2 && wide == 2) {
        piece<T, wide> whole;
        ptx::load_whole(&stored, whole.values);
        return whole;
      } else {
        return stored;
      }
    }
    __device__ PIVLET_INLINE piece<T, wide>* band_of(int r, int band) const {
      return pieces + (start_of(band) + r * owners(band));
    }
  };

  __device__ PIVLET_INLINE triangle of_own_subwarp() {
    const auto index = static_cast<unsigned>(members_of<Kernel>::index_in_warp());
    return {ptx::computed_once(pieces_ + index * spacing + index * Kernel::lanes / 8)};
  }

 private:
  piece<T, wide> pieces_[std::size_t{Kernel::matrices_per_warp} * spacing + 3];
};

PIVLET_NAMESPACE_END

#endif
