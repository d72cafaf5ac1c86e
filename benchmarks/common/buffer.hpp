#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <new>

namespace pivlet_benchmarks {

/// Host memory that starts on a cache line, so that timings do not depend on the allocator.
class buffer {
 public:
  explicit buffer(std::size_t bytes) : data_(::operator new(bytes, alignment)), bytes_(bytes) {}

  void* data() { return data_.get(); }
  const void* data() const { return data_.get(); }
  std::size_t bytes() const { return bytes_; }

  /// Fills it with what is a NaN in every element type, and no status.
  void poison() { std::memset(data(), 0xff, bytes_); }

 private:
  static constexpr std::align_val_t alignment{64};
  struct release {
    void operator()(void* memory) const { ::operator delete(memory, alignment); }
  };

  std::unique_ptr<void, release> data_;
  std::size_t bytes_;
};

}  // namespace pivlet_benchmarks
