// The LU factors of one matrix above order 32 in a block's shared memory, and solves with them.
//
// Each solve takes a pair of right-hand sides, since a warp mostly waits for the unknown before.
// The first warp does it, with a band of 32 rows across its lanes. The other warps pass it their
// entries through the row prefixes of lu/block_memory.hpp.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/arithmetic.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/ptx.hpp"
#include "pivlet/detail/gpu/subwarp.hpp"
#include "pivlet/detail/lu/block_memory.hpp"
#include "pivlet/detail/lu/block_solve.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// The whole block calls everything here. A thread's rows are those of `block_members::row`, and
/// past the order it repeats the last one.
template <class T, class Kernel>
class block_factors {
  static constexpr int wide = widest_piece<T>;
  static constexpr int chunk = block_memory<T>::phase_steps;  // Divides a padded row.
  static constexpr int own_rows = Kernel::rows_per_lane;
  static constexpr int bands = Kernel::capacity / warp_size;
  using members = block_members<Kernel>;
  using warp = subwarp<warp_size>;

 public:
  using storage = factor_storage<Kernel::capacity>;
  static_assert(sizeof(storage) == block_memory<T>::results_bytes +
                                       block_memory<T>::exchange_bytes + Kernel::capacity);
  using pair = piece<T, 2>;
  using own_pairs = pair[std::size_t{own_rows}];

  __device__ PIVLET_INLINE block_factors(storage& shared, int order)
      : shared_(shared),
        matrix_(reinterpret_cast<T*>(&shared + 1) - block_memory<T>::row_prefix),
        pitch_(block_memory<T>{order}.pitch()),
        order_(order) {}

  __device__ PIVLET_INLINE int order() const { return order_; }
  __device__ PIVLET_INLINE int pitch() const { return pitch_; }
  __device__ PIVLET_INLINE T* row(int i) const { return matrix_ + i * pitch_; }
  __device__ PIVLET_INLINE bool has_row(int r) const { return members::row(r) < order_; }
  __device__ PIVLET_INLINE int own_row(int r) const { return least(members::row(r), order_ - 1); }

  template <bool RoundsUp>
  __device__ PIVLET_INLINE T largest_magnitude(T value) const {
    return members::template largest_magnitude<RoundsUp>(shared_, value);
  }

  /// Makes the compiler recompute addresses. It would otherwise hold them between solves, and
  /// spill.
  __device__ PIVLET_INLINE void recompute_addresses() {
    order_ = static_cast<int>(ptx::computed_once(static_cast<unsigned>(order_)));
    pitch_ = block_memory<T>{order_}.pitch();
  }

  /// Starts copying columns of `a`, from `first` on, to the start of each row in shared memory.
  template <int MostColumns, class Matrix>
  __device__ PIVLET_INLINE void start_loading(const Matrix& a, int first) const {
    start_matrix<MostColumns>(matrix_, pitch_, order_, first, a);
  }

  template <class Matrix>
  __device__ PIVLET_INLINE void load(const Matrix& a) const {
    start_loading<Kernel::capacity>(a, 0);
    ptx::finish_copies();
    members::sync();
  }

  /// Fills a row's last chunk with zeros.
  __device__ PIVLET_INLINE void pad(T* entries) const {
    PIVLET_ROLLED
    for (int j = order_; j % chunk != 0; ++j) entries[j] = 0;
  }

  /// Calls `visit(start, entries)` for each chunk of a padded row.
  template <class Visit>
  __device__ PIVLET_INLINE void for_each_chunk(const T* row, Visit visit) const {
#pragma unroll
    for (int start = 0; start < Kernel::capacity; start += chunk) {
      if (start >= Kernel::smallest_order && start >= order_) break;
      T entries[std::size_t{chunk}];
      read_pieces<chunk>(row + start, entries);
      visit(start, entries);
    }
  }

  /// A number for each column, which all the threads can read. `largest_magnitude` overwrites it.
  __device__ PIVLET_INLINE T* shared_row() const {
    return shared_.template exchanged<T[std::size_t{Kernel::capacity}]>();
  }

  /// Factors the rows in place, as P A = L U. They must be padded. Row
  /// `origins[k]` of A becomes row k. Starts and ends with a `sync`.
  template <bool IsDefinite>
  __device__ PIVLET_INLINE void factor() const {
#pragma unroll
    for (int r = 0; r < own_rows; ++r)
      shared_.origins[members::row(r)] = static_cast<std::uint8_t>(members::row(r));
    members::sync();
    block_solver<T, Kernel, true, IsDefinite>(shared_, matrix_, order_).triangulate();
    members::sync();
    if constexpr (!IsDefinite) put_rows_in_order();
  }

  /// The pair stored just before row `i`. `factor` does not move it, and the solves overwrite it.
  __device__ PIVLET_INLINE pair& row_prefix(int i) const {
    return *reinterpret_cast<pair*>(row(i) + block_memory<T>::row_prefix);
  }

  /// A power of two, for row `i` of A. This and the next last only until the first solve.
  __device__ PIVLET_INLINE T& row_scale(int i) const { return row_prefix(i).values[1]; }
  /// About the largest magnitude in a column, once the rows are scaled.
  __device__ PIVLET_INLINE T& column_size(int j) const { return row_prefix(j).values[0]; }

  /// Solves with L U, in place.
  __device__ PIVLET_INLINE void solve(own_pairs& values) const {
    in_first_warp(values, [&](all_pairs& x) PIVLET_INLINE_LAMBDA {
      sweep<triangle::lower, false>(x);
      sweep<triangle::upper, false>(x);
    });
  }

  /// The same for the second of each pair. The first, which must be positive, is solved for with
  /// the factors' magnitudes and no cancellation, which bounds |U^-1| |L^-1| times it. If it
  /// outgrows `hopeless` in L alone, it ends as infinity, and the second is left unfinished.
  __device__ PIVLET_INLINE void bound_and_solve(own_pairs& values, T hopeless) const {
    in_first_warp(values, [&](all_pairs& x) PIVLET_INLINE_LAMBDA {
      sweep<triangle::lower, false, true>(x);
      bool has_hope = true;
#pragma unroll
      for (const pair& each : x) has_hope = both(has_hope, is_smaller(each.values[0], hopeless));
      if (warp::all(has_hope)) return sweep<triangle::upper, false, true>(x);
#pragma unroll
      for (pair& each : x) each.values[0] = infinity<T>();
    });
  }

  /// Solves with (L U)^T, for right-hand sides whose signs are chosen to make the solutions grow,
  /// as in triangular/probe_rhs.hpp. `values` holds their magnitudes.
  __device__ PIVLET_INLINE void solve_transposed_to_grow(own_pairs& values) const {
    in_first_warp(values, [&](all_pairs& x) PIVLET_INLINE_LAMBDA {
      all_pairs sums = {};
      sweep<triangle::upper, true>(sums, x);
      sweep<triangle::lower, true>(sums);
#pragma unroll
      for (int band = 0; band < bands; ++band) x[band] = sums[band];
    });
  }

 private:
  using all_pairs = pair[std::size_t{bands}];
  enum class triangle : std::uint8_t { lower, upper };

  __device__ PIVLET_INLINE void put_rows_in_order() const {
    const T* origins[std::size_t{own_rows}];
#pragma unroll
    for (int r = 0; r < own_rows; ++r) origins[r] = row(shared_.origins[own_row(r)]);
    PIVLET_ROLLED
    for (int start = 0; start < order_; start += chunk) {
      T moved[std::size_t{own_rows}][std::size_t{chunk}];
#pragma unroll
      for (int r = 0; r < own_rows; ++r) read_pieces<chunk>(origins[r] + start, moved[r]);
      members::sync();
#pragma unroll
      for (int r = 0; r < own_rows; ++r) {
        if (has_row(r)) write_pieces<chunk>(row(own_row(r)) + start, moved[r]);
      }
    }
    members::sync();
  }

  __device__ PIVLET_INLINE int row_in(int band) const {
    return least(band * warp_size + lane_in_warp(), order_ - 1);
  }

  template <class Work>
  __device__ PIVLET_INLINE void in_first_warp(own_pairs& values, Work work) const {
    if constexpr (Kernel::warps == 1) {
      static_assert(bands == 2);
      work(values);
      // Past the order, a thread repeats the last row.
#pragma unroll
      for (int s = 0; s < 2; ++s) {
        const T last = warp::from((order_ - 1) % warp_size, values[bands - 1].values[s]);
        if (!has_row(bands - 1)) values[bands - 1].values[s] = last;
      }
    } else {
      static_assert(own_rows == 1);
      members::sync();
      if (has_row(0)) row_prefix(own_row(0)) = values[0];
      members::sync();
      if (members::rank() < warp_size) {
        all_pairs x;
#pragma unroll
        for (int band = 0; band < bands; ++band) x[band] = row_prefix(row_in(band));
        work(x);
        __syncwarp();
#pragma unroll
        for (int band = 0; band < bands; ++band) {
          if (band * warp_size + lane_in_warp() < order_) row_prefix(row_in(band)) = x[band];
        }
      }
      members::sync();
      values[0] = row_prefix(own_row(0));
    }
  }

  /// One triangular solve. Any `probe_sizes` are added to each finished sum, with that sum's sign.
  /// Lanes past the order end with zeros, so a later sweep may read whole 16-byte pieces of a row.
  template <triangle Part, bool Transposed, bool BoundsFirst = false>
  __device__ PIVLET_INLINE void sweep(all_pairs& x, const pair* probe_sizes = nullptr) const {
    constexpr bool is_forward = (Part == triangle::lower) != Transposed;
    constexpr int at_once = Transposed ? 1 : wide;
    const int lane = lane_in_warp();
#pragma unroll
    for (int turn = 0; turn < bands; ++turn) {
      const int band = is_forward ? turn : bands - 1 - turn;
      const int first = band * warp_size;
      if (first >= Kernel::smallest_order && first >= order_) continue;
      const T factor =
          Part == triangle::upper ? reciprocal_of_normal(row(row_in(band))[row_in(band)]) : T{1};
      const auto finished = [&](int s) PIVLET_INLINE_LAMBDA {
        T sum = x[band].values[s];
        if constexpr (Part == triangle::upper && Transposed)
          sum += with_sign_of(probe_sizes[band].values[s], sum);
        if constexpr (Part == triangle::lower) return sum;
        return sum * (BoundsFirst && s == 0 ? magnitude(factor) : factor);
      };

      const int last = (least(order_ - first, warp_size) - 1) / at_once * at_once;
#pragma unroll(4 / at_once)
      for (int done = 0; done <= last; done += at_once) {
        const int start = is_forward ? done : last - done;
        const int lowest = is_forward ? band : 0;
        const int highest = is_forward ? bands - 1 : band;
        T entries[std::size_t{bands}][std::size_t{at_once}];
#pragma unroll
        for (int other = lowest; other <= highest; ++other) {
          read_pieces<at_once>(Transposed ? row(first + start) + other * warp_size + lane
                                          : row(row_in(other)) + first + start,
                               entries[other]);
        }
#pragma unroll
        for (int step = 0; step < at_once; ++step) {
          const int j = is_forward ? step : at_once - 1 - step;
          const bool is_open = is_forward ? lane - j > start : lane - j < start;
#pragma unroll
          for (int s = 0; s < 2; ++s) {
            const T solved = warp::from(start + j, finished(s));
#pragma unroll
            for (int other = lowest; other <= highest; ++other) {
              T& sum = x[other].values[s];
              const T entry = entries[other][j];
              if (other != band || is_open)
                sum = multiply_add(BoundsFirst && s == 0 ? magnitude(entry) : -entry, solved, sum);
            }
          }
        }
      }
#pragma unroll
      for (int s = 0; s < 2; ++s) x[band].values[s] = first + lane < order_ ? finished(s) : T{0};
    }
  }

  storage& shared_;
  T* matrix_;
  int pitch_;
  int order_;
};

PIVLET_NAMESPACE_END

#endif
