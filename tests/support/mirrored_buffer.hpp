#pragma once

#include <cstddef>
#include <vector>

#include "support/backend.hpp"

namespace pivlet_test {

/// An allocation in some memory space, and a host copy of what it first held.
class mirrored_buffer {
 public:
  mirrored_buffer(const memory_space& space, std::size_t bytes)
      : space_(space), data_(space.allocate(bytes)), initial_(bytes, guard) {}
  mirrored_buffer(const mirrored_buffer&) = delete;
  mirrored_buffer& operator=(const mirrored_buffer&) = delete;
  ~mirrored_buffer() { space_.release(data_, initial_.size()); }

  std::byte* data() const { return data_; }
  std::ptrdiff_t offset_of(const void* address) const {
    return static_cast<const std::byte*>(address) - data_;
  }
  bool holds(const void* address) const {
    return address >= data_ && address < data_ + initial_.size();
  }
  std::vector<std::byte>& initial() { return initial_; }
  void upload() const { space_.copy_in(data_, initial_.data(), initial_.size()); }
  std::vector<std::byte> download() const {
    std::vector<std::byte> current(initial_.size());
    space_.copy_out(current.data(), data_, current.size());
    return current;
  }

 private:
  // No status, and a huge number in either precision: a result that used it would show it.
  static constexpr std::byte guard{0x7b};

  const memory_space& space_;
  std::byte* data_;
  std::vector<std::byte> initial_;
};

}  // namespace pivlet_test
