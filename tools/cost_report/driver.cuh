// Makes the batch calls that the cost report counts. The report generates a `main` that lists them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <fstream>
#include <iostream>
#include <pivlet/detail/call/dispatch.hpp>
#include <pivlet/view.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "../simulator/include/simulator/probe.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

/// The largest run-time order that a routine is counted at. The report specialises it.
template <class Routine>
inline constexpr int largest_counted_order = largest_order;

template <class Call>
struct counted_call : Call {
  static constexpr size_range sizes{1, largest_counted_order<typename Call::routine>};
};

/// Tells the dispatcher that bound. It then leaves out the team and block kernels if no order up to
/// it can reach them, and they take longer to compile than all the rest.
template <class Operation, class S, caller Who, unsigned Options, int M, int K, class Order,
          bool MayBroadcast, class Kernel, class... Rest>
struct kernel_choice<
    static_call<Operation, S, Who, Options, M, dynamic_extent, K, Order, MayBroadcast>,
    type_list<Kernel, Rest...>>
    : kernel_choice<counted_call<
          static_call<Operation, S, Who, Options, M, dynamic_extent, K, Order, MayBroadcast>>> {};

PIVLET_NAMESPACE_END

namespace cost {

inline void require(cudaError_t code) {
  if (code != cudaSuccess) throw std::runtime_error(cudaGetErrorString(code));
}

/// One array of a call, in the GPU's memory. `T` is its element, or a pointer to one for a view of
/// an array of pointers.
class operand {
 public:
  /// Reads "FILE ROWS COLUMNS ITEM_STRIDE ROW_STRIDE COLUMN_STRIDE".
  operand(std::istream& request, std::int64_t count) : count_(count) {
    request >> path_ >> rows_ >> columns_ >> item_stride_ >> row_stride_ >> column_stride_;
    std::ifstream file;
    file.exceptions(std::ios::failbit);
    file.open(path_, std::ios::binary | std::ios::ate);
    bytes_.resize(static_cast<std::size_t>(file.tellg()));
    file.seekg(0).read(bytes_.data(), static_cast<std::streamsize>(bytes_.size()));
    data_ = copy_to_device(bytes_.data(), bytes_.size());

    std::vector<char*> items(static_cast<std::size_t>(count));
    for (std::size_t i = 0; i < items.size(); ++i)
      items[i] = static_cast<char*>(data_) + bytes_.size() / items.size() * i;
    pointers_ =
        copy_to_device(static_cast<const void*>(items.data()), items.size() * sizeof(char*));
  }
  ~operand() {
    cudaFree(data_);
    cudaFree(pointers_);
  }
  operand(const operand&) = delete;
  operand& operator=(const operand&) = delete;

  template <class T, int... Extents>
  auto matrices() const {
    const auto layout = strides<T>(row_stride_, column_stride_);
    if constexpr (sizeof...(Extents) == 0) {
      return pivlet::device_matrices(start<T>(), count_, rows_, columns_, layout);
    } else {
      return pivlet::device_matrices<Extents...>(start<T>(), count_, layout);
    }
  }

  template <class T, int... Size>
  auto vectors() const {
    if constexpr (sizeof...(Size) == 0) {
      return pivlet::device_vectors(start<T>(), count_, rows_, strides<T>(row_stride_));
    } else {
      return pivlet::device_vectors<Size...>(start<T>(), count_, strides<T>(row_stride_));
    }
  }

  template <class T>
  auto array() const {
    return pivlet::device_array(start<T>(), count_);
  }

  void write_back() {
    require(cudaMemcpy(bytes_.data(), data_, bytes_.size(), cudaMemcpyDeviceToHost));
    std::ofstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open(path_, std::ios::binary);
    file.write(bytes_.data(), static_cast<std::streamsize>(bytes_.size())).flush();
  }

 private:
  static void* copy_to_device(const void* source, std::size_t bytes) {
    void* copy = nullptr;
    require(cudaMalloc(&copy, bytes));
    require(cudaMemcpy(copy, source, bytes, cudaMemcpyHostToDevice));
    return copy;
  }

  template <class T>
  T* start() const {
    return static_cast<T*>(std::is_pointer_v<T> ? pointers_ : data_);
  }

  template <class T, class... Steps>
  auto strides(Steps... within_item) const {
    if constexpr (std::is_pointer_v<T>) {
      return pivlet::strides{within_item...};
    } else {
      return pivlet::strides{item_stride_, within_item...};
    }
  }

  std::string path_;
  std::int64_t count_;
  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
  std::int64_t item_stride_ = 0;
  std::int64_t row_stride_ = 0;
  std::int64_t column_stride_ = 0;
  std::vector<char> bytes_;
  void* data_ = nullptr;
  void* pointers_ = nullptr;
};

using operands = std::deque<operand>;
using call = pivlet::error (*)(const operands&, pivlet::device_workspace);

/// Each line of the input is "CALL COUNT OPERANDS", and then that many operands. Prints how many
/// kernels each call launched.
inline int serve(const std::vector<call>& calls) try {
  pivlet::device_workspace workspace;
  workspace.bytes = std::size_t{16} << 20;  // The largest order's, for a team or more.
  require(cudaMalloc(&workspace.data, workspace.bytes));
  std::size_t index = 0;
  std::int64_t count = 0;
  std::size_t operand_count = 0;
  while (std::cin >> index >> count >> operand_count) {
    operands given;
    while (given.size() < operand_count) given.emplace_back(std::cin, count);

    simulator::reset_counters();
    calls.at(index)(given, workspace).throw_if_failed();
    std::cout << simulator::read_counters().kernels.launches << '\n';
    for (operand& each : given) each.write_back();
  }
  return 0;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}

}  // namespace cost
