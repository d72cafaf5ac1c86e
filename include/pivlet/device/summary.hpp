// Launches the status summaries on the GPU.
#pragma once

#if defined(__CUDACC__)

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "pivlet/core/backend.hpp"
#include "pivlet/core/summary_job.hpp"
#include "pivlet/device/summary_kernels.hpp"

namespace pivlet::detail::summary {

inline constexpr int threads_per_block = 256;
/// Enough to fill the largest cards, and few enough that each can add up those before it.
inline constexpr std::int64_t most_blocks = 1024;

/// A batch cut into one range of whole tiles for each block.
struct partition {
  std::int64_t blocks;
  std::int64_t per_block;
};

/// For a positive `a`, however large.
constexpr std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a - 1) / b + 1; }

inline partition cut(std::int64_t count, std::int64_t block_limit) {
  constexpr std::int64_t tile = tile_size<threads_per_block>;
  const std::int64_t per_block = divide_up(divide_up(count, tile), block_limit) * tile;
  return {divide_up(count, per_block), per_block};
}

template <class T>
struct exactly {
  using type = T;
};

template <class... Parameters>
error launch(gpu where, std::int64_t blocks, void (*kernel)(Parameters...),
             typename exactly<Parameters>::type... arguments) {
  void* pointers[] = {static_cast<void*>(&arguments)...};
  const cudaError_t code = cudaLaunchKernel(kernel, dim3(static_cast<unsigned>(blocks)),
                                            dim3(threads_per_block), pointers, 0, where.stream);
  if (code == cudaSuccess) return {};
  return make_error::cuda(code, cudaGetErrorName(code), cudaGetErrorString(code));
}

/// The calls are templates so that only the kernels in use are compiled.
template <>
struct backend<gpu> {
  template <int Threads = threads_per_block>
  static error count(gpu where, device_statuses statuses, device_numbers counts) {
    if (error e = launch(where, 1, clear_kernel<Threads>, counts)) return e;
    // In pieces that no block's 32-bit tallies can overflow on.
    constexpr std::int64_t piece = most_blocks << 31;
    for (std::int64_t left = statuses.count(); left > 0; left -= piece) {
      const device_statuses part = statuses.slice(statuses.count() - left, std::min(left, piece));
      const partition grid = cut(part.count(), most_blocks);
      if (error e = launch(where, grid.blocks, count_kernel<Threads>, part, grid.per_block, counts))
        return e;
    }
    return {};
  }

  static std::size_t listing_bytes(std::int64_t count) {
    if (count == 0) return 0;
    return bytes_for(std::min(divide_up(count, tile_size<threads_per_block>), most_blocks));
  }

  template <int Threads = threads_per_block>
  static error list(gpu where, device_statuses statuses, device_numbers indices,
                    device_numbers total, const workspace& scratch) {
    if (statuses.count() == 0) return launch(where, 1, clear_kernel<Threads>, total);
    if (scratch.bytes < bytes_for(1)) {
      return make_error::invalid_argument(
          "workspace", "expected a device_workspace of ",
          static_cast<std::int64_t>(listing_bytes(statuses.count())), " bytes (at least ",
          static_cast<std::int64_t>(bytes_for(1)), "), got ",
          static_cast<std::int64_t>(scratch.bytes));
    }
    const std::size_t room = std::min(scratch.bytes, bytes_for(most_blocks)) - slack;
    const partition grid = cut(statuses.count(), static_cast<std::int64_t>(room / word));
    auto* const block_failures = reinterpret_cast<std::int64_t*>(
        (reinterpret_cast<std::uintptr_t>(scratch.data) + slack) / word * word);
    if (error e = launch(where, grid.blocks, measure_kernel<Threads>, statuses, grid.per_block,
                         block_failures)) {
      return e;
    }
    return launch(where, grid.blocks, list_kernel<Threads>, statuses, grid.per_block,
                  block_failures, indices, total);
  }

 private:
  static constexpr std::size_t word = sizeof(std::int64_t);
  static constexpr std::size_t slack = word - 1;  ///< For aligning the caller's pointer.

  static std::size_t bytes_for(std::int64_t blocks) {
    return static_cast<std::size_t>(blocks) * word + slack;
  }
};

}  // namespace pivlet::detail::summary

#endif
