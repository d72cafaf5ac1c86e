// What algorithms share, whichever context runs them.
//
// A context is who works on a matrix, and where its scratch arrays live: `lane_context` for one
// thread or for SIMD lanes, `subwarp_context` for a few lanes of a warp, and `team_context` for
// threads that share memory. An algorithm is written once for all three. It decides by masks, and
// branches only on `any(context, mask)`.
#pragma once

#include "pivlet/detail/base/accumulator.hpp"
#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/base/verdict.hpp"
#include "pivlet/detail/call/settings.hpp"
#include "pivlet/status.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// What an operation's fast path reports.
template <class R>
struct outcome {
  mask_of<R> accepted;
  /// How many right-hand sides are already stored. They may have overwritten their inputs, so the
  /// recovery starts after them.
  R finished_rhs = constant<R>(0);
  /// For an accepted result that is stored but is not `ok`. A team may set it only through
  /// `outcome_of`.
  mask_of<R> is_ill_conditioned{false};
};

/// For an operation that `decides`. Its `recover` gets the status in place of `finished_rhs`.
template <class R>
PIVLET_HOST_DEVICE PIVLET_INLINE outcome<R> outcome_of(const verdict<R>& found) {
  return {found.has_result(), found.number(), found.is(status::ill_conditioned)};
}

/// What `option::of_measures` ask for. All who work on a matrix hold the same values.
template <class R>
struct findings_in {
  R condition = constant<R>(1);
  R backward_error = constant<R>(0);

  PIVLET_HOST_DEVICE PIVLET_INLINE void add_condition(R value) {
    condition = larger_magnitude(condition, value);
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE void add_backward_error(R value) {
    backward_error = larger_magnitude(backward_error, value);
  }
};
using findings = findings_in<double>;

/// Whether the call has any of these measuring options. Only a context that `can_measure` gets
/// them.
template <class Context>
PIVLET_HOST_DEVICE PIVLET_INLINE bool asks_for(const Context& context, unsigned options) {
  return Context::can_measure && context.options().has(options);
}

template <class Context>
PIVLET_HOST_DEVICE PIVLET_INLINE bool wants_condition(const Context& context) {
  return asks_for(context, option::of_conditions);
}

PIVLET_HOST_DEVICE constexpr status status_of_accepted(bool is_ill_conditioned) {
  return is_ill_conditioned ? status::ill_conditioned : status::ok;
}

template <class Context>
inline constexpr bool is_subwarp = false;
/// Whether it is one of a warp's teams, which must all reach the same `sync`s.
template <class Context>
inline constexpr bool is_lockstep = false;

/// Whether the mask is set for any of the matrices that must take the same branch: those of a SIMD
/// pack, or of a warp.
template <class Context, class Mask>
PIVLET_HOST_DEVICE PIVLET_INLINE bool any([[maybe_unused]] const Context& context, Mask mask) {
  if constexpr (is_subwarp<Context> || is_lockstep<Context>) {
    return context.any_in_warp(mask);
  } else {
    return any(mask);
  }
}

/// k, if loops over the columns must be unrolled so that they stay in registers, and otherwise 0.
template <class Context>
inline constexpr int unrolled_columns = 0;

/// Calls `visit(first)` for each panel of the k columns, from that column on, until it returns
/// false.
template <class Context, class Visit>
PIVLET_HOST_DEVICE PIVLET_INLINE void for_each_panel([[maybe_unused]] const Context& context,
                                                     int first, Visit visit) {
  if constexpr (unrolled_columns<Context> != 0) {
    PIVLET_UNROLL_IF(true)
    for (int column = 0; column < unrolled_columns<Context>; ++column) {
      if (column >= first && !visit(column)) break;
    }
  } else {
    PIVLET_ROLLED
    while (first < context.columns() && visit(first)) first += context.rhs_at_once();
  }
}

template <class Context, class V, class Shape>
using array_of = decltype(std::declval<Context&>().template array<V, Shape>());
template <class Context, class V>
using square_of = decltype(std::declval<Context&>().template square<V>());
template <class Context, class V>
using column_of = decltype(std::declval<Context&>().template column<V>());
template <class Context, class V>
using rhs_panel_of = decltype(std::declval<Context&>().template rhs_panel<V>());
template <class Context, class V>
using per_rhs_of = decltype(std::declval<Context&>().template per_rhs<V>());

template <class Step>
PIVLET_HOST_DEVICE PIVLET_OUT_OF_LINE auto call_out_of_line(const Step step) {
  return step();
}

/// Runs a long step that has several callers. It is inlined only where that keeps arrays in
/// registers.
template <class Context, class Step>
PIVLET_HOST_DEVICE PIVLET_INLINE auto compiled_once(const Step& step) {
  if constexpr (Context::is_unrolled || is_subwarp<Context>) {
    return step();
  } else {
    return call_out_of_line(step);
  }
}

/// One row of a matrix, for a sum along it. cpu/row_strip.hpp has the same members for a row in
/// each SIMD lane, so that such a sum is written once.
template <class Context, class Matrix>
struct single_row {
  using value = decltype(std::declval<Matrix>().get(0, 0));
  using precise = precise_sum<value>;

  const Context& context;
  Matrix a;
  int row;

  /// A value that all the rows share, in the type of the sums.
  PIVLET_HOST_DEVICE PIVLET_INLINE static value spread(value common) { return common; }
  /// `entry(i)` for each of the rows.
  template <class Entry>
  PIVLET_HOST_DEVICE PIVLET_INLINE auto collect(Entry entry) const {
    return entry(row);
  }
  /// Calls `take(i, values...)` for each of the rows.
  template <class Take, class... Values>
  PIVLET_HOST_DEVICE PIVLET_INLINE void deliver(Take take, Values... values) const {
    take(row, values...);
  }
  template <class Visit>
  PIVLET_HOST_DEVICE PIVLET_INLINE void for_each_column(Visit visit) const {
    context.repeat(0, context.order(),
                   [&](int j) PIVLET_INLINE_LAMBDA { visit(j, a.get(row, j)); });
  }
};

/// Calls `visit(rows)` for this member's share of the rows. `rows` is a `single_row` or, on a CPU
/// and if `MayStrip`, a `row_strip`.
template <bool MayStrip = true, class Context, class Matrix, class Visit>
PIVLET_HOST_DEVICE PIVLET_INLINE void for_each_row(const Context& context, Matrix a, Visit visit) {
  if constexpr (MayStrip && Context::template has_strips<decltype(a.get(0, 0))>) {
    context.for_each_strip(a, context.order(), context.order(), visit);
  } else {
    context.for_each(0, context.order(), [&](int i) PIVLET_INLINE_LAMBDA {
      visit(single_row<Context, Matrix>{context, a, i});
    });
  }
}

/// Calls `take(i, total)` for each row, where `total = combine(total, magnitude)` along it.
template <class Context, class Matrix, class Combine, class Take>
PIVLET_HOST_DEVICE PIVLET_INLINE void combine_along_rows(const Context& context, Matrix a,
                                                         Combine combine, Take take) {
  for_each_row(context, a, [&](const auto& rows) PIVLET_INLINE_LAMBDA {
    auto total = constant<part_of<typename std::decay_t<decltype(rows)>::value>>(0);
    rows.for_each_column([&](int /*j*/, auto entry)
                             PIVLET_INLINE_LAMBDA { total = combine(total, magnitude(entry)); });
    rows.deliver(take, total);
  });
}

/// The largest of some magnitudes, or NaN if any is.
template <class R, bool = is_real<R>>
class running_largest {
 public:
  PIVLET_HOST_DEVICE PIVLET_INLINE void add(R size) { largest_ = larger_magnitude(largest_, size); }
  PIVLET_HOST_DEVICE PIVLET_INLINE R value() const { return largest_; }

 private:
  R largest_ = constant<R>(0);
};

/// Compares the bits as integers, so that compilers can vectorise the loop around it.
template <class T>
class running_largest<T, true> {
 public:
  PIVLET_HOST_DEVICE PIVLET_INLINE void add(T size) { bits_ = most(bits_, magnitude_bits(size)); }
  PIVLET_HOST_DEVICE PIVLET_INLINE T value() const { return opaque(bit_cast<T>(bits_)); }

 private:
  typename real_traits<T>::bits bits_ = 0;
};

/// The largest magnitude of `measure(i)` over all rows, or NaN if any is. Also a `sync`.
template <class Context, class Measure>
PIVLET_HOST_DEVICE PIVLET_INLINE auto largest_over_rows(const Context& context, Measure measure) {
  running_largest<decltype(measure(0))> largest;
  context.for_each(0, context.order(),
                   [&](int i) PIVLET_INLINE_LAMBDA { largest.add(measure(i)); });
  return context.largest_of(largest.value());
}

template <class Context, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE R largest_entry(const Context& context, array_view<R> column) {
  return largest_over_rows(context, [&](int i) PIVLET_INLINE_LAMBDA { return column(i); });
}

template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void fill(const Context& context, array_view<V> column,
                                           int number) {
  context.for_each(0, context.order(),
                   [&](int i) PIVLET_INLINE_LAMBDA { column(i) = constant<V>(number); });
}

/// The largest of `count` measures, found by one member alone.
template <class Context, class Measure>
PIVLET_HOST_DEVICE PIVLET_INLINE auto largest_in_turn(const Context& context, int count,
                                                      Measure measure) {
  running_largest<decltype(measure(0))> largest;
  context.repeat(0, count, [&](int i) PIVLET_INLINE_LAMBDA { largest.add(measure(i)); });
  return largest.value();
}

PIVLET_NAMESPACE_END
