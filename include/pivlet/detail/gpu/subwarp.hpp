// Part of a warp that shares one matrix, and the 16-byte pieces in which it moves data.
#pragma once

#if defined(__CUDACC__)

#include "pivlet/detail/base/config.hpp"
#include "pivlet/detail/base/element.hpp"
#include "pivlet/detail/base/ptx.hpp"
#include "pivlet/detail/base/scalar.hpp"

PIVLET_NAMESPACE_BEGIN(detail::device)

inline constexpr int warp_size = 32;
inline constexpr unsigned whole_warp = 0xffffffff;

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
inline constexpr bool has_warp_reduction = true;
#else
inline constexpr bool has_warp_reduction = false;
#endif

/// For blocks of one dimension.
__device__ PIVLET_INLINE int lane_in_warp() { return static_cast<int>(threadIdx.x % warp_size); }

/// `Lanes` neighbouring lanes. The whole warp must call everything here together, and shares its
/// memory. One that `IsAlone` is a user's team: it waits only for its own lanes, and has memory of
/// its own.
template <int Lanes, bool IsAlone = false>
struct subwarp {
  static constexpr bool is_alone = IsAlone;
  static_assert(warp_size % Lanes == 0);

  /// The mask of the warp's first subwarp.
  static constexpr unsigned first_members = whole_warp >> (warp_size - Lanes);

  __device__ PIVLET_INLINE static int rank() {
    return static_cast<int>((IsAlone ? ptx::lane() : threadIdx.x) % Lanes);
  }
  // Among the subwarps, and among the lanes, that share memory.
  __device__ PIVLET_INLINE static int index_in_warp() {
    return IsAlone ? 0 : static_cast<int>(threadIdx.x % warp_size / Lanes);
  }
  __device__ PIVLET_INLINE static int place() { return IsAlone ? rank() : lane_in_warp(); }

  /// The lanes that keep in step.
  __device__ PIVLET_INLINE static unsigned in_step() {
    return IsAlone && Lanes < warp_size ? first_members << ptx::lane() / Lanes * Lanes : whole_warp;
  }
  __device__ PIVLET_INLINE static void sync() { __syncwarp(in_step()); }
  __device__ PIVLET_INLINE static bool any_in_step(bool condition) {
    return __any_sync(in_step(), condition) != 0;
  }

  /// The largest magnitude, or a NaN. A double's is rounded to its high word, up or down, but not
  /// to zero, so that one integer maximum finds it.
  template <bool RoundsUp, class T>
  __device__ PIVLET_INLINE static T largest_magnitude(T value) {
    if constexpr (std::is_same_v<T, float>) {
      return bit_cast<float>(largest(static_cast<unsigned>(magnitude_bits(value))));
    } else {
      const auto high = static_cast<unsigned>(magnitude_bits(value) >> 32);
      const unsigned found = largest(RoundsUp ? high : most(high, value != 0 ? 1U : 0U));
      return __hiloint2double(static_cast<int>(found), RoundsUp ? -1 : 0);
    }
  }

  template <class Value>
  __device__ PIVLET_INLINE static Value largest(Value value) {
    if constexpr (Lanes == warp_size && std::is_integral_v<Value> && sizeof(Value) == 4 &&
                  has_warp_reduction) {
      return __reduce_max_sync(whole_warp, value);
    } else {
      return combine(value, [](Value own, Value other) { return other > own ? other : own; });
    }
  }

  /// Every member gets the same bits.
  template <class T>
  __device__ PIVLET_INLINE static T sum(T value) {
    return combine(value, [](T own, T other) { return own + other; });
  }

  __device__ PIVLET_INLINE static bool all(bool condition) {
    if (IsAlone) return __all_sync(in_step(), condition) != 0;
    const unsigned dissent = __ballot_sync(whole_warp, !condition);
    return (dissent >> (index_in_warp() * Lanes) & first_members) == 0;
  }

  /// The value of the member with that rank.
  template <class Value>
  __device__ PIVLET_INLINE static Value from(int owner, Value value) {
    return shuffled(value, [&](auto word) { return __shfl_sync(in_step(), word, owner, Lanes); });
  }

  /// Joins all the members' values, in pairs. If `join` commutes, each gets the same bits.
  template <class Value, class Join>
  __device__ PIVLET_INLINE static Value combine(Value value, Join join) {
#pragma unroll
    for (int distance = Lanes / 2; distance > 0; distance /= 2) {
      value = join(value, shuffled(value, [&](auto word) {
                     return __shfl_xor_sync(in_step(), word, distance);
                   }));
    }
    return value;
  }

 private:
  template <class Value, class Shuffle>
  __device__ PIVLET_INLINE static Value shuffled(Value value, Shuffle shuffle) {
    if constexpr (std::is_arithmetic_v<Value>) {
      return shuffle(value);
    } else {
      unsigned words[sizeof(Value) / sizeof(unsigned)];
      memcpy(words, &value, sizeof value);
#pragma unroll
      for (unsigned& word : words) word = shuffle(word);
      memcpy(static_cast<void*>(&value), words, sizeof value);
      return value;
    }
  }
};

template <class Kernel>
using members_of = subwarp<Kernel::lanes, Kernel::is_alone>;

/// Compares a lane's rank with constants. They are tests of one word's bits, because the assembler
/// then sets seven predicates in one instruction. Each gives zero for false.
template <class Members>
class rank_tests {
 public:
  __device__ PIVLET_INLINE unsigned is(int rank) const { return own_ & 1U << rank; }
  __device__ PIVLET_INLINE unsigned is_above(int rank) const { return below_ & 1U << rank; }
  __device__ PIVLET_INLINE unsigned is_below(int rank) const { return above_ & 1U << rank; }

 private:
  unsigned own_ = ptx::computed_once(1U << Members::rank());
  unsigned below_ = ptx::computed_once(own_ - 1);
  unsigned above_ = ptx::computed_once(~1U << Members::rank());
};

/// A 64-bit maximum, from two calls of a 32-bit one.
template <class Largest>
__device__ PIVLET_INLINE std::int64_t largest_by_halves(std::int64_t value, Largest largest) {
  constexpr unsigned sign = 0x80000000;
  const auto high = static_cast<int>(value >> 32);
  const int top = largest(high);
  const unsigned low = high == top ? static_cast<unsigned>(value) : 0;
  return std::int64_t{top} * (std::int64_t{1} << 32) +
         (static_cast<unsigned>(largest(static_cast<int>(low ^ sign))) ^ sign);
}

__device__ PIVLET_INLINE std::int64_t largest_in_warp(std::int64_t value) {
  return largest_by_halves(value, [](int half) { return subwarp<warp_size>::largest(half); });
}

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

/// `start` must be a constant once inlined, here and below.
template <int Count, class T>
__device__ PIVLET_INLINE piece<T, Count> piece_at(const T* registers, int start) {
  piece<T, Count> moved;
#pragma unroll
  for (int i = 0; i < Count; ++i) moved.values[i] = registers[start + i];
  return moved;
}

template <class T, int Count>
__device__ PIVLET_INLINE void set_piece_at(T* registers, int start, const piece<T, Count> moved) {
#pragma unroll
  for (int i = 0; i < Count; ++i) registers[start + i] = moved.values[i];
}

/// Stores to shared memory if `wanted` is not zero, without a branch.
template <class Flag, class V, int Count>
__device__ PIVLET_INLINE void store_piece_if(Flag wanted, V* shared, const piece<V, Count> moved) {
  using parts = piece<part_of<V>, sizeof(moved) / sizeof(part_of<V>)>;
  ptx::store_if(wanted, shared, bit_cast<parts>(moved).values);
}

/// Copies `Size` elements from memory to registers, in the longest pieces that divide them.
template <int Size, class T>
__device__ PIVLET_INLINE void read_pieces(const T* memory, T* registers) {
  constexpr int count = piece_dividing<T, Size>;
#pragma unroll
  for (int start = 0; start < Size; start += count)
    set_piece_at(registers, start, *reinterpret_cast<const piece<T, count>*>(memory + start));
}

template <int Size, class T>
__device__ PIVLET_INLINE void write_pieces(T* memory, const T* registers) {
  constexpr int count = piece_dividing<T, Size>;
#pragma unroll
  for (int start = 0; start < Size; start += count)
    *reinterpret_cast<piece<T, count>*>(memory + start) = piece_at<count>(registers, start);
}

PIVLET_NAMESPACE_END

#endif
