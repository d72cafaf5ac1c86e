// Inner products of lines, and the step that reflectors and Gram-Schmidt share.
//
// A long sum is split into blocks. That keeps its error small, and lets a team share a few long
// lines without changing a bit.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/orthogonal/lines.hpp"
#include "pivlet/layout.hpp"

PIVLET_NAMESPACE_BEGIN(detail::orthogonal)

inline constexpr int block_length = 64;
inline constexpr int most_blocks = largest_order / block_length;

PIVLET_HOST_DEVICE constexpr int blocks_in(int length) {
  return (length + block_length - 1) / block_length;
}

/// The blocks' sums, for every column and a panel of right-hand sides.
template <class V>
PIVLET_HOST_DEVICE constexpr scratch_size projection_scratch(scratch_shapes shapes) {
  if (most(shapes.rows, shapes.order) <= block_length) return {};
  return {bytes_for<V>((shapes.order + shapes.rhs_count) * most_blocks), 0};
}

/// For one member: v^H times each line, within one block.
template <int Count, class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE few<V, Count> products_in_block(const Context& context, const V* v,
                                                                 few<V*, Count> lines, int from,
                                                                 int to) {
  auto sums = collect<Count>([](int /*c*/) PIVLET_INLINE_LAMBDA { return constant<V>(0); });
  walk(context, from, to, [&](int i, auto length) PIVLET_INLINE_LAMBDA {
    auto left = load_piece<Context>(v + i, length);
    for_each_of<Count>([&](int c) PIVLET_INLINE_LAMBDA {
      auto right = load_piece<Context>(lines[c] + i, length);
      for_each_of<decltype(length)::capacity>([&](int k) PIVLET_INLINE_LAMBDA {
        sums[c] = add_product(conjugate(left[k]), right[k], sums[c]);
      });
    });
  });
  return sums;
}

/// The same over any range.
template <int Count, class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE few<V, Count> products(const Context& context, const V* v,
                                                        few<V*, Count> lines, int from, int to) {
  if constexpr (Context::is_unrolled) {
    return products_in_block(context, v, lines, from, to);
  } else {
    auto sums = collect<Count>([](int /*c*/) PIVLET_INLINE_LAMBDA { return constant<V>(0); });
    PIVLET_ROLLED
    do {
      const int end = least((from | (block_length - 1)) + 1, to);
      auto more = products_in_block(context, v, lines, from, end);
      for_each_of<Count>([&](int c)
                             PIVLET_INLINE_LAMBDA { sums[c] = opaque(sums[c] + opaque(more[c])); });
      from = end;
    } while (from < to);
    return sums;
  }
}

/// For one member, from `from` on, which may lie inside a piece.
template <class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE part_of<V> squared_length(const Context& context, V* line,
                                                           int from, int to) {
  const int aligned = padded<Context>(from);
  part_of<V> sum = real_part(products<1>(context, line, {{line}}, aligned, to)[0]);
  for_each_of<piece_length<Context> - 1>([&](int k) PIVLET_INLINE_LAMBDA {
    if (from + k < aligned) sum = add_squared_modulus(line[from + k], sum);
  });
  return sum;
}

/// For one member: takes each multiple of v from its line.
template <int Count, class Context, class V>
PIVLET_HOST_DEVICE PIVLET_INLINE void subtract_multiples(const Context& context, const V* v,
                                                         few<V, Count> multiples,
                                                         few<V*, Count> lines, int from, int to) {
  walk(context, from, to, [&](int i, auto length) PIVLET_INLINE_LAMBDA {
    auto left = load_piece<Context>(v + i, length);
    for_each_of<Count>([&](int c) PIVLET_INLINE_LAMBDA {
      auto right = load_piece<Context>(lines[c] + i, length);
      store_piece<Context>(lines[c] + i, length, [&](int k) PIVLET_INLINE_LAMBDA {
        return multiply_subtract(left[k], multiples[c], right[k]);
      });
    });
  });
}

/// `project`, with a member for each block of each line.
template <class Context, class V, class Line, class Multiple>
PIVLET_HOST_DEVICE PIVLET_INLINE void project_in_blocks(const Context& context, const V* v,
                                                        Line line, int first, int last, int from,
                                                        int to, Multiple multiple) {
  const array_view<V> sums{Context(context).template array<V, shape::value>().data, 1,
                           last - first};
  const int skipped = from / block_length;
  const int blocks = blocks_in(to) - skipped;
  const auto for_each_block = [&](auto visit) PIVLET_INLINE_LAMBDA {
    context.for_each_entry(blocks, last - first, [&](int block, int j) PIVLET_INLINE_LAMBDA {
      const int start = (skipped + block) * block_length;
      visit(j, block, most(start, from), least(start + block_length, to));
    });
    context.sync();
  };
  for_each_block([&](int j, int block, int start, int end) PIVLET_INLINE_LAMBDA {
    sums(j, block) = products_in_block<1>(context, v, {{line(first + j)}}, start, end)[0];
  });
  context.for_each(0, last - first, [&](int j) PIVLET_INLINE_LAMBDA {
    V sum = constant<V>(0);
    PIVLET_ROLLED
    for (int block = 0; block < blocks; ++block) sum = sum + sums(j, block);
    sums(j) = multiple(first + j, sum);
  });
  context.sync();
  for_each_block([&](int j, int /*block*/, int start, int end) PIVLET_INLINE_LAMBDA {
    subtract_multiples<1>(context, v, {{sums(j)}}, {{line(first + j)}}, start, end);
  });
}

/// Takes `multiple(j, v^H line(j))` times v from each line j. v must be zero where its first piece
/// starts before `from`. A team needs `projection_scratch`. Ends with a `sync`.
template <class Context, class V, class Line, class Multiple>
PIVLET_HOST_DEVICE PIVLET_INLINE void project(const Context& context, const V* v, Line line,
                                              int first, int last, int from, int to,
                                              Multiple multiple) {
  if constexpr (Context::is_parallel) {
    if (to - from > block_length && 2 * (last - first) <= context.size())
      return project_in_blocks(context, v, line, first, last, from, to, multiple);
  }
  share_lines(context, first, last, [&](int j, auto few_lines) PIVLET_INLINE_LAMBDA {
    constexpr int count = decltype(few_lines)::capacity;
    const auto lines = collect<count>([&](int c) PIVLET_INLINE_LAMBDA { return line(j + c); });
    auto sums = products(context, v, lines, from, to);
    subtract_multiples(context, v, collect<count>([&](int c) PIVLET_INLINE_LAMBDA {
                         return multiple(j + c, sums[c]);
                       }),
                       lines, from, to);
  });
  context.sync();
}

PIVLET_NAMESPACE_END
