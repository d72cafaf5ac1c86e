// A = L D L^T (Higham, chapter 10) for one positive definite system, by a subwarp, in registers.
//
// Rows are cyclic: row i is in lane i mod `Kernel::lanes`, so all lanes have a like share of the
// lower triangle. Each step's column goes through shared memory, and stays there as a row of D L^T
// for the back substitution. The diagonal is kept apart from the rows.
//
// The check needs the diagonal of the inverse. For that, the lanes hold whole rows, with a zero in
// place of a_ii, and go on updating them. Step i then leaves -a_ii times column i of the inverse of
// L in row i, and the value that was its pivot ends as a_ii (2 - a_ii inv(A)_ii).
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/arithmetic.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/hermitian_matrix.hpp"
#include "pivlet/detail/base/ptx.hpp"
#include "pivlet/detail/cholesky/ldl_certificate.hpp"
#include "pivlet/detail/gpu/pivot_columns.hpp"
#include "pivlet/detail/gpu/pivot_rows.hpp"
#include "pivlet/detail/gpu/subwarp.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// A system smaller than `Kernel::capacity` sits in the last rows and columns. Padding comes first,
/// so the longest elimination steps are skipped.
template <class T, class Kernel, bool Checked>
class ldl_solver {
  static constexpr int capacity = Kernel::capacity;
  static constexpr int lane_rows = Kernel::rows_per_lane;
  static constexpr int wide = widest_piece<T>;
  static_assert(Kernel::lanes % wide == 0 && capacity <= 32);

  /// Left alone, ptxas delays each update until its column's step, and holds all their operands in
  /// registers meanwhile. It cannot delay them past a branch, so there is one after this many
  /// steps.
  static constexpr int steps_at_once = sizeof(T) * lane_rows * capacity > 384 ? 2 : 4;

  using members = members_of<Kernel>;
  using columns = pivot_columns<T, Kernel>;

  /// A row's entries of the diagonal and of b.
  using row_tail = piece<T, 2>;

 public:
  /// Shared memory for a whole warp. Unless checked, it may overlap the staged inputs.
  struct storage {
    columns factor;
    row_items<row_tail, Kernel> tails;
  };

  /// `x` is this lane's entries, and `a` and `b` read its cyclic rows of the operands. Returns
  /// whether the result is certified or, if unchecked, whether every pivot was positive.
  template <class X, class A, class B>
  __device__ PIVLET_INLINE static bool run(storage& shared, int order, X& x, A a, B b,
                                           damping_terms<T> damping) {
    ldl_solver system(shared, order);
    system.load(a, b, damping);
#pragma unroll
    for (int k = 0; k < capacity; ++k) {
      if (k % steps_at_once == 0 && k > 0 && k + 4 < capacity) end_basic_block(k);
      if (!system.is_padding(k)) system.eliminate(k);
    }
    system.substitute_back(x);
    if constexpr (Checked) {
      return both(system.check(x, a, b), !magnifies_flushing(damping));
    } else {
      return system.has_positive_pivots();
    }
  }

 private:
  __device__ PIVLET_INLINE ldl_solver(storage& shared, int order)
      : shared_(shared),
        factor_(shared.factor.of_own_subwarp()),
        subwarp_tails_(shared.tails.of_own_subwarp()),
        padding_(capacity - order) {}

  /// A branch that is never taken, as `gridDim.y` is 1, or in a user's kernel under 2^16. It
  /// depends on `k`, so that no two are merged.
  __device__ PIVLET_INLINE static void end_basic_block(int k) {
    const unsigned rows = Kernel::is_alone ? ptx::computed_once(gridDim.y) : gridDim.y;
    if (static_cast<int>(rows) == k + (Kernel::is_alone ? 1 << 16 : 2)) __trap();
  }

  __device__ PIVLET_INLINE bool is_padding(int k) const {
    return k < capacity - Kernel::smallest_order && k < padding_;
  }
  __device__ PIVLET_INLINE static int own_row(int r) { return r * Kernel::lanes + members::rank(); }
  __device__ PIVLET_INLINE bool is_real_row(int r) const {
    return r * Kernel::lanes >= capacity - Kernel::smallest_order || own_row(r) >= padding_;
  }
  /// The last row that any lane has as its row `r`.
  __device__ PIVLET_INLINE static int last_row(int r) { return (r + 1) * Kernel::lanes - 1; }

  __device__ PIVLET_INLINE static T reciprocal_of(T pivot) {
    return Checked ? reciprocal_of_normal(pivot) : reciprocal(pivot);
  }

  template <class A, class B>
  __device__ PIVLET_INLINE void load(A staged_a, B staged_b, damping_terms<T> damping) {
    const auto b = staged_b.read();
    const auto diagonal = staged_a.read_diagonal();
    if constexpr (Checked) staged_a.mirror();
    const auto a = Checked ? staged_a.read_mirrored() : staged_a.read();
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
#pragma unroll
      for (int j = 0; j < capacity; ++j) rows_[r][j] = a(r, j);
      diagonal_[r] = damped(diagonal(r), damping);
      tails_[r] = {{diagonal_[r], b(r)}};
    }
    if constexpr (!Checked) members::sync();
  }

  __device__ PIVLET_INLINE void eliminate(int k) {
    const int owner = k % Kernel::lanes;
    row_tail& shared_tail = subwarp_tails_.of_row(owner * lane_rows + k / Kernel::lanes);
    ptx::store_if(rank_.is(owner), &shared_tail, tails_[k / Kernel::lanes].values);
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      if (k < last_row(r)) factor_.publish(r, k, rows_[r][k]);
    }
    members::sync();

    const row_tail tail = shared_tail;
    const T scale = reciprocal_of(tail.values[0]);
    T multipliers[std::size_t{lane_rows}];
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      multipliers[r] = rows_[r][k] * scale;
      T* own = tails_[r].values;
      own[0] = multiply_add(-multipliers[r], rows_[r][k], own[0]);
      own[1] = multiply_add(-multipliers[r], tail.values[1], own[1]);
    }
    // Without the check, nothing uses the entries right of `last_row`, and the compiler drops them.
    piece<T, wide> column;
#pragma unroll
    PIVLET_FOR_FROM (j, k + 1, capacity) {
      if (j == k + 1 || j % wide == 0) column = factor_.read(k, j);
#pragma unroll
      for (int r = 0; r < lane_rows; ++r)
        rows_[r][j] = multiply_add(-multipliers[r], column.values[j % wide], rows_[r][j]);
    }
  }

  /// A column at a time: each unknown is broadcast, and the rows above subtract its products.
  template <class X>
  __device__ PIVLET_INLINE void substitute_back(X& x) {
    T sums[std::size_t{lane_rows}];
    T scales[std::size_t{lane_rows}];
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      const row_tail tail = shared_.tails.own(r);
      pivots_[r] = tail.values[0];
      scales[r] = reciprocal_of(pivots_[r]);
      sums[r] = tail.values[1];
    }
    piece<T, wide> upper[std::size_t{lane_rows}];
#pragma unroll
    for (int k = capacity - 1; k >= 0; --k) {
      const int slot = k / Kernel::lanes;
      const T unknown = members::from(k % Kernel::lanes, sums[slot] * scales[slot]);
      x_[k] = is_padding(k) ? T{0} : unknown;
#pragma unroll
      for (int r = 0; r * Kernel::lanes < k; ++r) {
        if (k % wide == wide - 1) upper[r] = factor_.read_whole(own_row(r), k);
        if (last_row(r) < k || rank_.is_below(k % Kernel::lanes) != 0)
          sums[r] = multiply_add(-upper[r].values[k % wide], unknown, sums[r]);
      }
    }
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) x(r) = sums[r] * scales[r];
  }

  __device__ PIVLET_INLINE bool has_positive_pivots() const {
    bool is_positive = true;
#pragma unroll
    for (int r = 0; r < lane_rows; ++r)
      is_positive = both(is_positive, either(is_positive_pivot(pivots_[r]), !is_real_row(r)));
    return members::all(is_positive);
  }

  template <class X, class A, class B>
  __device__ PIVLET_INLINE bool check(const X& x, A staged_a, B staged_b) const {
    const auto a = staged_a.read_mirrored();
    const auto b = staged_b.read();
    definite_evidence<T> evidence(capacity - padding_);
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      row_residual<T> sums{b(r)};
#pragma unroll
      for (int j = 0; j < capacity; ++j) sums.subtract(a(r, j), x_[j]);
      sums.subtract(diagonal_[r], x(r));
      const T scale = reciprocal_of_normal(diagonal_[r]);
      const T inverse_diagonal = multiply_add(-tails_[r].values[0], scale, T{2}) * scale;
      if (is_real_row(r))
        evidence.add_row({diagonal_[r], pivots_[r], inverse_diagonal, b(r), x(r), sums});
    }
    return members::all(evidence.template is_certified<members>());
  }

  storage& shared_;
  typename columns::triangle factor_;
  typename row_items<row_tail, Kernel>::column subwarp_tails_;
  int padding_;
  rank_tests<members> rank_;

  T rows_[std::size_t{lane_rows}][std::size_t{capacity}];
  row_tail tails_[std::size_t{lane_rows}];
  T pivots_[std::size_t{lane_rows}];

  // For the check only.
  T diagonal_[std::size_t{lane_rows}];
  T x_[std::size_t{capacity}];
};

PIVLET_NAMESPACE_END

#endif
