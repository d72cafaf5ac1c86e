// Packs that hold neighbouring entries of one matrix, and the moves between their lanes.
#pragma once

#include "pivlet/detail/base/complex.hpp"
#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/pack.hpp"
#include "pivlet/detail/base/pack_transpose.hpp"

#if PIVLET_SIMD_BYTES != 0

PIVLET_NAMESPACE_BEGIN(detail::host)

template <class T>
inline constexpr int lanes_of = lane_traits<widest_pack<T>>::lanes;

/// The entries in a pack, if a complex one keeps its parts side by side.
template <class V>
inline constexpr int entries_in_pack = PIVLET_SIMD_BYTES / int{sizeof(V)};

/// The order of the triangles that are solved in registers: a whole number of packs.
template <class V>
inline constexpr int block_order = most(entries_in_pack<V>, sizeof(V) <= 8 ? 8 : 4);

/// An entry in each lane. Complex ones have a pack for each part.
template <class V, class Part = part_of<V>>
using run_of = with_part<V, widest_pack<Part>>;

/// A loop that is unrolled, so that the arrays that it indexes stay in registers.
template <int Count, class Visit>
PIVLET_INLINE void unrolled(const Visit& visit) {
  static_assert(Count <= 16);
#if defined(PIVLET_READ_BY_NVCC)
#pragma nv_diag_suppress 1675
#endif
#if defined(__clang__)
#pragma unroll
#else
#pragma GCC unroll 16
#endif
  for (int i = 0; i < Count; ++i) visit(i);
}

/// Where the second of the runs of `Length` that end at `count` begins.
template <int Length>
constexpr int first_run(int count) {
  return ((count - 1) & (Length - 1)) + 1;
}

/// Calls `visit(first)` for runs of `Length` that cover `count`. Only the first two may overlap:
/// the others are counted back from `count`, where rows in scratch memory are aligned.
template <int Length, class Visit>
PIVLET_INLINE void for_each_run(int count, Visit visit) {
  for (int first = 0, next = first_run<Length>(count); first < count; first = next, next += Length)
    visit(first);
}

/// For unaligned loads. Through `memcpy`, GCC would take a pack for integers, and keep arrays of
/// them in memory.
template <class T>
struct unaligned_register {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attributes from a dependent alias.
  typedef T type __attribute__((vector_size(PIVLET_SIMD_BYTES), aligned(alignof(T))));
};

/// At any alignment. Complex entries keep their parts side by side.
template <class V>
PIVLET_INLINE widest_pack<part_of<V>> load_row_pack(const V* source) {
  widest_pack<part_of<V>> values;
  values.lanes = *reinterpret_cast<const typename unaligned_register<part_of<V>>::type*>(source);
  return values;
}

template <class V>
PIVLET_INLINE void store_row_pack(V* target, widest_pack<part_of<V>> values) {
  *reinterpret_cast<typename unaligned_register<part_of<V>>::type*>(target) = values.lanes;
}

template <int... Lane>
PIVLET_INLINE widest_pack<double> load_widened(const float* source,
                                               std::integer_sequence<int, Lane...> /*lanes*/) {
  typename simd_register<float, PIVLET_SIMD_BYTES / 2>::type narrow;
  std::memcpy(&narrow, source, sizeof narrow);
  return widest_pack<double>(widest_pack<double>::native{double{narrow[Lane]}...});
}

/// Pins a pack to a register, or GCC would load it again for each of its uses.
template <class P>
PIVLET_INLINE P in_register(P value) {
#if defined(__AVX__) && !defined(__clang__)
  auto lanes = value.lanes;
  __asm__("" : "+v"(lanes));
  return P(lanes);
#else
  return value;
#endif
}

/// `c - a b`. With AVX-512, `multiply_subtract` would let GCC spend an instruction on negating `a`.
template <class P>
PIVLET_INLINE P subtract_product(P a, P b, P c) {
#if PIVLET_SIMD_BYTES == 64 && !defined(__clang__)
  constexpr int current_rounding = 4;
  if constexpr (sizeof(scalar_of<P>) == 4) {
    return P(__builtin_ia32_vfnmaddps512_mask(a.lanes, b.lanes, c.lanes, -1, current_rounding));
  } else {
    return P(__builtin_ia32_vfnmaddpd512_mask(a.lanes, b.lanes, c.lanes, 0xff, current_rounding));
  }
#elif defined(PIVLET_HOST_HAS_FMA)
  return multiply_subtract(a, b, c);
#else
  return c - a * b;
#endif
}

template <class V, int... Lane>
PIVLET_INLINE auto entry_indices(std::integer_sequence<int, Lane...> /*lanes*/) {
  using P = widest_pack<part_of<V>>;
  return P(typename P::native{static_cast<part_of<V>>(is_complex<V> ? Lane >> 1 : Lane)...});
}

/// For each lane, which of a pack's entries it holds.
template <class V>
PIVLET_INLINE auto entry_indices() {
  return entry_indices<V>(std::make_integer_sequence<int, lanes_of<part_of<V>>>{});
}

/// Lane `l` is lane `Source::of(l)`, counting through `a` and then `b`.
template <class Source, class P, int... Lane>
PIVLET_INLINE P shuffle(P a, P b, std::integer_sequence<int, Lane...> /*lanes*/) {
#if defined(__clang__)
  constexpr int count = sizeof...(Lane);
  return P(
      typename P::native{(Source::of(Lane) < count ? a : b).lanes[Source::of(Lane) % count]...});
#else
  const typename P::bits sources{std::integral_constant<int, Source::of(Lane)>::value...};
  return P(__builtin_shuffle(a.lanes, b.lanes, sources));
#endif
}

/// Lane `l` is lane `(l & Keep) ^ Flip`, of `b` if bit `l` of `Second` is set, and of `a` if not.
template <int Keep, int Flip, unsigned Second, int Lanes>
struct lane_source {
  static constexpr int of(int lane) {
    return ((lane & Keep) ^ Flip) + ((Second >> lane & 1) != 0 ? Lanes : 0);
  }
};

template <int Keep, int Flip, unsigned Second, class P>
PIVLET_INLINE P shuffle(P a, P b) {
  constexpr int lanes = lane_traits<P>::lanes;
  return shuffle<lane_source<Keep, Flip, Second, lanes>>(a, b,
                                                         std::make_integer_sequence<int, lanes>{});
}

/// Lane `l` is lane `l ^ Flip`.
template <int Flip, class P>
PIVLET_INLINE P flip_lanes(P values) {
  return shuffle<-1, Flip, 0>(values, values);
}

/// The lanes from `First` to `Last`, exclusive, are those of `inside`.
template <int First, int Last, class P>
PIVLET_INLINE P take_lanes(P inside, P outside) {
  return shuffle<-1, 0, (1U << Last) - (1U << First)>(outside, inside);
}

/// The bits of the lanes in every second run of `length`.
constexpr unsigned odd_runs(int length) { return 0xffffU / ((1U << length) + 1) << length; }

/// Runs of `Length` lanes come from `a` and from `b` in turn.
template <int Length, class P>
PIVLET_INLINE P alternate_lanes(P a, P b) {
  return shuffle<-1, 0, odd_runs(Length)>(a, b);
}

template <int Lane, class P>
PIVLET_INLINE P spread_lane(P values) {
  return shuffle<0, Lane, 0>(values, values);
}

/// In each piece of `Length` lanes: every second lane of one pack's piece, and then of another's.
template <int First, int Length, int Lanes>
struct every_second_lane {
  static constexpr int of(int lane) {
    const int within = 2 * (lane % Length) + First;
    return lane / Length * Length + within % Length + within / Length * Lanes;
  }
};

/// Two packs' lanes in turn, from lane `First` on.
template <int First, int Lanes>
struct lanes_in_turn {
  static constexpr int of(int lane) { return First + lane / 2 + lane % 2 * Lanes; }
};

/// A run of entries at any alignment, with their parts converted to `Part`.
template <class Part, class V>
PIVLET_INLINE run_of<V, Part> load_as(const V* source) {
  constexpr std::make_integer_sequence<int, lanes_of<Part>> lanes;
  if constexpr (is_complex<V>) {
    using T = part_of<V>;
    const auto* const parts = reinterpret_cast<const T*>(source);
    if constexpr (std::is_same_v<Part, T>) {
      using P = widest_pack<T>;
      constexpr int length = piece_transposer<T>::length;
      const P low = piece_transposer<T>::gather_pieces(parts, 2 * length);
      const P high = piece_transposer<T>::gather_pieces(parts + length, 2 * length);
      return {shuffle<every_second_lane<0, length, lanes_of<T>>>(low, high, lanes),
              shuffle<every_second_lane<1, length, lanes_of<T>>>(low, high, lanes)};
    } else {
      const auto low = load_widened(parts, lanes);
      const auto high = load_widened(parts + lanes_of<Part>, lanes);
      return {shuffle<every_second_lane<0, lanes_of<Part>, lanes_of<Part>>>(low, high, lanes),
              shuffle<every_second_lane<1, lanes_of<Part>, lanes_of<Part>>>(low, high, lanes)};
    }
  } else if constexpr (std::is_same_v<Part, V>) {
    return load_row_pack(source);
  } else {
    return load_widened(source, lanes);
  }
}

template <class V>
PIVLET_INLINE void store_run(V* target, run_of<V> values) {
  if constexpr (is_complex<V>) {
    constexpr int count = lanes_of<part_of<V>>;
    constexpr std::make_integer_sequence<int, count> lanes;
    store_row_pack(target, shuffle<lanes_in_turn<0, count>>(values.re, values.im, lanes));
    store_row_pack(target + count / 2,
                   shuffle<lanes_in_turn<count / 2, count>>(values.re, values.im, lanes));
  } else {
    store_row_pack(target, values);
  }
}

/// One entry, in every lane.
template <class V>
PIVLET_INLINE run_of<V> spread_entry(V entry) {
  using P = widest_pack<part_of<V>>;
  if constexpr (is_complex<V>) {
    return {P(entry.re), P(entry.im)};
  } else {
    return P(entry);
  }
}

/// `sum - a b`, where `b` and `sum` are from `load_row_pack`. It rounds as `multiply_subtract`
/// does.
template <class V, class P>
PIVLET_INLINE P subtract_multiple(V a, P b, P sum) {
  if constexpr (is_complex<V>) {
    const P exchanged = flip_lanes<1>(b);
    const P over_i = alternate_lanes<1>(exchanged, -exchanged);  // (re, im) becomes (im, -re).
    return multiply_add(P(a.im), over_i, subtract_product(P(a.re), b, sum));
  } else {
    return subtract_product(P(a), b, sum);
  }
}

/// Combines all the lanes, in every lane.
template <int Distance = 1, class P, class Combine>
PIVLET_INLINE P fold_lanes(P values, Combine combine) {
  if constexpr (Distance == lane_traits<P>::lanes) {
    return values;
  } else {
    return fold_lanes<2 * Distance>(combine(values, flip_lanes<Distance>(values)), combine);
  }
}

/// The largest lane, in every lane. It may drop a NaN.
template <class P>
PIVLET_INLINE P largest_lane(P values) {
  return fold_lanes(values, [](P a, P b) PIVLET_INLINE_LAMBDA { return larger(a, b); });
}

/// Lane `l` combines the lanes of `pack_at(first + l)`.
template <class P, int Count = lane_traits<P>::lanes, class PackAt, class Combine>
PIVLET_INLINE P fold_each(const PackAt& pack_at, Combine combine, int first = 0) {
  if constexpr (Count == 1) {
    return pack_at(first);
  } else {
    constexpr int half = Count / 2;
    const P low = fold_each<P, half>(pack_at, combine, first);
    const P high = fold_each<P, half>(pack_at, combine, first + half);
    // At this width, x86 has no single shuffle for the second form.
    if constexpr (half * sizeof(scalar_of<P>) < 8) {
      return combine(alternate_lanes<half>(low, high),
                     flip_lanes<half>(alternate_lanes<half>(high, low)));
    } else {
      return combine(shuffle<~half, 0, odd_runs(half)>(low, high),
                     shuffle<~half, half, odd_runs(half)>(low, high));
    }
  }
}

/// Lane `l` is the sum of the lanes of `runs[l]`.
template <class Run>
PIVLET_INLINE Run sum_each(const Run* runs) {
  using P = part_of<Run>;
  const auto add = [](P a, P b) PIVLET_INLINE_LAMBDA { return a + b; };
  if constexpr (is_complex<Run>) {
    return {fold_each<P>([&](int l) PIVLET_INLINE_LAMBDA { return runs[l].re; }, add),
            fold_each<P>([&](int l) PIVLET_INLINE_LAMBDA { return runs[l].im; }, add)};
  } else {
    return fold_each<P>([&](int l) PIVLET_INLINE_LAMBDA { return runs[l]; }, add);
  }
}

/// Whether a `divisor` would just multiply by the reciprocal.
template <class T>
PIVLET_INLINE bool is_moderate(T value) {
  using bits = std::make_unsigned_t<typename real_traits<T>::bits>;
  const auto lowest = bit_cast<bits>(T{real_traits<T>::smallest_safe});
  const auto highest = bit_cast<bits>(1 / real_traits<T>::smallest_safe);
  return static_cast<bits>(magnitude_bits(value)) - lowest <= highest - lowest;
}

PIVLET_NAMESPACE_END

#endif
