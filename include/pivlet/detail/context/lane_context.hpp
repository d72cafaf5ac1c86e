// One thread at work on a small matrix, or on one in each SIMD lane, with its arrays in registers
// or on the stack. context/team_context.hpp says what the members mean.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/hermitian_matrix.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/call/job.hpp"
#include "pivlet/detail/call/operands.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/layout.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// `S` is the stored type, and `R` its real type or a SIMD pack of that. `Access` moves operands
/// between memory and local matrices. `Order` holds n, and `Rows` m.
template <class S, class R, class Order, class Access, class Rows = Order>
class lane_context {
  using one = fixed_extent<1>;
  static_assert(Rows::is_fixed == Order::is_fixed);

  static constexpr bool is_tall = Rows::capacity >= Order::capacity;
  /// The local extent for a symbol or a number. For k it is 1: lanes take one column at a time.
  template <int Extent>
  using local_extent = std::conditional_t<
      Extent == dim::m || Extent == (is_tall ? dim::longer : dim::shorter), Rows,
      std::conditional_t<(Extent < 0 && Extent != dim::k), Order, fixed_extent<most(Extent, 1)>>>;
  template <class V, class Shape>
  using local_array =
      local_matrix<V, local_extent<Shape::row_extent>, local_extent<Shape::column_extent>>;

 public:
  using stored = S;
  using value = with_part<computed_as<S>, R>;
  using real = R;
  using mask = mask_of<R>;
  static constexpr bool is_team = false;
  static constexpr bool is_parallel = false;
  static constexpr bool is_lean = true;
  template <class V>
  static constexpr bool has_strips = false;
  static constexpr bool is_unrolled = Order::is_fixed;
  static constexpr int capacity = Order::capacity;
  static constexpr bool can_measure = Access::can_measure;

  PIVLET_HOST_DEVICE PIVLET_INLINE lane_context(Order order, Access access, Rows rows = {})
      : rows_(rows), order_(order), access_(access) {}

  PIVLET_HOST_DEVICE PIVLET_INLINE int rows() const { return rows_; }
  PIVLET_HOST_DEVICE PIVLET_INLINE int order() const { return order_; }
  PIVLET_HOST_DEVICE PIVLET_INLINE int columns() const { return access_.columns(); }
  PIVLET_HOST_DEVICE static constexpr int rhs_at_once() { return 1; }
  PIVLET_HOST_DEVICE static constexpr int rhs_count_from(int /*first*/) { return 1; }
  PIVLET_HOST_DEVICE PIVLET_INLINE const settings<real_for<S>>& options() const {
    return access_.options();
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE findings_in<R>& found() const { return access_.notes->found; }
  /// Offers to leave some lanes, which need a slow step, for a pack of their own. Returns those
  /// that were left; the attempt must not accept them, or store for them.
  PIVLET_HOST_DEVICE PIVLET_INLINE mask postpone([[maybe_unused]] mask slow) const {
    if constexpr (is_unrolled) {
      return mask(false);
    } else {
      return access_.notes->postpone(slow);
    }
  }

  template <class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void repeat(int first, int last, Visit visit) {
    if constexpr (is_unrolled) {
      PIVLET_UNROLL(Order)
      PIVLET_FOR_FROM (i, first, last) visit(i);
    } else {
      PIVLET_ROLLED_ON_HOST
      for (int i = first; i < last; ++i) visit(i);
    }
  }
  template <class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void for_each(int first, int last, Visit visit) {
    repeat(first, last, visit);
  }
  template <class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void for_each_entry(int rows, int columns, Visit visit) {
    repeat(0, rows, [&](int i) PIVLET_INLINE_LAMBDA {
      repeat(0, columns, [&](int j) PIVLET_INLINE_LAMBDA { visit(i, j); });
    });
  }
  template <class Matrix, class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE static void for_each_of(const Matrix& /*stored_matrix*/,
                                                           int rows, int columns, Visit visit) {
    for_each_entry(rows, columns, visit);
  }

  PIVLET_HOST_DEVICE static void sync() {}
  PIVLET_HOST_DEVICE PIVLET_INLINE static R largest_of(R size) { return size; }
  PIVLET_HOST_DEVICE PIVLET_INLINE static mask all(mask condition) { return condition; }

  template <class V, class Shape>
  PIVLET_HOST_DEVICE PIVLET_INLINE local_array<V, Shape> array() const {
    auto columns = local<Shape::column_extent>();
    if constexpr (Shape::is_in_pieces && Shape::column_extent == dim::longer && !Order::is_fixed) {
      // Or neighbouring lines would compete for the same sets of the cache. A team's have room too.
      if (Order::capacity == largest_order && columns % 16 == 0) columns = order_.with(columns + 1);
    }
    return {local<Shape::row_extent>(), columns};
  }
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE local_matrix<V, Order, Order> square() const {
    return {order_, order_};
  }
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE local_matrix<V, Order, one> column() const {
    return {order_, one{}};
  }
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE local_matrix<V, Order, one> rhs_panel() const {
    return column<V>();
  }
  template <class V>
  PIVLET_HOST_DEVICE PIVLET_INLINE local_matrix<V, one, one> per_rhs() const {
    return {one{}, one{}};
  }

  template <class Shape>
  PIVLET_HOST_DEVICE PIVLET_INLINE auto read(int position, int first = 0,
                                             bool transposed = false) const {
    auto values = array<
        std::conditional_t<Shape::kind == form::pivots || Shape::kind == form::real, R, value>,
        Shape>();
    access_.template load<typename Shape::template stored<S>>(*this, position, first, transposed,
                                                              values);
    return values;
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE auto read_square(int position, bool transposed = false) const {
    return read<shape::square>(position, 0, transposed);
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE auto read_rhs(int position, int first) const {
    return read<shape::rhs>(position, first);
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE value read_value(int position) const {
    return read<shape::value>(position)(0);
  }

  PIVLET_HOST_DEVICE PIVLET_INLINE damping_terms<R> damping() const { return access_.damping(); }
  PIVLET_HOST_DEVICE PIVLET_INLINE void read_hermitian(
      int position, local_matrix<value, Order, Order>& values) const {
    access_.template load_triangle<S>(*this, position, values);
    const bool is_upper = options().is_upper();
    repeat(0, order_, [&](int i) PIVLET_INLINE_LAMBDA {
      values(i, i) = from_real<value>(real_part(values(i, i)));
      repeat(0, i, [&](int j) PIVLET_INLINE_LAMBDA {
        if (is_upper) values(i, j) = conjugate(values(i, j));
        values(j, i) = conjugate(values(i, j));
      });
    });
    if (!options().has(option::of_damping)) return;
    const damping_terms<R> terms = damping();
    repeat(0, order_, [&](int i) PIVLET_INLINE_LAMBDA {
      values(i, i) = from_real<value>(damped(real_part(values(i, i)), terms));
    });
  }

  template <class Shape, class Entry>
  PIVLET_HOST_DEVICE PIVLET_INLINE void write(int position, mask wanted, Entry entry,
                                              int first = 0) const {
    if (!any(wanted)) return;
    auto values = array<std::decay_t<decltype(entry(0, 0))>, Shape>();
    for_each_entry(values.rows, values.columns,
                   [&](int i, int j) PIVLET_INLINE_LAMBDA { values(i, j) = entry(i, j); });
    store<Shape>(position, wanted, values, first);
  }

  /// The same for one of its own arrays, which it may overwrite.
  template <class Shape, class Local>
  PIVLET_HOST_DEVICE PIVLET_INLINE void store(int position, mask wanted, Local& values,
                                              int first = 0) const {
    if (!any(wanted)) return;
    if constexpr (Shape::kind == form::symmetric) {
      if (options().has(option::packed))
        return access_.template store_packed<S>(*this, position, wanted, values);
    }
    access_.template store<typename Shape::template stored<S>>(*this, position, first, wanted,
                                                               values);
  }

 private:
  template <int Extent>
  PIVLET_HOST_DEVICE PIVLET_INLINE local_extent<Extent> local() const {
    if constexpr (local_extent<Extent>::is_fixed) {
      return {};
    } else {
      return order_.with(extents{rows_, order_}.value_of(Extent));
    }
  }

  Rows rows_;
  Order order_;
  Access access_;
};

template <class Context, class Visit>
PIVLET_HOST_DEVICE PIVLET_INLINE void for_lower_triangle(const Context& context, Visit visit) {
  context.repeat(0, context.order(), [&](int i) PIVLET_INLINE_LAMBDA {
    context.repeat(0, i + 1, [&](int j) PIVLET_INLINE_LAMBDA { visit(i, j); });
  });
}

/// One thread's access to its own matrix.
template <class T, int Count = usual_operands>
struct item_access {
  static constexpr bool can_measure = false;
  const item<T, Count>& work;

  PIVLET_HOST_DEVICE PIVLET_INLINE int columns() const { return work.shape.k; }
  PIVLET_HOST_DEVICE PIVLET_INLINE const settings<T>& options() const { return work.options; }
  PIVLET_HOST_DEVICE PIVLET_INLINE damping_terms<T> damping() const { return work.options.damping; }

  template <class Stored, class Context, class Local>
  PIVLET_HOST_DEVICE PIVLET_INLINE void load(const Context& context, int position, int first,
                                             bool transposed, Local& values) const {
    const auto stored = work.operands[position].template as<const Stored>().from(0, first);
    const auto source = transposed ? stored.transposed() : stored;
    context.for_each_entry(values.rows, values.columns, [&](int i, int j) PIVLET_INLINE_LAMBDA {
      values(i, j) = convert<typename Local::value_type>(source.get(i, j));
    });
  }

  template <class Stored, class Context, class Local>
  PIVLET_HOST_DEVICE PIVLET_INLINE void store(const Context& context, int position, int first,
                                              bool /*wanted*/, const Local& values) const {
    const auto target = work.operands[position].template as<Stored>().from(0, first);
    context.for_each_entry(values.rows, values.columns, [&](int i, int j) PIVLET_INLINE_LAMBDA {
      target.set(i, j, values(i, j));
    });
  }

  /// Loads the stored triangle, upper or lower, into the lower one of `values`, unconjugated.
  template <class Stored, class Context, class Local>
  PIVLET_HOST_DEVICE PIVLET_INLINE void load_triangle(const Context& context, int position,
                                                      Local& values) const {
    const auto source = work.template triangle_at<const Stored>(position);
    for_lower_triangle(context, [&](int i, int j) PIVLET_INLINE_LAMBDA {
      values(i, j) = detail::load(&source(i, j));
    });
  }

  template <class Stored, class Context, class Local>
  PIVLET_HOST_DEVICE PIVLET_INLINE void store_packed(const Context& context, int position,
                                                     bool /*wanted*/, const Local& values) const {
    const auto target = work.template triangle_at<Stored>(position);
    for_lower_triangle(context, [&](int i, int j) PIVLET_INLINE_LAMBDA {
      detail::store(&target(i, j), select(target.is_upper, values(j, i), values(i, j)));
    });
  }
};

/// The same by value, where the k `Columns` are in registers too.
template <class T, int Columns, int Count>
struct value_access : item_access<T, Count> {};

template <class S, class R, class Order, int Columns, int Count, class Rows>
inline constexpr int
    unrolled_columns<lane_context<S, R, Order, value_access<R, Columns, Count>, Rows>> =
        Columns <= largest_unrolled_by_value<float> ? Columns : 0;

/// The context of one thread with a matrix in registers. `Rows` is m, or 0 if there is none.
template <class S, int Order, int Rows = 0, class Access = item_access<real_for<S>>>
using thread_context = lane_context<S, real_for<S>, fixed_extent<Order>, Access,
                                    fixed_extent<Rows == 0 ? Order : Rows>>;

/// The largest order whose matrix, factors and vectors fit in one thread's registers.
template <class S>
inline constexpr int largest_order_in_registers = sizeof(computed_as<S>) == 4   ? 8
                                                  : sizeof(computed_as<S>) == 8 ? 6
                                                                                : 4;

PIVLET_NAMESPACE_END
