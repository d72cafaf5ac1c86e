// Moves elements between matrices in memory and lanes of packs, 16 bytes of each matrix at a time.
//
// Every instruction set shuffles cheaply within 16 bytes, and moves such pieces between memory and
// any part of a register without a shuffle. So one scheme suits them all, at any alignment.
#pragma once

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/local_matrix.hpp"
#include "pivlet/detail/base/pack.hpp"

#if PIVLET_SIMD_BYTES != 0

PIVLET_NAMESPACE_BEGIN(detail::host)

/// The elements at `Source`, counting through `a` and then `b`.
template <class T, int... Source, class Native>
PIVLET_INLINE Native pick_elements(Native a, Native b) {
#if defined(__clang__) && defined(PIVLET_READ_BY_NVCC)
  // nvcc cannot expand a parameter pack in __builtin_shufflevector.
  constexpr int lanes = sizeof...(Source);
  return Native{(Source < lanes ? a : b)[Source % lanes]...};
#elif defined(__clang__)
  return __builtin_shufflevector(a, b, Source...);
#else
  const typename widest_pack<T>::bits sources{Source...};
  return __builtin_shuffle(a, b, sources);
#endif
}

template <class T>
class piece_transposer {
  using V = widest_pack<T>;
  using native = typename V::native;
  using quad = typename simd_register<float, 16>::type;
  using octet = typename simd_register<float, 32>::type;
  static constexpr int lanes = lane_traits<V>::lanes;

 public:
  /// The elements in a piece.
  static constexpr int length = 16 / int{sizeof(T)};

  /// Sets `packs[0..length)` from the `length` elements at `start_of(lane)`, for every lane.
  template <class Start>
  static PIVLET_INLINE void load(Start start_of, V* packs) {
    native rows[std::size_t{length}];
    PIVLET_UNROLL(piece_extent)
    for (int i = 0; i < length; ++i)
      rows[i] = load_pieces(
          [&](int piece) PIVLET_INLINE_LAMBDA { return load_piece(start_of(piece * length + i)); });
    transpose_pieces(rows);
    PIVLET_UNROLL(piece_extent)
    for (int i = 0; i < length; ++i) packs[i].lanes = rows[i];
  }

  template <class Start>
  static PIVLET_INLINE void store(Start start_of, const V* packs) {
    native rows[std::size_t{length}];
    PIVLET_UNROLL(piece_extent)
    for (int i = 0; i < length; ++i) rows[i] = packs[i].lanes;
    transpose_pieces(rows);
    PIVLET_UNROLL(piece_extent)
    for (int piece = 0; piece < lanes / length; ++piece) {
      PIVLET_UNROLL(piece_extent)
      for (int i = 0; i < length; ++i) {
        const native row = rows[i];
        quad part;
        std::memcpy(&part, reinterpret_cast<const char*>(&row) + std::ptrdiff_t{16} * piece, 16);
        std::memcpy(start_of(piece * length + i), &part, 16);
      }
    }
  }

  /// The same for the elements at `first + lane * stride`.
  static PIVLET_INLINE void load(const T* first, std::ptrdiff_t stride, V* packs) {
    load([=](int lane) PIVLET_INLINE_LAMBDA { return first + lane * stride; }, packs);
  }
  static PIVLET_INLINE void store(T* first, std::ptrdiff_t stride, const V* packs) {
    __asm__("" : "+r"(first));  // Or GCC would shuffle adjacent pieces into wider stores.
    store([=](int lane) PIVLET_INLINE_LAMBDA { return first + lane * stride; }, packs);
  }

  /// A register of the pieces at `first`, `first + stride` and so on, as they are.
  static PIVLET_INLINE V gather_pieces(const T* first, std::ptrdiff_t stride) {
    return V(load_pieces([=](int piece)
                             PIVLET_INLINE_LAMBDA { return load_piece(first + piece * stride); }));
  }

  /// For items of `Size` elements, fewer than a piece, that follow each other without gaps.
  template <int Size>
  static PIVLET_INLINE void load_short(const T* first, V* packs) {
    PIVLET_UNROLL(piece_extent)
    for (int i = 0; i < Size; ++i) {
      packs[i].lanes = every_nth<Size>(first + i, std::make_integer_sequence<int, lanes>{});
    }
  }

  template <int Size>
  static PIVLET_INLINE void store_short(T* first, const V* packs) {
    PIVLET_UNROLL(piece_extent)
    for (int i = 0; i < Size; ++i) {
      set_every_nth<Size>(first + i, packs[i].lanes, std::make_integer_sequence<int, lanes>{});
    }
  }

 private:
  using piece_extent = fixed_extent<length>;

  template <int Step, int... Lane>
  static PIVLET_INLINE native every_nth(const T* first,
                                        std::integer_sequence<int, Lane...> /*lanes*/) {
    return native{first[std::ptrdiff_t{Lane} * Step]...};
  }

  template <int Step, int... Lane>
  static PIVLET_INLINE void set_every_nth(T* first, native values,
                                          std::integer_sequence<int, Lane...> /*lanes*/) {
    ((first[std::ptrdiff_t{Lane} * Step] = values[Lane]), ...);
  }

  static PIVLET_INLINE quad load_piece(const T* source) {
    quad piece;
    std::memcpy(&piece, source, sizeof piece);
    return piece;
  }

  /// A register of `piece(0)`, `piece(1)` and so on.
  template <class Piece>
  static PIVLET_INLINE native load_pieces(Piece piece) {
#if PIVLET_SIMD_BYTES == 16
    return native(piece(0));
#elif PIVLET_SIMD_BYTES == 32
    return native(join(piece(0), piece(1)));
#elif defined(__clang__)
    return native(__builtin_shufflevector(join(piece(0), piece(1)), join(piece(2), piece(3)), 0, 1,
                                          2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
#else
    auto all = __builtin_ia32_ps512_ps(piece(0));
    all = __builtin_ia32_insertf32x4_mask(all, piece(1), 1, all, 0xffff);
    all = __builtin_ia32_insertf32x4_mask(all, piece(2), 2, all, 0xffff);
    all = __builtin_ia32_insertf32x4_mask(all, piece(3), 3, all, 0xffff);
    return native(all);
#endif
  }

#if PIVLET_SIMD_BYTES > 16
  static PIVLET_INLINE octet join(quad low, quad high) {
#if defined(__clang__)
    return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
#else
    return __builtin_ia32_vinsertf128_ps256(__builtin_ia32_ps256_ps(low), high, 1);
#endif
  }
#endif

  /// Where lane `lane` of an interleave comes from, counting through `a` and then `b`.
  static constexpr int interleave_source(int half, int lane) {
    const int within = lane % length;
    return within % 2 * lanes + (lane - within) + half * length / 2 + within / 2;
  }

  /// In each piece, alternates the elements of the lower or upper `Half` of `a` and of `b`.
  template <int Half, int... Lane>
  static PIVLET_INLINE native interleave(native a, native b,
                                         std::integer_sequence<int, Lane...> /*lanes*/) {
    return pick_elements<T, interleave_source(Half, Lane)...>(a, b);
  }

  /// Transposes the square that each piece forms with the same piece of the other rows.
  static PIVLET_INLINE void transpose_pieces(native* rows) {
    constexpr std::make_integer_sequence<int, lanes> every_lane;
    PIVLET_UNROLL(piece_extent)
    for (int width = 1; width < length; width *= 2) {
      native mixed[std::size_t{length}];
      PIVLET_UNROLL(piece_extent)
      for (int i = 0; i < length; i += 2) {
        mixed[i] = interleave<0>(rows[i / 2], rows[(i + length) / 2], every_lane);
        mixed[i + 1] = interleave<1>(rows[i / 2], rows[(i + length) / 2], every_lane);
      }
      PIVLET_UNROLL(piece_extent)
      for (int i = 0; i < length; ++i) rows[i] = mixed[i];
    }
  }
};

PIVLET_NAMESPACE_END

#endif
