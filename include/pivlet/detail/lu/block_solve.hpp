// LU with partial pivoting (Higham, chapter 9) of one system above order 32, by a block. The open
// rows, those that have not yet been a pivot row, are in registers.
//
// A thread holds one or two whole rows. Each step moves their entries one register down, so the
// pivot column is always the first, and a short loop can serve eight steps. The pivot row goes
// through shared memory, where it stays as a row of U, with the diagonal first. After each 32
// steps, the open rows are packed into fewer threads.
//
// If `KeepsFactors`, there is no b. The pivot row then goes through the `exchange` buffer, and each
// row of L and U overwrites the row of A that it came from, its origin.
//
// If `IsDefinite`, the pivot rows come in order. Kept factors then depend on the upper triangle
// alone, as L D L^T does, since a multiplier is read from the pivot row too.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/ptx.hpp"
#include "pivlet/detail/base/scalar.hpp"
#include "pivlet/detail/call/shapes.hpp"
#include "pivlet/detail/gpu/subwarp.hpp"
#include "pivlet/detail/lu/block_memory.hpp"
#include "pivlet/detail/lu/pivot_keys.hpp"
#include "pivlet/detail/triangular/pivots.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// The block has a warp for each 32 rows, up to `Kernel::warps`.
template <class T, class Kernel, bool KeepsFactors, bool IsDefinite>
class block_solver {
  static constexpr int wide = widest_piece<T>;
  static constexpr int phase_steps = block_memory<T>::phase_steps;
  static constexpr int row_prefix = block_memory<T>::row_prefix;
  static constexpr int most_bands = Kernel::capacity / warp_size;
  using keys = pivot_keys<128>;
  using warp = subwarp<warp_size>;

  /// While `Bands` bands of 32 rows are open, a thread takes as many rows as its registers hold.
  template <int Bands>
  static constexpr int rows_for = least(Bands, most_bands* Kernel::rows_per_lane / Bands);
  template <int Bands>
  static constexpr int warps_for = (Bands + rows_for<Bands> - 1) / rows_for<Bands>;

 public:
  using storage = std::conditional_t<KeepsFactors, factor_storage<Kernel::capacity>, warp_results>;
  static_assert(Kernel::warps <= 4 && Kernel::capacity % warp_size == 0);

  /// The system must be in memory, and visible to the whole block.
  __device__ PIVLET_INLINE block_solver(storage& shared, T* matrix, int order)
      : shared_(shared),
        own_key_(ptx::computed_once(shared.best_keys.values + warp_index())),
        matrix_(matrix),
        next_row_(first_place(shared, matrix)),
        pitch_(block_memory<T>{order}.pitch()),
        order_(order) {}

  /// The whole block calls this. Afterwards, only the first warp may go on.
  __device__ PIVLET_INLINE void triangulate() { triangulate_from<most_bands>(); }

  /// For the first warp. Sets `x[band]` to unknown `32 band + lane`, and returns whether every
  /// pivot was nonzero, or positive if `IsDefinite`.
  __device__ PIVLET_INLINE bool substitute_back(T (&x)[std::size_t{most_bands}]) const {
    const int lane = lane_in_warp();
    const T* upper[std::size_t{most_bands}];  // Indexed by column.
#pragma unroll
    for (int band = 0; band < most_bands; ++band) {
      const int row = least(band * warp_size + lane, order_ - 1);
      upper[band] = matrix_ + row * (pitch_ - 1);
      x[band] = rhs_of(matrix_ + row * pitch_);
    }
    bool usable = true;
#pragma unroll
    for (int band = most_bands - 1; band >= 0; --band) {
      const int first = band * warp_size;
      if (first >= order_) continue;
      const T pivot = upper[band][least(first + lane, order_ - 1)];
      usable = both(usable, IsDefinite ? is_positive(pivot) : !is_zero(pivot));
      const divisor<T> by_pivot(pivot);
#pragma unroll 4
      for (int k = least(order_ - first, warp_size) - 1; k >= 0; --k) {
        const T unknown = warp::from(k, by_pivot.divide(x[band]));
        if (lane < k) x[band] = multiply_add(-upper[band][first + k], unknown, x[band]);
#pragma unroll
        for (int above = 0; above < band; ++above)
          x[above] = multiply_add(-upper[above][first + k], unknown, x[above]);
      }
      x[band] = by_pivot.divide(x[band]);
    }
    return warp::all(usable);
  }

 private:
  template <int Bands>
  struct open_rows {
    T entries[std::size_t{rows_for<Bands>}][std::size_t{Bands} * warp_size];
    T rhs[std::size_t{rows_for<Bands>}];
    T* origins[std::size_t{rows_for<Bands>}];
    unsigned tags[std::size_t{rows_for<Bands>}];
  };

  __device__ PIVLET_INLINE static T* first_place([[maybe_unused]] storage& shared,
                                                 [[maybe_unused]] T* matrix) {
    if constexpr (KeepsFactors) {
      return shared.template exchanged<T[std::size_t{Kernel::capacity}]>();
    } else {
      return matrix;
    }
  }

  /// Between bands, an open row is stored in its origin, from the first whole piece after its L.
  __device__ PIVLET_INLINE static int after_lower(int steps) {
    return static_cast<int>((static_cast<unsigned>(steps) + wide - 1) / wide * wide);
  }

  __device__ PIVLET_INLINE static int warp_index() {
    return Kernel::warps == 1 ? 0 : static_cast<int>(threadIdx.x / warp_size);
  }

  /// Which of the open rows is this thread's `r`th.
  template <int Bands>
  __device__ PIVLET_INLINE static int index_of(int r) {
    return r * warps_for<Bands> * warp_size + static_cast<int>(threadIdx.x);
  }

  /// Whether this warp has no rows left. It must still take part in any block-wide barriers.
  template <int Bands>
  __device__ PIVLET_INLINE static bool is_idle() {
    return warps_for<Bands> < Kernel::warps && warp_index() >= warps_for<Bands>;
  }

  template <int Bands>
  __device__ PIVLET_INLINE static void sync() {
    if constexpr (warps_for<Bands> == 1) {
      __syncwarp();
    } else {
      __syncthreads();
    }
  }

  /// A row's entry of b. It reads the whole prefix, so that eight rows have no bank conflict.
  __device__ PIVLET_INLINE static T rhs_of(const T* row) {
    T entries[std::size_t{wide}];
    read_pieces<wide>(row + row_prefix, entries);
    return entries[0];
  }

  template <int Bands>
  __device__ PIVLET_INLINE void triangulate_from() {
    constexpr int left_after = (Bands - 1) * warp_size;
    if (left_after < Kernel::smallest_order || left_after < order_) {
      if (warps_for<Bands> == 1 && is_idle<Bands>()) return;
      open_rows<Bands> rows;
      load(rows);
      run_phases<Bands * warp_size>(rows);
      if constexpr (Bands > 1) compact_open_rows(rows);
    }
    if constexpr (Bands > 1) {
      triangulate_from<Bands - 1>();
    } else {
      __syncwarp();
    }
  }

  /// Past a row's end, registers get whatever follows it, which never reaches a result.
  template <int Bands>
  __device__ PIVLET_INLINE void load(open_rows<Bands>& rows) const {
#pragma unroll
    for (int r = 0; r < rows_for<Bands>; ++r) {
      const int index = index_of<Bands>(r);
      const int count = least(order_, Bands * warp_size);
      int name = index;
      if constexpr (KeepsFactors) {
        const int steps = order_ - count;
        name = shared_.origins[steps + least(index, count - 1)];
        rows.origins[r] = ptx::computed_once(matrix_ + name * pitch_);
        read_pieces<Bands * warp_size>(rows.origins[r] + after_lower(steps), rows.entries[r]);
      } else {
        const T* row = next_row_ + least(index, count - 1) * pitch_;
        read_pieces<Bands * warp_size>(row, rows.entries[r]);
        rows.rhs[r] = rhs_of(row);
      }
      rows.tags[r] = index < count ? keys::open_tag(name) : keys::closed(keys::open_tag(index));
    }
    if constexpr (warps_for<Bands> == 1) __syncwarp();
  }

  template <int Width, int Bands>
  __device__ PIVLET_INLINE void run_phases(open_rows<Bands>& rows) {
    PIVLET_ROLLED
    for (int steps = least(order_ - (Width - phase_steps), int{phase_steps}); steps > 0; --steps) {
      eliminate<Width>(rows, Width - phase_steps + steps);
      if constexpr (!KeepsFactors) next_row_ += pitch_;
    }
    if constexpr (Width - phase_steps > (Bands - 1) * warp_size)
      run_phases<Width - phase_steps>(rows);
  }

  /// The largest of the block's keys, which all differ. A barrier, if there are several warps.
  template <int Warps>
  __device__ PIVLET_INLINE unsigned largest(unsigned key) const {
    const unsigned in_warp = warp::largest(key);
    if constexpr (Warps == 1) return in_warp;
    if (key == in_warp) *own_key_ = key;
    __syncthreads();
    const piece<unsigned, 4> of_warps = shared_.best_keys;
    unsigned best = of_warps.values[0];
#pragma unroll
    for (int w = 1; w < Warps; ++w) best = most(best, of_warps.values[w]);
    return best;
  }

  /// One step of the elimination. `left` counts the open rows.
  template <int Width, int Bands>
  __device__ PIVLET_INLINE void eliminate(open_rows<Bands>& rows, [[maybe_unused]] int left) {
    unsigned own_keys[std::size_t{rows_for<Bands>}];
    unsigned best = 0;
#pragma unroll
    for (int r = 0; r < rows_for<Bands>; ++r) {
      // Only an unchecked solve must prefer a subnormal pivot to zero: the checks refuse both.
      own_keys[r] = KeepsFactors ? keys::of(rows.entries[r][0], rows.tags[r])
                                 : keys::of_any_size(rows.entries[r][0], rows.tags[r]);
      best = most(best, own_keys[r]);
    }
    // If the rows come in order, this is a row's distance from the pivot row, a thread's first.
    const auto place = [&](int r) PIVLET_INLINE_LAMBDA {
      return index_of<Bands>(r) - (least(order_, Bands * warp_size) - left);
    };
    if constexpr (!IsDefinite) best = largest<warps_for<Bands>>(best);
    // Frees the exchange, unless `largest` has.
    if constexpr (KeepsFactors && (IsDefinite || warps_for<Bands> == 1)) sync<Bands>();
#pragma unroll
    for (int r = 0; r < rows_for<Bands>; ++r) {
      if (IsDefinite ? r > 0 || place(r) != 0 : own_keys[r] != best) continue;
      write_pieces<Width>(next_row_, rows.entries[r]);
      if constexpr (!KeepsFactors) next_row_[row_prefix] = rows.rhs[r];
      rows.tags[r] = keys::closed(rows.tags[r]);
    }
    sync<Bands>();
    if (1 < warps_for<Bands> && is_idle<Bands>()) return;

    T pivot_row[std::size_t{Width}];
    read_pieces<Width>(next_row_, pivot_row);
    T multipliers[std::size_t{rows_for<Bands>}];
    if constexpr (KeepsFactors) {
      const T factor = reciprocal_of_normal(pivot_row[0]);
#pragma unroll
      for (int r = 0; r < rows_for<Bands>; ++r) {
        const int mirrored = r > 0 ? place(r) : most(place(r), 0);
        multipliers[r] = (IsDefinite ? next_row_[mirrored] : rows.entries[r][0]) * factor;
      }
    } else {
      const T pivot_rhs = next_row_[row_prefix];
      const divisor<T> by_pivot(pivot_row[0]);
#pragma unroll
      for (int r = 0; r < rows_for<Bands>; ++r) {
        multipliers[r] = by_pivot.divide(rows.entries[r][0]);
        rows.rhs[r] = multiply_add(-multipliers[r], pivot_rhs, rows.rhs[r]);
      }
    }
    // A later band's rows have these columns below the diagonal.
    constexpr int unread =
        IsDefinite && KeepsFactors ? Width - phase_steps - (Bands - 1) * warp_size : 0;
#pragma unroll
    for (int j = 1; j < Width; ++j) {
#pragma unroll
      for (int r = 0; r < (j > unread ? rows_for<Bands> : 1); ++r)
        rows.entries[r][j - 1] = multiply_add(-multipliers[r], pivot_row[j], rows.entries[r][j]);
    }
    // These stores come last, or ptxas for Blackwell would hold the pivot row across them and
    // spill.
    if constexpr (KeepsFactors) {
      const int step = order_ - left;
      const int origin = IsDefinite ? step : keys::row_of(best);
#pragma unroll
      for (int r = 0; r < rows_for<Bands>; ++r) {
        ptx::store_if(keys::is_open(rows.tags[r]), rows.origins[r] + step, {multipliers[r]});
        const int j = index_of<Bands>(r);
        ptx::store_if(j < left, matrix_ + origin * pitch_ + step + j, {next_row_[j]});
      }
      if (!IsDefinite && threadIdx.x == 0)
        shared_.origins[step] = static_cast<std::uint8_t>(origin);
    }
  }

  /// Stores the open rows for the next `load`, without gaps, below the rows of U. If the factors
  /// are kept, each goes to its origin instead, and `origins` lists them without gaps.
  template <int Bands>
  __device__ PIVLET_INLINE void compact_open_rows(const open_rows<Bands>& rows) {
    static_assert(!IsDefinite || rows_for<Bands> == 1 || warps_for<Bands> == 1,
                  "the rows must stay in order");
    unsigned open_lanes[std::size_t{rows_for<Bands>}];
    int count = 0;
#pragma unroll
    for (int r = 0; r < rows_for<Bands>; ++r) {
      open_lanes[r] = __ballot_sync(whole_warp, keys::is_open(rows.tags[r]));
      count += __popc(open_lanes[r]);
    }
    int first = 0;
    if constexpr (1 < warps_for<Bands>) {
      if (lane_in_warp() == 0) shared_.open_rows.values[warp_index()] = count;
      __syncthreads();
      const piece<int, 4> of_warps = shared_.open_rows;
#pragma unroll
      for (int w = 0; w + 1 < warps_for<Bands>; ++w)
        first += w < warp_index() ? of_warps.values[w] : 0;
    }
#pragma unroll
    for (int r = 0; r < rows_for<Bands>; ++r) {
      constexpr int left = (Bands - 1) * warp_size;
      const int place = first + __popc(open_lanes[r] & ((1U << lane_in_warp()) - 1));
      if (keys::is_open(rows.tags[r])) {
        if constexpr (KeepsFactors) {
          const int steps = order_ - left;
          shared_.origins[steps + place] = static_cast<std::uint8_t>(keys::row_of(rows.tags[r]));
          write_pieces<left>(rows.origins[r] + after_lower(steps), rows.entries[r]);
        } else {
          T* row = next_row_ + place * pitch_;
          write_pieces<left>(row, rows.entries[r]);
          row[row_prefix] = rows.rhs[r];
        }
      }
      first += __popc(open_lanes[r]);
    }
    sync<Bands>();
  }

  storage& shared_;
  unsigned* own_key_;
  T* matrix_;
  T* next_row_;  // Where the pivot row goes.
  int pitch_;
  int order_;
};

PIVLET_NAMESPACE_END

#endif
