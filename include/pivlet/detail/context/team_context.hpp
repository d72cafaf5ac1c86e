// A team at work on one matrix of any order, with its arrays in scratch memory.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/hermitian_matrix.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/call/operands.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/lean_team.hpp"
#include "pivlet/detail/context/passes.hpp"
#include "pivlet/detail/context/scratch.hpp"
#include "pivlet/detail/context/solo_team.hpp"
#include "pivlet/layout.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Whether the team has `for_each_step`.
template <class Team>
inline constexpr bool walks_by_steps = false;

/// Hands out arrays from the scratch memory, as from a stack: a copy of the context takes its own
/// after the original's, and they are free again when the copy goes. An `Order` other than 0 is the
/// matrix's, as a constant that the compiler can pass on into the recovery. A `Capacity` under
/// `largest_order` keeps the estimators and their deep stack out of a fast kernel's recovery.
template <class S, class Team, int Order = 0, int Capacity = largest_order,
          class Item = item<real_for<S>>>
class team_context : public Team {
 public:
  using stored = S;
  using value = computed_as<S>;
  using real = real_for<S>;
  using mask = bool;
  using team = Team;
  static constexpr bool is_team = true;
  static constexpr bool is_lean = team_traits<Team>::is_lean;
  static constexpr bool is_unrolled = false;
  static constexpr int capacity = Capacity;
  static constexpr bool can_measure = Capacity == largest_order && !is_lean;

  PIVLET_HOST_DEVICE PIVLET_INLINE team_context(Team members, scratch_memory memory,
                                                const Item& work, findings& found)
      : Team(members), memory_(memory), work_(&work), found_(&found), order_(work.shape.n) {}

  PIVLET_HOST_DEVICE PIVLET_INLINE const Team& members() const { return *this; }
  /// The values of m, n and k.
  PIVLET_HOST_DEVICE PIVLET_INLINE int rows() const { return work_->shape.m; }
  PIVLET_HOST_DEVICE PIVLET_INLINE int order() const { return Order != 0 ? Order : order_; }
  PIVLET_HOST_DEVICE PIVLET_INLINE int columns() const {
    constexpr int extent = team_traits<Team>::columns;
    return extent > 0 ? extent : value_of(extent);
  }
  /// How many of the k columns are taken together.
  PIVLET_HOST_DEVICE PIVLET_INLINE int rhs_at_once() const {
    if (is_lean) return columns();  // It keeps no panel.
    return detail::rhs_at_once<value>(most(rows(), order_), columns());
  }
  /// How many are in the panel that starts at column `first`.
  PIVLET_HOST_DEVICE PIVLET_INLINE int rhs_count_from(int first) const {
    return least(rhs_at_once(), columns() - first);
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE const settings<real>& options() const { return work_->options; }
  PIVLET_HOST_DEVICE findings& found() const { return *found_; }

  /// The members share the indices.
  template <class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE void for_each(int first, int last, Visit visit) const {
    PIVLET_ROLLED
    for (const int i : Team::share(first, last)) visit(i);
  }
  /// Each member visits every index.
  template <class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void repeat(int first, int last, Visit visit) {
    for (int i = first; i < last; ++i) visit(i);
  }

  template <class T>
  PIVLET_HOST_DEVICE PIVLET_INLINE T largest_of(T size) const {
    using bits = typename real_traits<T>::bits;
    return opaque(bit_cast<T>(static_cast<bits>(Team::largest(magnitude_bits(size)))));
  }
  /// Whether the condition holds for every member. Also a `sync`.
  PIVLET_HOST_DEVICE PIVLET_INLINE bool all(bool condition) const {
    return Team::largest(condition ? 0 : 1) == 0;
  }

  /// An uninitialised array with contiguous rows. For k columns, it has only `rhs_at_once`.
  template <class V, class Shape>
  PIVLET_HOST_DEVICE array_view<V> array() {
    const auto held = [&](int extent) {
      return extent == dim::k ? rhs_at_once() : value_of(extent);
    };
    return take<V>(is_wide<Shape> ? memory_.wide : memory_.narrow, held(Shape::row_extent),
                   pitch_of<V, Shape>(held(Shape::column_extent)));
  }
  // The usual arrays of square problems. On the CPU, large ones are aligned for SIMD.
  template <class V>
  PIVLET_HOST_DEVICE array_view<V> square() {
    if (is_padded<Team>(order_))
      return take_aligned<V>(memory_.wide, order_, padded_pitch_for<V>(order_), order_);
    return take<V>(memory_.wide, order_, pitch_for(order_));
  }
  template <class V>
  PIVLET_HOST_DEVICE array_view<V> column() {
    return take<V>(memory_.narrow, order_, 1);
  }
  /// A column for each of the right-hand sides that are solved at once.
  template <class V>
  PIVLET_HOST_DEVICE array_view<V> rhs_panel() {
    if (is_padded<Team>(order_)) return take_aligned<V>(memory_.narrow, order_, rhs_at_once(), 0);
    return take<V>(memory_.narrow, order_, pitch_for(rhs_at_once()));
  }
  template <class V>
  PIVLET_HOST_DEVICE array_view<V> per_rhs() {
    return take<V>(memory_.narrow, rhs_at_once(), 1);
  }
  /// The columns that are being factored, transposed: each row holds one.
  template <class V>
  PIVLET_HOST_DEVICE array_view<V> panel() {
    if (is_padded<Team>(order_))
      return take_aligned<V>(memory_.narrow, panel_width<V>(order_), padded_pitch_for<V>(order_),
                             0);
    return take<V>(memory_.narrow, panel_width<V>(order_), pitch_for(order_));
  }
  /// The rest of the scratch memory's wide part, for the recovery to divide up itself.
  PIVLET_HOST_DEVICE PIVLET_INLINE void* remaining_memory() const { return memory_.wide; }

  template <class T = S>
  PIVLET_HOST_DEVICE PIVLET_INLINE strided_matrix<T> operand(int position) const {
    return work_->operands[position].template as<T>();
  }

  /// An operand, from column `first` on. A team reads it where it lies; lanes load a copy.
  template <class Shape>
  PIVLET_HOST_DEVICE PIVLET_INLINE auto read(int position, int first = 0) const {
    return operand<const typename Shape::template stored<S>>(position).from(0, first);
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE strided_matrix<const S> read_square(
      int position, bool transposed = false) const {
    return transposed ? operand<const S>(position).transposed() : operand<const S>(position);
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE strided_matrix<const S> read_rhs(int position, int first) const {
    return read<shape::rhs>(position, first);
  }
  PIVLET_HOST_DEVICE value read_value(int position) const {
    return operand<const S>(position).get(0);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE damping_terms<real> damping() const { return options().damping; }
  /// The damped matrix that a symmetric operand stands for.
  PIVLET_HOST_DEVICE PIVLET_INLINE hermitian_matrix<S> hermitian(int position) const {
    return {work_->template triangle_at<const S>(position), damping()};
  }
  /// Copies both triangles of that matrix into `values`. Ends with a `sync`.
  template <class V>
  PIVLET_HOST_DEVICE void read_hermitian(int position, array_view<V> values) const {
    if constexpr (has_simd_passes<Team, V> && std::is_same_v<V, S>) {
      if (simd_passes_of<Team, V>::copy(hermitian(position), values)) return Team::sync();
    }
    hermitian(position).copy_to(members(), values);
    Team::sync();
  }

  /// Copies a square operand to scratch memory, so that an output may overwrite the operand.
  PIVLET_HOST_DEVICE strided_matrix<const S> copy_square(int position) {
    const strided_matrix<const S> source = read_square(position);
    const array_view<S> copy = square<S>();
    if (!copy_by_simd(*this, source, nullptr, copy))
      for_each_of(source, order_, order_, [&](int i, int j) { copy.set(i, j, source.get(i, j)); });
    Team::sync();
    return {copy.data, copy.row_stride, 1};
  }

  /// Visits a matrix in the order in which it is stored, so that accesses coalesce.
  template <class Matrix, class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE void for_each_of(const Matrix& stored_matrix, int rows,
                                                    int columns, Visit visit) const {
    const bool by_columns = !is_lean && stored_matrix.runs_down_columns();
    if constexpr (walks_by_steps<Team>) {
      if ((by_columns || columns == 1) && rows >= Team::size())
        return Team::for_each_step(columns, rows,
                                   [&](int j, int i) PIVLET_INLINE_LAMBDA { visit(i, j); });
      if (columns >= Team::size()) return Team::for_each_step(rows, columns, visit);
    }
    Team::for_each_entry(by_columns ? columns : rows, by_columns ? rows : columns,
                         [&](int outer, int inner) PIVLET_INLINE_LAMBDA {
                           visit(by_columns ? inner : outer, by_columns ? outer : inner);
                         });
  }

  /// Visits the entries with i >= j, in the order in which they are stored.
  template <class T, class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE void for_each_in_triangle(const triangle_view<T>& part,
                                                             Visit visit) const {
    const bool by_rows = part.runs_along_rows();
    Team::for_each_entry(order_, order_, [&](int outer, int inner) PIVLET_INLINE_LAMBDA {
      const int i = by_rows ? outer : inner;
      const int j = by_rows ? inner : outer;
      if (i >= j) visit(i, j);
    });
  }

  /// If `wanted`, stores `entry(i, j)` throughout an output. With k columns, that is only the panel
  /// at column `first`; if it is packed, only its triangle. Also a `sync`.
  template <class Shape, class Entry>
  PIVLET_HOST_DEVICE PIVLET_INLINE void write(int position, bool wanted, Entry entry,
                                              int first = 0) const {
    if constexpr (Shape::kind == form::symmetric) {
      const auto target = work_->template triangle_at<S>(position);
      if (wanted && target.is_packed) {
        for_each_in_triangle(target, [&](int i, int j) PIVLET_INLINE_LAMBDA {
          store(&target(i, j), entry(target.is_upper ? j : i, target.is_upper ? i : j));
        });
        wanted = false;
      }
    }
    if (wanted) {
      const auto target = operand<typename Shape::template stored<S>>(position).from(0, first);
      const int width =
          Shape::column_extent == dim::k ? rhs_count_from(first) : value_of(Shape::column_extent);
      if (!write_tuned(*this, target, entry)) {
        for_each_of(target, value_of(Shape::row_extent), width,
                    [&](int i, int j) PIVLET_INLINE_LAMBDA { target.set(i, j, entry(i, j)); });
      }
    }
    Team::sync();
  }

 private:
  PIVLET_HOST_DEVICE PIVLET_INLINE int value_of(int extent) const {
    return extent == dim::n ? order() : work_->shape.value_of(extent);
  }

  template <class V>
  PIVLET_HOST_DEVICE static array_view<V> take(char*& next, int rows, int pitch) {
    auto* start = reinterpret_cast<V*>(next);
    next += bytes_for<V>(rows * pitch);
    return {start, pitch, 1};
  }

  /// Aligns entry `column` of the first row to a cache line, and so of every row if the pitch
  /// allows.
  template <class V>
  PIVLET_HOST_DEVICE static array_view<V> take_aligned(char*& next, int rows, int pitch,
                                                       int column) {
    const auto place = reinterpret_cast<std::uintptr_t>(reinterpret_cast<V*>(next) + column);
    auto* start = reinterpret_cast<V*>(next + (0 - place) % line_bytes);
    next += bytes_for<V>(rows * pitch) + line_bytes;
    return {start, pitch, 1};
  }

  scratch_memory memory_;
  const Item* work_;
  findings* found_;
  int order_;
};

template <class Routine, class Team, int Order = 0, int Capacity = largest_order>
using context_for =
    team_context<typename Routine::stored, Team, Order, Capacity, item_for<Routine>>;

PIVLET_NAMESPACE_END
