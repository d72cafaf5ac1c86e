// A few lanes of a warp at work on one matrix of order up to 32. Its squares lie in shared memory,
// and each lane has its own entries of a column in registers. context/team_context.hpp and
// context/rows.hpp say what the members mean.
//
// As in a SIMD pack, all the matrices of a warp take the same branches.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/hermitian_matrix.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/rows.hpp"
#include "pivlet/detail/gpu/staging_layout.hpp"
#include "pivlet/detail/gpu/subwarp_square.hpp"
#include "pivlet/detail/gpu/subwarp_transfer.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

/// It has room for `Squares` squares, and one line through which the lanes share a column. If
/// `IsFull`, the order is the capacity.
template <class Routine, class Square, int Squares, bool IsFull>
class subwarp_context {
  using S = typename Routine::stored;
  using V = typename Square::value;
  using members = typename Square::members;
  static constexpr int lane_rows = Square::lane_rows;
  static constexpr int pitch = Square::pitch;
  template <class W, int Columns = 1>
  using own_entries = local_matrix<W, fixed_extent<lane_rows>, fixed_extent<Columns>>;

 public:
  using stored = S;
  using value = V;
  using real = typename Routine::real;
  using mask = bool;
  using layout = Square;
  static constexpr bool is_team = false;
  static constexpr bool is_parallel = true;
  static constexpr bool is_unrolled = false;
  static constexpr int capacity = Square::capacity;
  static constexpr bool can_measure = Routine::chosen_mode == mode::measuring;

  /// The elements of one subwarp's memory. The next subwarp's starts on the banks that follow those
  /// of its lanes, so that they can all read across rows at once.
  static constexpr int memory_size = [] {
    constexpr int round = 128 / int{sizeof(V)};
    constexpr int used = Squares * Square::size + capacity;
    return used + ((Square::lanes - used) % round + round) % round;
  }();

  /// Unless `is_active`, it stores nothing.
  __device__ PIVLET_INLINE subwarp_context(V* memory, const job_for<Routine>& batch,
                                           std::int64_t index, int order, bool is_active,
                                           findings_in<real>& found)
      : memory_(memory),
        batch_(&batch),
        found_(&found),
        index_(index),
        order_(order),
        is_active_(is_active) {}

  __device__ PIVLET_INLINE int order() const { return IsFull ? capacity : order_; }
  __device__ PIVLET_INLINE int columns() const { return batch_->shape.k; }
  __device__ PIVLET_INLINE static constexpr int rhs_at_once() { return 1; }
  __device__ PIVLET_INLINE static constexpr int rhs_count_from(int /*first*/) { return 1; }
  __device__ PIVLET_INLINE const settings<real>& options() const { return batch_->options; }
  __device__ PIVLET_INLINE findings_in<real>& found() const { return *found_; }
  __device__ PIVLET_INLINE damping_terms<real> damping() const {
    return batch_->damping_at(index_);
  }

  /// The rows before this matrix, and those before every matrix of the batch.
  __device__ PIVLET_INLINE int padding() const { return capacity - order(); }
  __device__ PIVLET_INLINE int skipped() const { return IsFull ? 0 : capacity - batch_->shape.n; }
  __device__ PIVLET_INLINE bool has_row(int r) const {
    return IsFull || Square::own(r) >= padding();
  }
  __device__ PIVLET_INLINE int row_of(int r) const { return Square::own(r) - padding(); }
  __device__ PIVLET_INLINE const rank_tests<members>& rank() const { return rank_; }

  /// Where a view's square starts, with its padding.
  __device__ PIVLET_INLINE V* start_of(array_view<V> view) const {
    return view.data - padding() * (pitch + 1);
  }

  /// Only for all the rows.
  template <class Visit>
  __device__ PIVLET_INLINE void for_each(int /*first*/, int /*last*/, Visit visit) const {
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      if (has_row(r)) visit(r);
    }
  }
  /// Only for a panel, which has one column.
  template <class Visit>
  __device__ PIVLET_INLINE void for_each_entry(int rows, int /*columns*/, Visit visit) const {
    for_each(0, rows, [&](int r) PIVLET_INLINE_LAMBDA { visit(r, 0); });
  }
  template <class Visit>
  __device__ PIVLET_INLINE static void repeat(int first, int last, Visit visit) {
    for (int i = first; i < last; ++i) visit(i);
  }

  __device__ PIVLET_INLINE static void sync() { members::sync(); }
  __device__ PIVLET_INLINE static bool any_in_warp(bool condition) {
    return members::any_in_step(condition);
  }
  __device__ PIVLET_INLINE static bool all(bool condition) { return members::all(condition); }
  template <class T>
  __device__ PIVLET_INLINE static T sum_of(T term) {
    return members::sum(term);
  }
  __device__ PIVLET_INLINE static real largest_of(real size) {
    return bit_cast<real>(members::largest(magnitude_bits(size)));
  }

  template <class W>
  __device__ PIVLET_INLINE array_view<W> square() const {
    if (taken_ == Squares) __trap();  // The compiler drops this if the operation's count is right.
    return {memory_ + (taken_++ * Square::size + padding() * (pitch + 1)), pitch, 1};
  }
  template <class W, int Columns = 1>
  __device__ PIVLET_INLINE static own_entries<W, Columns> column() {
    own_entries<W, Columns> entries({}, {});
#pragma unroll
    for (W& entry : entries.elements) entry = W{};
    return entries;
  }
  template <class W>
  __device__ PIVLET_INLINE static own_entries<W> rhs_panel() {
    return column<W>();
  }
  template <class W>
  __device__ PIVLET_INLINE static local_matrix<W, fixed_extent<1>, fixed_extent<1>> per_rhs() {
    return {{}, {}};
  }

  /// The shared line, with its padding. Its users put a `sync` before they write and after.
  template <class W>
  __device__ PIVLET_INLINE W* line() const {
    return reinterpret_cast<W*>(memory_ + Squares * Square::size);
  }

  /// Gives every lane all of a column, with zeros for the padding.
  template <class Column, class W>
  __device__ PIVLET_INLINE void share(Column v, W* whole) const {
    if constexpr (std::is_same_v<Column, no_column>) {
#pragma unroll
      for (int j = 0; j < capacity; ++j) whole[j] = 0;
    } else {
      sync();
#pragma unroll
      for (int r = 0; r < lane_rows; ++r) line<W>()[Square::own(r)] = has_row(r) ? v(r) : W{};
      sync();
      read_pieces<capacity>(line<W>(), whole);
    }
  }

  /// This lane's row `r` of a view, with the padding.
  __device__ PIVLET_INLINE void read_row(array_view<V> a, int r, V* entries) const {
    Square::read_line(start_of(a) + Square::own(r) * a.row_stride, a.column_stride, entries);
  }

  template <region Part, class Column, class Start, class Step, class Take>
  __device__ PIVLET_INLINE void fold_rows(array_view<V> a, Column v, Start start, Step step,
                                          Take take) const {
    std::decay_t<decltype(v(0))> whole[std::size_t{capacity}];
    share(v, whole);
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      V row[std::size_t{capacity}];
      read_row(a, r, row);
      auto total = start(r);
#pragma unroll
      for (int j = 0; j < capacity; ++j) {
        if (Square::template has<Part>(rank_, r, j)) total = step(total, row[j], whole[j]);
      }
      if (has_row(r)) take(r, total);
    }
  }

  template <class Column, class Map>
  __device__ PIVLET_INLINE void map_entries(array_view<V> source, array_view<V> target, Column v,
                                            Map map) const {
    std::decay_t<decltype(v(0))> whole[std::size_t{capacity}];
    sync();
    share(v, whole);
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) {
      V row[std::size_t{capacity}];
      read_row(source, r, row);
      if (has_row(r)) {
#pragma unroll
        for (int j = 0; j < capacity; ++j) row[j] = map(row[j], r, whole[j], Square::own(r) - j);
      }
      Square::write_line(start_of(target) + Square::own(r) * target.row_stride,
                         target.column_stride, row);
    }
    sync();
  }

  /// Each lane holds its columns of `b`, and the rows of `a` are broadcast.
  template <class Start, class Step, class Take>
  __device__ PIVLET_INLINE void fold_products(array_view<V> a, array_view<V> b, Start start,
                                              Step step, Take take) const {
    typename Square::lines held;
#pragma unroll
    for (int r = 0; r < lane_rows; ++r) read_row(b.transposed(), r, held[r]);
#pragma unroll 2
    for (int i = 0; i < order(); ++i) {
      V row[std::size_t{capacity}];
      Square::read_line(start_of(a) + (i + padding()) * a.row_stride, a.column_stride, row);
#pragma unroll
      for (int r = 0; r < lane_rows; ++r) {
        auto sum = start(i, r);
#pragma unroll
        for (int k = 0; k < capacity; ++k) sum = step(sum, row[k], held[r][k]);
        if (has_row(r)) take(i, r, sum);
      }
    }
  }

  __device__ PIVLET_INLINE void clear(array_view<V> view) const {
    const V zeros[std::size_t{capacity}] = {};
#pragma unroll
    for (int r = 0; r < lane_rows; ++r)
      Square::write_line(start_of(view) + Square::own(r) * pitch, 1, zeros);
  }

  __device__ PIVLET_INLINE void reflect(array_view<V> view, region part) const {
    Square::reflect(start_of(view), part);
  }

  /// For one column.
  template <class Shape>
  __device__ PIVLET_INLINE auto read(int position, int first = 0) const {
    const auto source = operand<const typename Shape::template stored<S>>(position).from(0, first);
    auto entries = column<std::conditional_t<Shape::kind == form::pivots, real, V>>();
    for_each(0, order(), [&](int r) PIVLET_INLINE_LAMBDA {
      entries(r) = convert<typename decltype(entries)::value_type>(source.get(row_of(r)));
    });
    return entries;
  }
  __device__ PIVLET_INLINE auto read_rhs(int position, int first) const {
    return read<shape::rhs>(position, first);
  }
  __device__ PIVLET_INLINE V read_value(int position) const {
    return operand<const S>(position).get(0);
  }

  /// Takes a square for the copy.
  __device__ PIVLET_INLINE array_view<V> read_square(int position, bool transposed = false) const {
    const array_view<V> copy = square<V>();
    load_lines(lines_of<const S>(position, false, false), copy);
    if (is_by_columns(position, false) != transposed) reflect(copy, region::whole);
    return copy;
  }

  __device__ PIVLET_INLINE void read_hermitian(int position, array_view<V> values) const {
    const bool is_packed = options().has(option::packed);
    load_lines(lines_of<const S>(position, is_packed, is_packed || options().has(option::orders)),
               values);
    reflect(values, triangle_in_lines(position, is_packed));
    if (is_complex<V> && is_by_columns(position, is_packed)) reflect(values, region::whole);
    if (!is_complex<V> && !options().has(option::of_damping)) return;
    const damping_terms<real> terms = damping();
    for_each(0, order(), [&](int r) PIVLET_INLINE_LAMBDA {
      V& entry = values(row_of(r), row_of(r));
      entry = from_real<V>(damped_exactly(real_part(entry), terms));
    });
    sync();
  }

  /// For a square, `entry` takes the numbers of a row and a column, and may read only squares. The
  /// first square that was taken is then overwritten.
  template <class Shape, class Entry>
  __device__ PIVLET_INLINE void write(int position, bool wanted, Entry entry, int first = 0) const {
    if constexpr (Shape::column_extent == dim::n) {
      typename Square::lines rows = {};
      sync();
      for_each(0, order(), [&](int r) PIVLET_INLINE_LAMBDA {
#pragma unroll
        for (int j = 0; j < capacity; ++j) {
          if (j >= padding()) rows[r][j] = entry(row_of(r), j - padding());
        }
      });
      sync();
#pragma unroll
      for (int r = 0; r < lane_rows; ++r)
        Square::write_line(memory_ + Square::own(r) * pitch, 1, rows[r]);
      store<Shape>(position, wanted, {memory_ + padding() * (pitch + 1), pitch, 1});
    } else {
      const auto target = operand<typename Shape::template stored<S>>(position).from(0, first);
      sync();  // A subwarp past the batch's end may still be reading the last matrix's input.
      if constexpr (Shape::row_extent == 1) {
        if (wanted && is_active_ && members::rank() == 0) target.set(0, 0, entry(0, 0));
      } else if (wanted && is_active_) {
        for_each(0, order(),
                 [&](int r) PIVLET_INLINE_LAMBDA { target.set(row_of(r), 0, entry(r, 0)); });
      }
    }
  }

  template <class Shape>
  __device__ PIVLET_INLINE void store(int position, bool wanted, array_view<V> values) const {
    const bool is_packed = Shape::kind == form::symmetric && options().has(option::packed);
    if (is_by_columns(position, is_packed)) reflect(values, region::whole);
    sync();
    if (wanted && is_active_)
      square_transfer<Square, S>::run(start_of(values), lines_of<S>(position, is_packed, is_packed),
                                      padding());
    sync();
  }

 private:
  template <class T>
  __device__ PIVLET_INLINE strided_matrix<T> operand(int position) const {
    return batch_->operands[position]
        .template part<std::remove_const_t<T>, !IsFull>(index_, order())
        .template as<T>();
  }

  __device__ PIVLET_INLINE bool is_by_columns(int position, bool is_packed) const {
    return is_packed || is_staged_by_columns(batch_->operands[position]);
  }
  __device__ PIVLET_INLINE region triangle_in_lines(int position, bool is_packed) const {
    return options().is_upper() == is_by_columns(position, is_packed) ? region::below_diagonal
                                                                      : region::above_diagonal;
  }
  template <class T>
  __device__ PIVLET_INLINE stored_lines<T> lines_of(int position, bool is_packed,
                                                    bool is_triangle) const {
    const strided_matrix<T> matrix = operand<T>(position);
    const strided_matrix<T> lines =
        is_by_columns(position, is_packed) ? matrix.transposed() : matrix;
    return {lines.data, lines.row_stride, lines.column_stride,
            is_triangle ? triangle_in_lines(position, is_packed) : region::whole, is_packed};
  }

  __device__ PIVLET_INLINE void load_lines(stored_lines<const S> lines,
                                           array_view<V> target) const {
    sync();
    if (padding() != 0 || lines.part != region::whole) clear(target);
    sync();
    square_transfer<Square, const S>::run(start_of(target), lines, padding());
    if constexpr (!members::is_alone) ptx::finish_copies();
    sync();
  }

  V* memory_;
  const job_for<Routine>* batch_;
  findings_in<real>* found_;
  std::int64_t index_;
  int order_;
  bool is_active_;
  mutable int taken_ = 0;  // Reading a square takes one too.
  rank_tests<members> rank_;
};

PIVLET_NAMESPACE_END

PIVLET_NAMESPACE_BEGIN(detail)

template <class Routine, class Square, int Squares, bool IsFull>
inline constexpr bool is_subwarp<device::subwarp_context<Routine, Square, Squares, IsFull>> = true;

PIVLET_NAMESPACE_END

#endif
