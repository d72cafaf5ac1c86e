// Finds the kernel that a request names, and runs it on views that have passed pivlet's checks.
// nvcc compiles this for the GPU, and any other compiler for the CPU.
#pragma once

#include <complex>
#include <cstddef>
#include <pivlet/backend.hpp>
#include <pivlet/interop/dlpack.hpp>
#include <pivlet/options.hpp>
#include <pivlet/workspace.hpp>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "request.hpp"

// A name, as Python's operators have it, and pivlet's function of that name.
#define PIVLET_CALL(name) #name, [](auto... arguments) { return pivlet::name(arguments...); }

namespace pivlet_torch {

inline constexpr int any = pivlet::dynamic_extent;

template <class T>
using real_of = decltype(std::real(T{}));

/// A tensor of `Element`s, whose shape ends in `Extents`.
template <class Element, int... Extents>
struct operand {
  using as_input = operand<const Element, Extents...>;
  using as_output = operand<std::remove_const_t<Element>, Extents...>;
  static constexpr bool is_static = ((Extents != any) && ...);

  [[gnu::noinline]] static auto view(const DLTensor& tensor, pivlet::batch_shape& batch) {
#if defined(__CUDACC__)
    const pivlet::on_cuda place{tensor.device.device_id};
#else
    const pivlet::on_cpu place;
#endif
    return pivlet::view_tensor<Element, Extents...>(tensor, "operand", place, batch);
  }
};

class kernel_choice {
 public:
  explicit kernel_choice(const request& wanted) : wanted_(wanted) {}

  /// Of the offers with the wanted name, the first whose `Operands` fit the tensors is run.
  template <class... Operands, class Call, class... Options>
  void offer(std::string_view name, Call call, Options... options) {
    if (has_run_ || name != wanted_.kernel || wanted_.operands.size() != sizeof...(Operands) + 1)
      return;
    run<Operands..., operand<pivlet::status>>(std::make_index_sequence<sizeof...(Operands) + 1>{},
                                              call, options...);
  }

  /// An enumeration is given as a flag. An option that the request lacks is 0.
  template <class Option>
  [[nodiscard]] Option option(std::size_t index) const {
    const double value = index < wanted_.options.size() ? wanted_.options[index] : 0;
    return static_cast<Option>(std::is_enum_v<Option> && value != 0 ? 1 : value);
  }

  [[nodiscard]] const outcome& result() const { return result_; }

 private:
  template <class... Operands, std::size_t... Index, class Call, class... Options>
  void run(std::index_sequence<Index...> /*positions*/, Call call, Options... options) {
    pivlet::batch_shape batch;
    const std::tuple views{Operands::view(wanted_.operands[Index], batch)...};
    for (const pivlet::error* refusal : {&std::get<Index>(views).error...}) {
      if (refusal->failed()) {
        result_ = *refusal;
        return;
      }
    }
    const auto run_with = [&](auto where, auto... workspace) {
      return call(where, std::get<Index>(views).view.slice(wanted_.first, wanted_.count)...,
                  options..., workspace...);
    };
    has_run_ = true;
#if defined(__CUDACC__)
    const pivlet::gpu gpu{static_cast<cudaStream_t>(wanted_.stream)};
    if constexpr ((Operands::is_static && ...)) {
      result_ = run_with(gpu);
    } else {
      std::size_t bytes = 0;
      result_ = run_with(gpu, pivlet::query_workspace{bytes});
      if (result_->failed()) return;
      void* memory = bytes == 0 ? nullptr : wanted_.allocate(bytes);
      result_ = run_with(gpu, pivlet::device_workspace{memory, bytes});
    }
#else
    result_ = run_with(pivlet::cpu{wanted_.threads});
#endif
  }

  const request& wanted_;
  outcome result_;
  bool has_run_ = false;
};

template <template <class> class Family, class T>
outcome run_in(const request& wanted) {
  kernel_choice choice(wanted);
  Family<T>{choice}.offer();
  return choice.result();
}

}  // namespace pivlet_torch
