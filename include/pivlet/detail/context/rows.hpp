// Passes along the rows of a square matrix, in any context.
//
// A subwarp keeps each lane's entries of a column in registers. So the index that `for_each` gives
// is for columns only, and `row_of` turns it into a row's number. Whatever needs a whole column, or
// a whole row of a square, goes through the functions here.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/base/strided_matrix.hpp"
#include "pivlet/detail/call/shapes.hpp"
#include "pivlet/detail/context/context.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// Some of a square's entries.
enum class region : std::uint8_t { whole, below_diagonal, above_diagonal };

/// Stands for the column in a pass that needs none.
struct no_column {
  PIVLET_HOST_DEVICE PIVLET_INLINE int operator()(int /*row*/) const { return 0; }
};

template <class Context>
PIVLET_HOST_DEVICE PIVLET_INLINE int row_of([[maybe_unused]] const Context& context, int i) {
  if constexpr (is_subwarp<Context>) {
    return context.row_of(i);
  } else {
    return i;
  }
}

template <class Context, class Matrix>
PIVLET_HOST_DEVICE PIVLET_INLINE auto diagonal_at(const Context& context, const Matrix& a, int i) {
  return a.get(row_of(context, i), row_of(context, i));
}

/// Calls `take(rhs, sizes...)` for each column of a panel, with the largest of each `measure(i,
/// rhs)` over all rows, or NaN if any is. In a team, only one member takes each column.
template <class Context, class Take, class... Measure>
PIVLET_HOST_DEVICE PIVLET_INLINE void measure_each_rhs(const Context& context,
                                                       [[maybe_unused]] int width, Take take,
                                                       Measure... measure) {
  const auto in_column = [](auto of_entry, int rhs) PIVLET_INLINE_LAMBDA {
    return [=](int i) PIVLET_INLINE_LAMBDA { return of_entry(i, rhs); };
  };
  if constexpr (Context::is_team) {
    if (Context::is_parallel && width == 1) {
      return [&](auto... sizes) PIVLET_INLINE_LAMBDA {
        if (context.is_leader()) take(0, sizes...);
      }(largest_over_rows(context, in_column(measure, 0))...);
    }
    context.for_each(0, width, [&](int rhs) PIVLET_INLINE_LAMBDA {
      take(rhs, largest_in_turn(context, context.order(), in_column(measure, rhs))...);
    });
  } else {
    take(0, largest_over_rows(context, in_column(measure, 0))...);
  }
}

/// The sum of `term(i)` over all rows. In a team every member adds them all, so a `sync` must come
/// between it and any write to what the terms read.
template <class Context, class Term>
PIVLET_HOST_DEVICE PIVLET_INLINE auto sum_over_rows(const Context& context, Term term) {
  decltype(term(0)) total{};
  const auto add = [&](int i) PIVLET_INLINE_LAMBDA { total = total + term(i); };
  if constexpr (is_subwarp<Context>) {
    context.for_each(0, context.order(), add);
    return context.sum_of(total);
  } else {
    context.repeat(0, context.order(), add);
    return total;
  }
}

/// For lanes: calls `visit(first, count)` for runs of `Count` indices, and then for single ones.
/// `count` is a `fixed_extent`. A loop over several rows keeps several sums in flight.
template <int Count, class Context, class Visit>
PIVLET_HOST_DEVICE PIVLET_INLINE void in_strips(const Context& context, int first, int last,
                                                Visit visit) {
  if constexpr (!Context::is_unrolled && Count > 1) {
    PIVLET_ROLLED_ON_HOST
    for (; first + Count <= last; first += Count) visit(first, fixed_extent<Count>{});
  }
  context.repeat(first, last, [&](int i) PIVLET_INLINE_LAMBDA { visit(i, fixed_extent<1>{}); });
}

/// For each row i: starts from `start(i)`, takes `total = step(total, a(i, j), v(j))` for the
/// region's j in ascending order, and calls `take(i, total)`. A team needs a `sync` on each side.
template <region Part = region::whole, class Context, class Matrix, class Column, class Start,
          class Step, class Take>
PIVLET_HOST_DEVICE PIVLET_INLINE void fold_rows(const Context& context, Matrix a, Column v,
                                                Start start, Step step, Take take) {
  if constexpr (is_subwarp<Context>) {
    context.template fold_rows<Part>(a, v, start, step, take);
  } else {
    const int n = context.order();
    const auto fold = [&](int first, auto rows) PIVLET_INLINE_LAMBDA {
      constexpr int count = decltype(rows)::capacity;
      decltype(start(0)) totals[std::size_t{count}] = {};
      const auto add = [&](int r, int j) PIVLET_INLINE_LAMBDA {
        totals[r] = step(totals[r], a.get(first + r, j), v(j));
      };
      const auto add_corner = [&](region side) PIVLET_INLINE_LAMBDA {
        for_each_of<count>([&](int q) PIVLET_INLINE_LAMBDA {
          for_each_of<count>([&](int r) PIVLET_INLINE_LAMBDA {
            if (Part == side && (side == region::below_diagonal ? q < r : q > r)) add(r, first + q);
          });
        });
      };
      for_each_of<count>([&](int r) PIVLET_INLINE_LAMBDA { totals[r] = start(first + r); });
      add_corner(region::above_diagonal);
      context.repeat(Part == region::above_diagonal ? first + count : 0,
                     Part == region::below_diagonal ? first : n, [&](int j) PIVLET_INLINE_LAMBDA {
                       for_each_of<count>([&](int r) PIVLET_INLINE_LAMBDA { add(r, j); });
                     });
      add_corner(region::below_diagonal);
      for_each_of<count>([&](int r) PIVLET_INLINE_LAMBDA { take(first + r, totals[r]); });
    };
    if constexpr (Context::is_team) {
      context.for_each(0, n, [&](int i) PIVLET_INLINE_LAMBDA { fold(i, fixed_extent<1>{}); });
    } else {
      in_strips<4>(context, 0, n, fold);
    }
  }
}

/// Sets each `target(i, j)` to `map(source(i, j), i, v(j), side)`, where `side` has the sign of
/// i - j. A subwarp may also pass it zeros for `source` and `v`, from its padding, and then needs
/// zero back. Starts and ends with a `sync`.
template <class Context, class Source, class V, class Column, class Map>
PIVLET_HOST_DEVICE PIVLET_INLINE void map_entries(const Context& context, Source source,
                                                  array_view<V> target, Column v, Map map) {
  if constexpr (is_subwarp<Context>) {
    context.map_entries(source, target, v, map);
  } else {
    const int n = context.order();
    [[maybe_unused]] const auto set = [&](int i, int j, int side) PIVLET_INLINE_LAMBDA {
      target(i, j) = map(source.get(i, j), i, v(j), side);
    };
    context.sync();
    if constexpr (Context::is_parallel) {
      context.map_square(source, target, n, source.runs_down_columns(),
                         [v, map](auto entry, int i, int j)
                             PIVLET_INLINE_LAMBDA { return map(entry, i, v(j), i - j); });
    } else if constexpr (Context::is_team) {
      context.for_each_of(source, n, n,
                          [&](int i, int j) PIVLET_INLINE_LAMBDA { set(i, j, i - j); });
    } else {
      context.repeat(0, n, [&](int i) PIVLET_INLINE_LAMBDA {
        context.repeat(0, i, [&](int j) PIVLET_INLINE_LAMBDA { set(i, j, 1); });
        set(i, i, 0);
        context.repeat(i + 1, n, [&](int j) PIVLET_INLINE_LAMBDA { set(i, j, -1); });
      });
    }
    context.sync();
  }
}

/// `target` = `source`, with row i times `scales(i)`.
template <class Context, class Source, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE void scale_rows(const Context& context, Source source,
                                                 array_view<R> scales, array_view<V> target) {
  map_entries(context, source, target, no_column{},
              [&](auto entry, int i, int /*v*/, int /*side*/)
                  PIVLET_INLINE_LAMBDA { return convert<V>(opaque(entry * scales(i))); });
}

template <class Context, class Source, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void copy_entries(const Context& context, Source source,
                                                   array_view<V> target) {
  map_entries(context, source, target, no_column{},
              [](V entry, int /*i*/, int /*v*/, int /*side*/)
                  PIVLET_INLINE_LAMBDA { return entry; });
}

/// Starts and ends with a `sync`.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void clear(const Context& context, array_view<V> square) {
  context.sync();
  if constexpr (is_subwarp<Context>) {
    context.clear(square);
  } else {
    context.for_each_entry(context.order(), context.order(),
                           [&](int i, int j)
                               PIVLET_INLINE_LAMBDA { square(i, j) = constant<V>(0); });
  }
  context.sync();
}

/// A square in scratch memory, as the `entry` of a context's `write`. A team can then copy it
/// whole.
template <class V>
struct square_entries {
  array_view<V> square;
  /// If the square is Hermitian, zeros may replace one of its triangles, but for the diagonal.
  bool drops_lower = false;
  bool drops_upper = false;

  PIVLET_HOST_DEVICE PIVLET_INLINE bool is_dropped(int i, int j) const {
    return (drops_lower && i > j) || (drops_upper && i < j);
  }
  PIVLET_HOST_DEVICE PIVLET_INLINE V operator()(int i, int j) const {
    return is_dropped(i, j) ? constant<V>(0) : square(i, j);
  }
};

/// Stores one of the context's squares in an output, where `wanted`. It may overwrite the square.
template <class Shape, class Context, class Square>
PIVLET_HOST_DEVICE PIVLET_INLINE void write_square(const Context& context, int position,
                                                   typename Context::mask wanted, Square& values) {
  if constexpr (Context::is_team) {
    context.template write<Shape>(position, wanted,
                                  square_entries<typename Context::value>{values});
  } else {
    context.template store<Shape>(position, wanted, values);
  }
}

PIVLET_NAMESPACE_END
