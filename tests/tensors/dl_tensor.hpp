#pragma once

#include <dlpack/dlpack.h>

#include <cstdint>
#include <utility>
#include <vector>

namespace pivlet_test {

using numbers = std::vector<std::int64_t>;

inline constexpr DLDataType float32{kDLFloat, 32, 1};
inline constexpr DLDataType float64{kDLFloat, 64, 1};
inline constexpr DLDataType uint8{kDLUInt, 8, 1};

/// A DLTensor with its shape and strides. It starts on the CPU, and without strides is packed.
class dl_tensor {
 public:
  dl_tensor(void* data, DLDataType type, numbers shape, numbers strides = {})
      : shape_(std::move(shape)), strides_(std::move(strides)) {
    raw.data = data;
    raw.device = {kDLCPU, 0};
    raw.ndim = static_cast<int>(shape_.size());
    raw.dtype = type;
    raw.byte_offset = 0;
    raw.shape = shape_.data();
    raw.strides = strides_.empty() ? nullptr : strides_.data();
  }
  dl_tensor(const dl_tensor&) = delete;
  dl_tensor& operator=(const dl_tensor&) = delete;

  const DLTensor& on(DLDeviceType device, int index = 0) {
    raw.device = {device, index};
    return raw;
  }

  DLTensor raw;

 private:
  numbers shape_;
  numbers strides_;
};

}  // namespace pivlet_test
