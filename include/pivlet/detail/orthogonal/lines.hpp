// Loops over a matrix that is held as *lines*: each column is one contiguous row of an array.
//
// A team's members take a line each, and move it in pieces of 16 bytes. Those may start before the
// range that was asked for, and end in the line's padding. So all entries must be finite, and the
// padding zero. SIMD lanes take several lines at once, to keep several sums in flight.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/context/context.hpp"
#include "pivlet/detail/context/rows.hpp"
#include "pivlet/detail/context/scratch.hpp"

PIVLET_NAMESPACE_BEGIN(detail::orthogonal)

template <int Extent, class Context>
PIVLET_HOST_DEVICE PIVLET_INLINE int extent_of(const Context& context) {
  return extents{context.rows(), context.order()}.value_of(Extent);
}

/// As `larger_part`, but by the bits: under fast math, a GPU's absolute value flushes a subnormal.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE part_of<V> exact_size(V value) {
  if constexpr (is_complex<V> || lane_traits<part_of<V>>::lanes > 1) {
    return larger_part(value);
  } else {
    return bit_cast<V>(magnitude_bits(value));
  }
}

/// `sum + a b`.
template <class V>
PIVLET_HOST_DEVICE PIVLET_INLINE V add_product(V a, V b, V sum) {
  if constexpr (is_complex<V>) {
    return multiply_subtract(-a, b, sum);
  } else {
    return multiply_add(a, b, sum);
  }
}

template <class Context, class V = typename Context::value>
inline constexpr int piece_length = Context::is_parallel ? 16 / int{sizeof(V)} : 1;

template <class Context>
PIVLET_HOST_DEVICE constexpr int piece_start(int index) {
  return index & -piece_length<Context>;
}
template <class Context>
PIVLET_HOST_DEVICE constexpr int padded(int length) {
  return piece_start<Context>(length + piece_length<Context> - 1);
}

template <class V, int Count>
struct alignas(sizeof(V) * Count == 16 ? 16 : alignof(V)) few {
  V values[std::size_t{Count}];

  PIVLET_HOST_DEVICE PIVLET_INLINE V& operator[](int index) { return values[index]; }
};

/// `entry(k)` for each k.
template <int Count, class Entry>
PIVLET_HOST_DEVICE PIVLET_INLINE auto collect(Entry entry) {
  few<decltype(entry(0)), Count> made;
  for_each_of<Count>([&](int k) PIVLET_INLINE_LAMBDA { made[k] = entry(k); });
  return made;
}

template <class Context, int Count, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE few<V, Count> load_piece(const V* start,
                                                          fixed_extent<Count> /*length*/) {
  if constexpr (Context::is_parallel) {
    return *reinterpret_cast<const few<V, Count>*>(start);
  } else {
    return collect<Count>([&](int k) PIVLET_INLINE_LAMBDA { return start[k]; });
  }
}

template <class Context, int Count, class V, class Entry>
PIVLET_HOST_DEVICE PIVLET_INLINE void store_piece(V* start, fixed_extent<Count> /*length*/,
                                                  Entry entry) {
  auto made = collect<Count>(entry);
  if constexpr (Context::is_parallel) {
    *reinterpret_cast<few<V, Count>*>(start) = made;
  } else {
    for_each_of<Count>([&](int k) PIVLET_INLINE_LAMBDA { start[k] = made[k]; });
  }
}

/// One member calls `visit(i, length)` for each piece of a line. `length` is a `fixed_extent`.
template <class Context, class Visit>
PIVLET_HOST_DEVICE PIVLET_INLINE void walk(const Context& context, int from, int to, Visit visit) {
  using length = fixed_extent<piece_length<Context>>;
  if constexpr (Context::is_parallel) {
    constexpr int step = length::capacity;
    int i = piece_start<Context>(from);
    PIVLET_ROLLED
    for (; i + 3 * step < to; i += 4 * step)
      for_each_of<4>([&](int k) PIVLET_INLINE_LAMBDA { visit(i + k * step, length{}); });
    for_each_of<3>([&](int k) PIVLET_INLINE_LAMBDA {
      if (i + k * step < to) visit(i + k * step, length{});
    });
  } else {
    context.repeat(from, to, [&](int i) PIVLET_INLINE_LAMBDA { visit(i, length{}); });
  }
}

/// How many lines or entries one thread or one pack takes at once. Complex ones take twice the
/// registers.
template <class Context>
inline constexpr int strip_width = is_complex<typename Context::value> ? 2 : 4;

/// The members share the pieces, for work that goes across the lines.
template <class Context, class Visit>
PIVLET_HOST_DEVICE PIVLET_INLINE void share_pieces(const Context& context, int from, int to,
                                                   Visit visit) {
  if constexpr (Context::is_parallel) {
    constexpr int step = piece_length<Context>;
    context.for_each(from / step, padded<Context>(to) / step, [&](int piece) PIVLET_INLINE_LAMBDA {
      visit(piece * step, fixed_extent<step>{});
    });
  } else {
    in_strips<strip_width<Context>>(context, from, to, visit);
  }
}

/// The members share the lines: `visit(j, count)` takes `count` of them, a `fixed_extent`.
template <class Context, class Visit>
PIVLET_HOST_DEVICE PIVLET_INLINE void share_lines(const Context& context, int first, int last,
                                                  Visit visit) {
  if constexpr (Context::is_parallel) {
    context.for_each(first, last, [&](int j) PIVLET_INLINE_LAMBDA { visit(j, fixed_extent<1>{}); });
  } else {
    in_strips<strip_width<Context>>(context, first, last, visit);
  }
}

template <class Context, class Step>
PIVLET_HOST_DEVICE PIVLET_INLINE void by_one(const Context& context, Step step) {
  if constexpr (Context::is_team) {
    if (!context.is_leader()) return;
  }
  step();
}

/// The starts of an array's lines.
template <class V>
struct lines_in {
  V* data;
  int pitch;

  PIVLET_HOST_DEVICE PIVLET_INLINE V* operator()(int j) const { return data + j * pitch; }
};

template <class Array>
PIVLET_HOST_DEVICE PIVLET_INLINE auto lines_of(Array& array) {
  const auto view = array.view();
  return lines_in<std::remove_pointer_t<decltype(view.data)>>{view.data, view.row_stride};
}

template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void pad_lines(const Context& context, lines_in<V> line, int count,
                                                int from, int length) {
  context.for_each(0, count, [&](int j) PIVLET_INLINE_LAMBDA {
    context.repeat(from, padded<Context>(length),
                   [&](int i) PIVLET_INLINE_LAMBDA { line(j)[i] = constant<V>(0); });
  });
}

/// Takes the columns of `source` as lines, or if `is_adjoint` those of its adjoint. Ends with a
/// `sync`.
template <class Context, class Source, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void load_lines(const Context& context, Source source,
                                                 lines_in<V> line, int count, int length,
                                                 bool is_adjoint = false) {
  const Source tall = is_adjoint ? source.transposed() : source;
  context.for_each_of(tall, length, count, [&](int i, int j) PIVLET_INLINE_LAMBDA {
    line(j)[i] = is_adjoint ? conjugate(tall.get(i, j)) : tall.get(i, j);
  });
  pad_lines(context, line, count, length, length);
  context.sync();
}

/// For one member: the largest part of any entry, or NaN if any is.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE part_of<V> largest_in(const Context& context, const V* line,
                                                       int length) {
  running_largest<part_of<V>> largest;
  walk(context, 0, length, [&](int i, auto few_entries) PIVLET_INLINE_LAMBDA {
    auto piece = load_piece<Context>(line + i, few_entries);
    for (const V& entry : piece.values) largest.add(exact_size(entry));
  });
  return largest.value();
}

/// For one member. `power` is a power of two.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void rescale(const Context& context, V* line, int length,
                                              part_of<V> power) {
  walk(context, 0, length, [&](int i, auto few_entries) PIVLET_INLINE_LAMBDA {
    auto piece = load_piece<Context>(line + i, few_entries);
    store_piece<Context>(line + i, few_entries,
                         [&](int k) PIVLET_INLINE_LAMBDA { return opaque(piece[k] * power); });
  });
}

/// Divides each line by the `unit_of` its largest entry, and keeps that unit. Returns the largest
/// entry of all. Ends with a `sync`.
template <class Context, class V, class R>
PIVLET_HOST_DEVICE PIVLET_INLINE R normalise_each(const Context& context, lines_in<V> line,
                                                  int count, int length, array_view<R> units) {
  running_largest<R> largest;
  context.for_each(0, count, [&](int j) PIVLET_INLINE_LAMBDA {
    const R own = largest_in(context, line(j), length);
    largest.add(own);
    units(j) = unit_of(own);
    rescale(context, line(j), length, reciprocal_of_power(units(j)));
  });
  return context.largest_of(largest.value());
}

/// The same with one unit for all the lines.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE part_of<V> normalise(const Context& context, lines_in<V> line,
                                                      int count, int length) {
  running_largest<part_of<V>> own;
  context.for_each(
      0, count, [&](int j) PIVLET_INLINE_LAMBDA { own.add(largest_in(context, line(j), length)); });
  const part_of<V> largest = context.largest_of(own.value());
  const part_of<V> power = reciprocal_of_power(unit_of(largest));
  context.for_each(0, count,
                   [&](int j) PIVLET_INLINE_LAMBDA { rescale(context, line(j), length, power); });
  context.sync();
  return largest;
}

PIVLET_NAMESPACE_END
