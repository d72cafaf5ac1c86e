// The block that solves one system above order 32: its threads, shared memory and loads.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/triangular/pivots.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// The shared memory of a `block_solver`: a `warp_results`, and then the rows. A piece is 16 bytes.
/// The piece before each row is its prefix, which holds its entry of b.
template <class T>
struct block_memory {
  /// The elimination steps in which a row gets two pieces shorter. Each such phase is one loop.
  static constexpr int phase_steps = 32 / int{sizeof(T)};
  static constexpr std::size_t results_bytes = 32;
  static constexpr std::size_t exchange_bytes = 768;
  static constexpr int row_prefix = -phase_steps / 2;  // From the row's start.
  static constexpr int overrun = 32;                   // Threads read a multiple of 32 entries.

  int order;

  /// The distance between rows: an odd number of pieces, which puts eight rows in different banks.
  PIVLET_HOST_DEVICE constexpr int pitch() const {
    return (order + phase_steps - 1) / phase_steps * phase_steps + phase_steps / 2;
  }
  PIVLET_HOST_DEVICE constexpr std::size_t bytes() const {
    return results_bytes + sizeof(T) * static_cast<std::size_t>(order * pitch() + overrun);
  }
  /// The size with a `factor_storage`. Solves read the last row up to the capacity, and under half
  /// of that lies past the order.
  PIVLET_HOST_DEVICE constexpr std::size_t bytes_with_factors(int capacity) const {
    return bytes() + exchange_bytes + static_cast<std::size_t>(capacity) +
           sizeof(T) * static_cast<std::size_t>(capacity / 2 - overrun);
  }
};

PIVLET_NAMESPACE_END

#if defined(__CUDACC__)

#include "pivlet/detail/base/hermitian_matrix.hpp"
#include "pivlet/detail/base/ptx.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/gpu/subwarp.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// A value from each warp, for reductions over the block.
struct warp_results {
  piece<unsigned, 4> best_keys;
  piece<int, 4> open_rows;
};
static_assert(sizeof(warp_results) == block_memory<float>::results_bytes);

/// What lies before the rows if the factors are kept.
template <int Capacity>
struct factor_storage : warp_results {
  /// For values on their way between threads, such as the pivot row.
  piece<unsigned, 4> exchange[block_memory<float>::exchange_bytes / 16];
  /// The row of A that is each step's pivot row.
  std::uint8_t origins[std::size_t{Capacity}];

  template <class Values>
  __device__ PIVLET_INLINE Values& exchanged() {
    static_assert(sizeof(Values) <= sizeof(exchange));
    return *reinterpret_cast<Values*>(exchange);
  }
};

/// The block has a warp for each 32 rows, up to `Kernel::warps`.
template <class Kernel>
struct block_members {
  __device__ PIVLET_INLINE static int rank() { return static_cast<int>(threadIdx.x); }

  /// Which row is a thread's `r`th. It may lie past the order.
  __device__ PIVLET_INLINE static int row(int r) { return r * Kernel::lanes + rank(); }

  __device__ PIVLET_INLINE static void sync() {
    if constexpr (Kernel::warps == 1) {
      __syncwarp();
    } else {
      __syncthreads();
    }
  }

  __device__ PIVLET_INLINE static bool all(bool condition) {
    if constexpr (Kernel::warps == 1) {
      return __all_sync(whole_warp, condition ? 1 : 0) != 0;
    } else {
      return __syncthreads_and(condition ? 1 : 0) != 0;
    }
  }

  /// The largest of all the threads' magnitudes, as `subwarp::largest_magnitude` rounds it.
  template <bool RoundsUp, class T>
  __device__ PIVLET_INLINE static T largest_magnitude(factor_storage<Kernel::capacity>& shared,
                                                      T value) {
    const T in_warp = subwarp<warp_size>::largest_magnitude<RoundsUp>(value);
    if constexpr (Kernel::warps == 1) {
      return in_warp;
    } else {
      auto& of_warps = shared.template exchanged<T[std::size_t{Kernel::warps}]>();
      __syncthreads();
      if (lane_in_warp() == 0) of_warps[threadIdx.x / warp_size] = in_warp;
      __syncthreads();
      const unsigned warp = least(threadIdx.x % warp_size, blockDim.x / warp_size - 1);
      return subwarp<warp_size>::largest_magnitude<RoundsUp>(of_warps[warp]);
    }
  }
};

/// Starts the copies for `start_matrix`. A warp takes `Across` columns of `32 / Across` rows at
/// once.
template <int MostColumns, int Across, class T, class Step>
__device__ PIVLET_INLINE void start_rows(T* matrix, int pitch, int rows, int columns,
                                         const T* source, std::int64_t row_step, Step column_step) {
  const auto column = static_cast<int>(threadIdx.x % Across);
  const auto rows_at_once = static_cast<int>(blockDim.x / Across);
  auto row = static_cast<int>(threadIdx.x / Across);
  source += row * row_step + column * column_step;
  // The assembler puts several instructions before each run of copies, so short rows go together.
  constexpr int rows_in_run = MostColumns / Across < 4 ? 8 * Across / MostColumns : 1;
  PIVLET_ROLLED
  for (; row < rows; row += rows_in_run * rows_at_once) {
    T* staged = ptx::computed_once(matrix + row * pitch + column);
#pragma unroll
    for (int r = 0; r < rows_in_run; ++r) {
      const bool has_row = r == 0 || r * rows_at_once < rows - row;
      const T* next = source;
#pragma unroll
      for (int start = 0; start < MostColumns; start += Across, next += Across * column_step) {
        if (has_row && start < columns - column) ptx::start_copy(staged + start, next);
      }
      staged += rows_at_once * pitch;
      source += rows_at_once * row_step;
    }
  }
}

/// The whole block starts copying up to `MostColumns` of `a`, from column `first`, into rows
/// `pitch` apart.
template <int MostColumns, class T>
__device__ PIVLET_INLINE void start_matrix(T* matrix, int pitch, int order, int first,
                                           strided_matrix<const T> a) {
  const T* source = a.from(0, first).data;
  if (a.column_stride == 1) {
    start_rows<MostColumns, warp_size>(matrix, pitch, order, order - first, source, a.row_stride,
                                       1);
  } else {
    // Eight rows are in different banks, and in a column-major matrix they fill whole sectors.
    start_rows<MostColumns, 4>(matrix, pitch, order, order - first, source, a.row_stride,
                               a.column_stride);
  }
}

template <class T>
struct shared_steps {
  T* place;
  int step;
};

/// Starts copying `count` entries, `step` apart, to each of the `targets`. The step changes by
/// `growth` each time, as in a packed triangle.
template <class T, class... Targets>
__device__ PIVLET_INLINE void start_entries(int count, const T* source, std::int64_t step,
                                            std::int64_t growth, Targets... targets) {
  std::int64_t bytes = step * std::int64_t{sizeof(T)};
  const auto copy_all = [&](std::int64_t more_bytes) PIVLET_INLINE_LAMBDA {
    constexpr int run = 8;
    PIVLET_ROLLED
    for (; count > 0; count -= run) {
#pragma unroll
      for (int i = 0; i < run; ++i, bytes += more_bytes) {
        if (i < count) (ptx::start_copy(targets.place, source), ...);
        source = ptx::after_bytes(source, bytes);
        ((targets.place = ptx::computed_once(targets.place + targets.step)), ...);
      }
    }
  };
  if (growth == 0) return copy_all(0);
  copy_all(growth * std::int64_t{sizeof(T)});
}

/// `start_matrix` from one triangle. Entry (k, m) goes to both its places. Neighbours in memory
/// differ in m, so a warp's threads take the same k, from the far edge towards the diagonal.
template <int MostColumns, class T>
__device__ PIVLET_INLINE void start_matrix(T* matrix, int pitch, int order, int first,
                                           const hermitian_matrix<T>& a) {
  const bool by_rows = a.stored.runs_along_rows();
  const int way = by_rows ? -1 : 1;
  const auto at = [&](int k, int m) { return by_rows ? &a.stored(k, m) : &a.stored(m, k); };
  const std::int64_t growth = !a.stored.is_packed ? 0 : -way * a.stored.entries.row_stride;
  // Or the compiler would work out the addresses long before, and spill them.
  auto m = static_cast<int>(ptx::computed_once(threadIdx.x));
  PIVLET_ROLLED
  for (; m < order; m += static_cast<int>(blockDim.x)) {
    const auto start_from = [&](int k, int most_lines, auto... targets) PIVLET_INLINE_LAMBDA {
      start_entries(least((m - k) * way, most_lines), at(k, m), at(k + way, m) - at(k, m), growth,
                    targets...);
    };
    const auto down = [&](int k) {
      return shared_steps<T>{matrix + k * pitch + m - first, way * pitch};
    };
    const auto across = [&](int k) { return shared_steps<T>{matrix + m * pitch + k - first, way}; };
    const int edge = by_rows ? order - 1 : 0;
    const bool is_wanted = MostColumns > warp_size || m - lane_in_warp() == first;
    if constexpr (MostColumns > warp_size) {
      start_from(edge, order, down(edge), across(edge));
    } else {
      if (is_wanted) start_from(edge, order, down(edge));
      const int columns = least(order - first, MostColumns);
      const int near_edge = by_rows ? first + columns - 1 : first;
      start_from(near_edge, columns, across(near_edge));
    }
    if (is_wanted) matrix[m * pitch + m - first] = a.get(m, m);
  }
}

PIVLET_NAMESPACE_END

#endif
