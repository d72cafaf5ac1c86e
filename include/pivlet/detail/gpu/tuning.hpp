// What a tuning table says: which kernel shape serves which order, on which card. Each family has
// its own tables. Their numbers come from the counts of scripts/cost-report; on a real GPU, the
// sweep of scripts/gpu-report prints better ones.
#pragma once

#include "pivlet/detail/base/element.hpp"

// Outside the namespace of the build, because the benchmarks pass these between C++ and CUDA files.
namespace pivlet::type_detail {

/// A multiprocessor's shared memory, for 12 warps, is 8 kB a warp on consumer cards, 13 kB on the
/// A100 and 18 kB on the H100. Consumer cards also run doubles at 1/64 of the rate, so there a
/// double kernel is better off with fewer lanes, which repeat less work, than with more warps.
enum class card : std::uint8_t { consumer, a100, h100 };

struct tuning {
  int lanes;  // For each matrix.
  int rows_per_lane;
  int warps;  // In a block.
};

/// Serves the orders from the previous row's `largest_order`, exclusive, up to its own.
struct tuning_row {
  int largest_order;
  tuning on[3];  // By `card`.
};

}  // namespace pivlet::type_detail

PIVLET_NAMESPACE_BEGIN(detail::device)

/// `architecture` is what the kernel was compiled for, as in 89 for compute capability 8.9.
constexpr card card_for(int architecture) {
  return architecture == 80                         ? card::a100
         : architecture >= 90 && architecture < 110 ? card::h100
                                                    : card::consumer;
}

/// What a block may use on any card, without asking.
inline constexpr std::size_t assured_shared_bytes = std::size_t{48} * 1024;

/// A thread holds the whole matrix, so each order gets a kernel of its own.
inline constexpr tuning in_thread{1, 0, 2};

/// With relocatable device code, a function is compiled without knowing its kernel's cap on
/// registers, so there can be none. Nor does a kernel then know what it was compiled for: the
/// linker marks every one with the program's oldest architecture.
#if defined(__CUDACC_RDC__)
inline constexpr bool is_relocatable = true;
#else
inline constexpr bool is_relocatable = false;
#endif

/// The warps that must fit on a multiprocessor, which caps each thread's registers. Left to itself,
/// the assembler spills a few registers to fit more. A consumer card has shared memory for few
/// warps with the largest matrices anyway.
constexpr int resident_warps_for(int matrix_registers, int lanes, card target) {
  if (is_relocatable || (matrix_registers >= 128 && (lanes == 1 || target == card::consumer)))
    return 8;
  return matrix_registers <= 16 ? 20 : matrix_registers <= 32 ? 16 : 12;
}

// The rest is for the kernels that any operation has.

// A subwarp's shapes depend on the shared memory that its squares take. Two rows for each lane
// halve the cost of all that a subwarp does once, and double a warp's memory.
// clang-format off
inline constexpr tuning_row subwarps_of_8_bytes[] = {
    //     consumer     a100         h100
    {  8, {{4, 2, 1},   {4, 2, 1},   {4, 2, 1}}},
    { 16, {{8, 2, 1},   {8, 2, 1},   {8, 2, 1}}},
    { 32, {{32, 1, 1},  {32, 1, 1},  {16, 2, 1}}}};

inline constexpr tuning_row subwarps_of_16_bytes[] = {
    {  8, {{4, 2, 1},   {4, 2, 1},   {4, 2, 1}}},
    { 16, {{16, 1, 1},  {8, 2, 1},   {8, 2, 1}}},
    { 32, {{32, 1, 1},  {32, 1, 1},  {32, 1, 1}}}};

inline constexpr tuning_row subwarps_of_32_bytes[] = {
    {  8, {{8, 1, 1},   {4, 2, 1},   {4, 2, 1}}},
    { 16, {{16, 1, 1},  {16, 1, 1},  {16, 1, 1}}},
    { 32, {{32, 1, 1},  {32, 1, 1},  {32, 1, 1}}}};

/// Three squares of order 32 would not fit in a block.
inline constexpr tuning_row complex_double_subwarps[] = {
    {  8, {{8, 1, 1},   {8, 1, 1},   {8, 1, 1}}},
    { 16, {{16, 1, 1},  {16, 1, 1},  {16, 1, 1}}}};
// clang-format on

template <std::size_t ElementBytes, int Squares>
constexpr const auto& subwarp_table() {
  constexpr std::size_t bytes = ElementBytes * Squares;
  if constexpr (ElementBytes == 16) {
    return complex_double_subwarps;
  } else {
    return bytes <= 8    ? subwarps_of_8_bytes
           : bytes <= 16 ? subwarps_of_16_bytes
                         : subwarps_of_32_bytes;
  }
}

/// The blocks of a subwarp kernel that must fit on a multiprocessor. Its recovery needs 128
/// registers.
template <class V, class Shape, bool NeedsMore>
inline constexpr int resident_subwarp_blocks =
    (is_relocatable                                                            ? 8
     : !NeedsMore && sizeof(V) * Shape::rows_per_lane * Shape::capacity <= 128 ? 16
     : sizeof(V) * Shape::rows_per_lane * Shape::capacity <= 256               ? 12
                                                                               : 8) /
    Shape::warps;

/// Warps never wait for each other, so blocks are small, and a slow warp holds up little memory.
inline constexpr int warps_per_block = 2;

/// A thread takes each square matrix of a batch up to this order. Each order is unrolled.
inline constexpr int largest_order_in_thread = 4;

/// The blocks of a per-thread kernel that must fit on a multiprocessor. Its checks keep the matrix
/// in registers beside its factors.
template <class S, int Order>
inline constexpr int resident_thread_blocks =
    !is_relocatable && sizeof(computed_as<S>) / 4 * Order * Order <= 32 ? 8 : 4;

/// A multiprocessor has registers for this many of a team kernel's threads.
inline constexpr int resident_team_threads = is_relocatable ? 256 : 512;

/// The size of a team: a subwarp with a lane for each row, and above order 32 a block.
constexpr int team_size_for(int order) {
  return order <= 4     ? 4
         : order <= 8   ? 8
         : order <= 16  ? 16
         : order <= 32  ? 32
         : order <= 64  ? 64
         : order <= 128 ? 256
                        : resident_team_threads;
}

/// The smallest team that leaves an H100 shared memory for 11 warps, unless fewer threads are
/// `useful`. What a team does once costs less, the more teams a warp has.
PIVLET_HOST_DEVICE constexpr int team_size_for(std::size_t bytes, int useful, int fewest = 4) {
  int size = 4;
  while (size < fewest || (size < least(useful, +resident_team_threads) &&
                           static_cast<std::size_t>(size) * 640 < bytes))
    size *= 2;
  return size;
}

PIVLET_NAMESPACE_END
