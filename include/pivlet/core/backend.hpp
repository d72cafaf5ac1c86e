// Where a batch call runs.
#pragma once

struct CUstream_st;  // cudaStream_t points to this; naming it here keeps CUDA's headers optional.

namespace pivlet {

/// Runs a batch on the CPU, and returns when it is done. The views must be host views.
struct cpu {
  /// The most threads to use, the caller's included; 0 means one per hardware thread. Small
  /// batches use fewer. The results do not depend on it.
  int threads = 1;
};

/// Launches a batch on the current device, and returns at once. The views must be device views.
/// Nothing is allocated, copied or synchronised, so a CUDA graph can capture the call.
struct gpu {
  /// A `cudaStream_t`.
  CUstream_st* stream = nullptr;
};

}  // namespace pivlet
