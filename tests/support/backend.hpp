// The ways to run a call. A test program tests whichever backends are linked into it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "pivlet/core/error.hpp"
#include "support/call.hpp"

namespace pivlet_test {

/// Where a backend's operands live. An access past the end of an allocation stops the program.
struct memory_space {
  std::byte* (*allocate)(std::size_t bytes);
  void (*release)(std::byte* data, std::size_t bytes);
  void (*copy_in)(std::byte* to, const std::byte* from, std::size_t bytes);
  void (*copy_out)(std::byte* to, const std::byte* from, std::size_t bytes);
};

extern const memory_space host_memory;
extern const memory_space device_memory;

template <class T>
struct backend {
  std::string name;
  const memory_space* memory;
  std::vector<int> by_value_sizes;       // The solves that it takes; empty if it takes batches.
  pivlet::error (*run)(const call<T>&);  // Returns once the work is done.

  /// If so, it takes only packed row-major operands.
  bool by_value() const { return !by_value_sizes.empty(); }
};

template <class T>
std::vector<backend<T>>& backends() {
  static std::vector<backend<T>> linked;
  return linked;
}

template <class T>
std::vector<backend<T>> batch_backends() {
  std::vector<backend<T>> found;
  for (const backend<T>& each : backends<T>()) {
    if (!each.by_value()) found.push_back(each);
  }
  return found;
}

template <int... Sizes>
std::vector<int> to_vector(size_list<Sizes...> /*sizes*/) {
  return {Sizes...};
}

/// A global of this type adds a backend to the program.
struct backend_registration {
  template <int... Sizes>
  backend_registration(const char* name, const memory_space& memory, size_list<Sizes...> sizes,
                       pivlet::error (*run_float)(const call<float>&),
                       pivlet::error (*run_double)(const call<double>&)) {
    backends<float>().push_back({name, &memory, to_vector(sizes), run_float});
    backends<double>().push_back({name, &memory, to_vector(sizes), run_double});
  }
};

}  // namespace pivlet_test
