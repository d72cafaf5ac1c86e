// Where PyTorch's side meets pivlet's. Only DLPack's structs cross it, so no file compiles both.
#pragma once

#include <ATen/dlpack.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <pivlet/error.hpp>
#include <string_view>
#include <vector>

namespace pivlet_torch {

struct request {
  std::string_view kernel;
  /// The inputs, the outputs and the statuses, all with the same batch axes.
  std::vector<DLTensor> operands;
  /// The values of the kernel's options, in the order in which it lists them.
  std::vector<double> options;

  /// The items to run.
  std::int64_t first = 0;
  std::int64_t count = 0;

  int threads = 1;
  void* stream = nullptr;
  /// Gives device memory for the work that is queued next. Only large orders ask for any.
  std::function<void*(std::size_t bytes)> allocate;
};

/// Empty if there is no kernel of that name.
using outcome = std::optional<pivlet::error>;

template <class T>
struct solvers;
template <class T>
struct decompositions;
template <class T>
struct geometry;

/// setup.py compiles this apart for each family and element type.
template <template <class> class Family, class T>
outcome run_in(const request& wanted);

}  // namespace pivlet_torch
