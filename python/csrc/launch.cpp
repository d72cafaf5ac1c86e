// The one operator in C++, `pivlet::_launch`, on PyTorch's stable ABI. Python has made its outputs.
#include "request.hpp"

// PyTorch 2.10. This comes second, since it makes PyTorch refuse even its copy of DLPack's header.
#define TORCH_TARGET_VERSION 0x020a000000000000
#include <torch/csrc/stable/accelerator.h>
#include <torch/csrc/stable/library.h>
#include <torch/csrc/stable/ops.h>
#include <torch/csrc/stable/tensor.h>

#include <sys/mman.h>

#include <algorithm>
#include <complex>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace pivlet_torch {
namespace {

using torch::headeronly::ScalarType;
using torch::stable::Tensor;

DLDataType type_of(const Tensor& tensor) {
  const auto bits = static_cast<std::uint8_t>(8 * tensor.element_size());
  switch (tensor.scalar_type()) {
    case ScalarType::Float:
    case ScalarType::Double:
      return {kDLFloat, bits, 1};
    case ScalarType::ComplexFloat:
    case ScalarType::ComplexDouble:
      return {kDLComplex, bits, 1};
    case ScalarType::Int:
      return {kDLInt, bits, 1};
    case ScalarType::Byte:
      return {kDLUInt, bits, 1};
    default:
      return {kDLOpaqueHandle, bits, 1};
  }
}

/// Sharded models free a tensor's storage and keep its shape, which DLPack cannot express.
void check_storage(const Tensor& tensor, const DLTensor& view) {
  std::int64_t last = tensor.storage_offset();
  for (int axis = 0; axis < view.ndim; ++axis) last += (view.shape[axis] - 1) * view.strides[axis];
  std::int64_t bytes = 0;
  TORCH_ERROR_CODE_CHECK(aoti_torch_get_storage_size(tensor.get(), &bytes));
  STD_TORCH_CHECK(last < bytes / (view.dtype.bits / 8),
                  "a tensor's storage is shorter than its shape");
}

DLTensor describe(const Tensor& tensor, void* data) {
  const DLDevice device =
      tensor.is_cuda() ? DLDevice{kDLCUDA, tensor.get_device_index()} : DLDevice{kDLCPU, 0};
  const DLTensor view{data,
                      device,
                      static_cast<std::int32_t>(tensor.dim()),
                      type_of(tensor),
                      const_cast<std::int64_t*>(tensor.sizes().data()),
                      const_cast<std::int64_t*>(tensor.strides().data()),
                      0};
  check_storage(tensor, view);
  return view;
}

template <class T>
outcome run_on_type(const request& wanted) {
  if (outcome found = run_in<solvers, T>(wanted)) return found;
  if (outcome found = run_in<decompositions, T>(wanted)) return found;
  if constexpr (std::is_floating_point_v<T>) return run_in<geometry, T>(wanted);
  return {};
}

/// Any type but these four is refused by the views.
outcome run(const request& wanted) {
  const DLDataType type = wanted.operands[0].dtype;
  if (type.code != kDLComplex)
    return type.bits == 32 ? run_on_type<float>(wanted) : run_on_type<double>(wanted);
  return type.bits == 64 ? run_on_type<std::complex<float>>(wanted)
                         : run_on_type<std::complex<double>>(wanted);
}

#if defined(USE_CUDA)

outcome run_beside(const Tensor& first, request& wanted) {
  const torch::stable::accelerator::DeviceGuard guard(first.get_device_index());
  TORCH_ERROR_CODE_CHECK(
      aoti_torch_get_current_cuda_stream(first.get_device_index(), &wanted.stream));
  // Once the work is queued, PyTorch's allocator reuses this only for later work on that stream.
  std::optional<Tensor> workspace;
  wanted.allocate = [&](std::size_t bytes) {
    workspace =
        torch::stable::new_empty(first, {static_cast<std::int64_t>(bytes)}, ScalarType::Byte);
    return workspace->mutable_data_ptr();
  };
  return run(wanted);
}

#else

/// A batch goes to PyTorch's own threads, which are already running. pivlet starts threads only for
/// a few matrices that are large or have many columns.
outcome run_beside(const Tensor& first, request& wanted) {
  constexpr std::int64_t entries_worth_a_thread = 8192;
  constexpr std::int64_t widest_pack = 16;
  const std::int64_t grain =
      std::max(widest_pack, entries_worth_a_thread * wanted.count / first.numel());
  if (wanted.count < 2 * grain) {
    wanted.threads = static_cast<int>(torch::stable::get_num_threads());
    return run(wanted);
  }
  outcome worst = pivlet::error{};
  std::mutex guard;
  torch::stable::parallel_for(0, wanted.count, grain, [&](std::int64_t begin, std::int64_t end) {
    request part = wanted;
    part.first = begin;
    part.count = end - begin;
    const outcome found = run(part);
    const std::scoped_lock lock(guard);
    if (!found || found->failed()) worst = found;
  });
  return worst;
}

/// Faulting in a large new tensor, 4 kB at a time, can take as long as the algebra that fills it.
// NOLINTNEXTLINE(performance-unnecessary-value-param): the stable ABI hands its arguments over.
void prefer_huge_pages([[maybe_unused]] Tensor tensor) {
#if defined(MADV_HUGEPAGE)
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  void* start = tensor.mutable_data_ptr();
  std::size_t bytes = static_cast<std::size_t>(tensor.numel()) * tensor.element_size();
  if (std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

#endif

// NOLINTNEXTLINE(performance-unnecessary-value-param): the stable ABI hands its arguments over.
void launch(std::string kernel, std::vector<Tensor> inputs, std::vector<Tensor> outputs,
            std::vector<double> options) {
  STD_TORCH_CHECK(!inputs.empty() && !outputs.empty() && inputs[0].numel() > 0, kernel,
                  ": nothing to do");
  request wanted;
  wanted.kernel = kernel;
  wanted.options = std::move(options);
  wanted.operands.reserve(inputs.size() + outputs.size());
  wanted.count = outputs.back().numel();
  for (const Tensor& each : inputs)
    wanted.operands.push_back(describe(each, const_cast<void*>(each.const_data_ptr())));
  for (const Tensor& each : outputs)
    wanted.operands.push_back(describe(each, each.mutable_data_ptr()));

  const outcome found = run_beside(inputs[0], wanted);
  STD_TORCH_CHECK(found.has_value(), kernel, ": there is no such kernel");
  STD_TORCH_CHECK(!found->failed(), kernel, ": ", found->message());
}

}  // namespace

#if defined(USE_CUDA)
STABLE_TORCH_LIBRARY_IMPL(pivlet, CUDA, library) { library.impl("_launch", TORCH_BOX(&launch)); }
#else
STABLE_TORCH_LIBRARY_IMPL(pivlet, CPU, library) {
  library.impl("_launch", TORCH_BOX(&launch));
  library.impl("_prefer_huge_pages", TORCH_BOX(&prefer_huge_pages));
}
#endif

}  // namespace pivlet_torch
