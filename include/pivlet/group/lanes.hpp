// Part of a warp that shares one matrix, and the 16-byte pieces in which it moves data.
#pragma once

#if defined(__CUDACC__)

#include <cstddef>
#include <type_traits>

#include "pivlet/core/config.hpp"

namespace pivlet::detail::group {

inline constexpr int warp_size = 32;
inline constexpr unsigned whole_warp = 0xffffffff;

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
inline constexpr bool has_warp_reduction = true;
#else
inline constexpr bool has_warp_reduction = false;
#endif

/// For blocks of one dimension.
__device__ PIVLET_INLINE int lane_in_warp() { return static_cast<int>(threadIdx.x % warp_size); }

/// `Lanes` neighbouring lanes. The groups of a warp call everything here together.
template <int Lanes>
struct lanes {
  static_assert(warp_size % Lanes == 0);

  __device__ PIVLET_INLINE static int rank() { return static_cast<int>(threadIdx.x % Lanes); }
  __device__ PIVLET_INLINE static int index_in_warp() {
    return static_cast<int>(threadIdx.x % warp_size / Lanes);
  }

  template <class Value>
  __device__ PIVLET_INLINE static Value largest(Value value) {
    if constexpr (Lanes == warp_size && std::is_same_v<Value, unsigned> && has_warp_reduction) {
      return __reduce_max_sync(whole_warp, value);
    } else {
#pragma unroll
      for (int distance = Lanes / 2; distance > 0; distance /= 2) {
        const Value other = __shfl_xor_sync(whole_warp, value, distance);
        value = other > value ? other : value;
      }
      return value;
    }
  }

  __device__ PIVLET_INLINE static bool all(bool condition) {
    constexpr unsigned members = whole_warp >> (warp_size - Lanes);
    const unsigned dissent = __ballot_sync(whole_warp, !condition);
    return (dissent >> (index_in_warp() * Lanes) & members) == 0;
  }
};

/// Elements that one instruction moves.
template <class T, int Count>
struct alignas(Count * sizeof(T)) piece {
  T values[std::size_t{Count}];
};

/// The elements in 16 bytes, the most that one instruction moves.
template <class T>
inline constexpr int widest_piece = 16 / int{sizeof(T)};

/// The longest piece that divides `Size` elements.
template <class T, int Size>
inline constexpr int piece_dividing = Size % widest_piece<T> == 0 ? widest_piece<T>
                                      : Size % 2 == 0             ? 2
                                                                  : 1;

/// Copies the pieces that cover elements `first` to `last`, exclusive, from memory to registers.
/// Both bounds must be constants once inlined.
template <int Count, class T>
__device__ PIVLET_INLINE void read_pieces(const T* memory, T* registers, int first, int last) {
#pragma unroll
  for (int start = first / Count * Count; start < last; start += Count) {
    const auto moved = *reinterpret_cast<const piece<T, Count>*>(memory + start);
#pragma unroll
    for (int i = 0; i < Count; ++i) registers[start + i] = moved.values[i];
  }
}

template <int Count, class T>
__device__ PIVLET_INLINE void write_pieces(T* memory, const T* registers, int first, int last) {
#pragma unroll
  for (int start = first / Count * Count; start < last; start += Count) {
    piece<T, Count> moved;
#pragma unroll
    for (int i = 0; i < Count; ++i) moved.values[i] = registers[start + i];
    *reinterpret_cast<piece<T, Count>*>(memory + start) = moved;
  }
}

}  // namespace pivlet::detail::group

#endif
