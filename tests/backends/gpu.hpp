#pragma once

#include <cuda_runtime_api.h>

#include "support/backend.hpp"

namespace pivlet_test {

/// Hands the call to the library and does not wait for it.
template <class T>
pivlet::error enqueue(cudaStream_t stream, const call<T>& c);

}  // namespace pivlet_test
