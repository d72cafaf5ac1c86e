// Gives a team's lanes their rows of an operand, straight from where it lies. It stands in for the
// staging buffers of gpu/fused_program.hpp, whose memory a team is spared.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/call/shapes.hpp"
#include "pivlet/detail/gpu/subwarp.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// The rows are padded as in gpu/packed_staging.hpp.
template <class T, class Kernel, class Shape>
struct item_rows {
  using members = members_of<Kernel>;
  static constexpr int capacity = Kernel::capacity;
  static constexpr int lane_rows = Kernel::rows_per_lane;
  static constexpr int columns = columns_for<Shape, fixed_extent<capacity>>::capacity;
  template <int Columns>
  using share = local_matrix<T, fixed_extent<lane_rows>, fixed_extent<Columns>>;

  strided_matrix<T> entries;
  int order;

  __device__ PIVLET_INLINE static int row(int r) { return r * Kernel::lanes + members::rank(); }

  __device__ PIVLET_INLINE share<columns> read() const {
    share<columns> values({}, {});
    const auto offsets = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(entries.data)) |
                         static_cast<unsigned>(entries.row_stride) * unsigned{sizeof(T)};
    if (columns > 1 && order == capacity && entries.column_stride == 1 && offsets % 16 == 0) {
#pragma unroll
      for (int r = 0; r < lane_rows; ++r) read_pieces<columns>(&entries(row(r)), &values(r, 0));
    } else {
      const int skipped = columns == 1 ? 0 : padding();
      for_each_entry<columns>([&](int r, int j) PIVLET_INLINE_LAMBDA {
        values(r, j) = j < skipped ? T{0} : entries.from(row_to_read(r), 0)(0, j - skipped);
      });
    }
    return values;
  }

  // These three are for a `cyclic`, symmetric matrix, of which the lower triangle was given.
  __device__ PIVLET_INLINE share<1> read_diagonal() const {
    share<1> values({}, {});
    for_each_entry<1>([&](int r, int /*j*/) PIVLET_INLINE_LAMBDA {
      values(r) = entries(row_to_read(r), row_to_read(r));
    });
    return values;
  }
  __device__ PIVLET_INLINE static void mirror() {}
  __device__ PIVLET_INLINE share<columns> read_mirrored() const {
    share<columns> values = read();
    for_each_entry<columns>([&](int r, int j) PIVLET_INLINE_LAMBDA {
      if (j < r * Kernel::lanes) return;
      // Both entries are loaded, since the compiler would branch around one.
      const int own = most(row(r), padding());
      const T mirrored =
          j == r * Kernel::lanes ? T{0} : entries.from(0, row_to_read(r))(most(j - padding(), 0));
      const T off_diagonal = j < own ? values(r, j) : mirrored;
      values(r, j) = j == own ? T{0} : off_diagonal;
    });
    return values;
  }

  /// Stores a vector. Unless it is `cyclic`, each lane has neighbouring entries.
  __device__ PIVLET_INLINE void write(const share<1>& values) const {
    for_each_entry<1>([&](int r, int /*j*/) PIVLET_INLINE_LAMBDA {
      const int i = (is_cyclic<Shape> ? row(r) : members::rank() * lane_rows + r) - padding();
      if (i >= 0) entries(i) = values(r);
    });
  }

 private:
  __device__ PIVLET_INLINE int padding() const { return capacity - order; }
  /// Its bits are hidden, or the compiler would OR each offset into them, and work out every
  /// address.
  __device__ PIVLET_INLINE int row_to_read(int r) const {
    return ptx::opaque_bits(is_cyclic<Shape> ? most(row(r) - padding(), 0)
                                             : least(row(r), order - 1));
  }

  template <int Columns, class Visit>
  __device__ PIVLET_INLINE static void for_each_entry(Visit visit) {
#pragma unroll
    for (int k = 0; k < lane_rows * Columns; ++k) visit(k / Columns, k % Columns);
  }
};

PIVLET_NAMESPACE_END

#endif
