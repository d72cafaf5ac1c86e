// The operators, for either device. Each makes its outputs, views every tensor through pivlet's
// checks, and calls a kernel. A refusal is thrown, and reaches Python as a ValueError.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <torch/library.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <pivlet/interop/torch.hpp>
#include <tuple>
#include <type_traits>

#include "kernels.hpp"

namespace pivlet_torch {

using at::Tensor;
using precisions = pivlet::one_of<const float, const double>;

template <class View>
using real_of = typename View::value_type;

/// By PyTorch's own exceptions, since its versions differ in how they translate the standard ones.
inline void raise_if_failed(const pivlet::error& error) {
  TORCH_CHECK_VALUE(error.code() != pivlet::error_code::invalid_argument, error.message());
  TORCH_CHECK(!error.failed(), error.message());
}

template <class View>
View view_or_raise(const pivlet::checked_view<View>& checked) {
  raise_if_failed(checked.error);
  return checked.view;
}

/// The same tensor if one stride steps through its batch axes, and otherwise a copy that is so.
inline Tensor with_merged_batch(const Tensor& tensor, std::int64_t item_rank) {
  if (tensor.dim() <= item_rank + 1 || tensor.is_contiguous()) return tensor;
  return tensor.flatten(0, -item_rank - 1).view(tensor.sizes());
}

inline at::IntArrayRef without_last(at::IntArrayRef shape, std::size_t axes) {
  return shape.slice(0, shape.size() < axes ? 0 : shape.size() - axes);
}

/// pivlet compares only the batches' counts, so it would take (2, 3) for (3, 2).
inline void check_shape(const char* name, at::IntArrayRef got, at::IntArrayRef expected) {
  TORCH_CHECK_VALUE(got == expected, name, ": expected a shape that starts with ", expected,
                    ", got ", got);
}

inline void check_square(const Tensor& a) {
  TORCH_CHECK_VALUE(a.size(-2) == a.size(-1), "a: expected square matrices, got shape ", a.sizes());
}

inline void check_statuses(const Tensor& got, const Tensor& like) {
  TORCH_CHECK_VALUE(
      got.dtype() == like.dtype() && got.device() == like.device() && got.sizes() == like.sizes(),
      "status: expected the forward call's, which is uint8 on ", like.device(), " with shape ",
      like.sizes());
}

/// One call of an operator. `Device` makes the first tensor's device current while it lives, and
/// gives pivlet's `place()` and `where()` for it.
template <class Device>
class call {
 public:
  explicit call(const Tensor& first) : device_(first), options_(first.options()) {}

  template <int... Extents, class Function>
  void dispatch(const Tensor& tensor, const char* name, Function function) {
    raise_if_failed(pivlet::dispatch_tensor<precisions, Extents...>(
        hold(tensor, sizeof...(Extents)), name, device_.place(), function));
  }

  template <class T, int... Extents>
  auto input(const Tensor& tensor, const char* name) {
    return view_or_raise(pivlet::view_tensor<const T, Extents...>(hold(tensor, sizeof...(Extents)),
                                                                  name, device_.place()));
  }

  /// Sets `tensor` to a new, contiguous one.
  template <class T, int... Extents>
  auto output(Tensor& tensor, at::IntArrayRef shape) const {
    constexpr bool is_status = std::is_same_v<T, pivlet::status>;
    tensor = at::empty(shape, is_status ? options_.dtype(at::kByte) : options_);
    return view_or_raise(pivlet::view_tensor<T, Extents...>(tensor, "output", device_.place()));
  }

  template <class T>
  auto kernels_for() {
    return kernels<decltype(device_.where()), T>{
        device_.where(), [this](std::size_t bytes) {
          const auto size = static_cast<std::int64_t>(bytes);
          return hold(at::empty({size}, options_.dtype(at::kByte)), 1).mutable_data_ptr();
        }};
  }

 private:
  /// A view owns nothing, so copies and scratch memory must live until the work is queued. After
  /// that, PyTorch's allocator reuses them only for later work on the same stream.
  const Tensor& hold(const Tensor& tensor, std::int64_t item_rank) {
    return held_.emplace_back(with_merged_batch(tensor, item_rank));
  }

  Device device_;
  at::TensorOptions options_;
  c10::SmallVector<Tensor, 4> held_;
};

/// torch.linalg takes matrices with no rows or no columns, which pivlet refuses. They are all `ok`.
template <class... Outputs>
pivlet::error nothing_to_solve(const Outputs&... outputs) {
  (outputs.zero_(), ...);
  return {};
}

/// pivlet gives zeros for any gradient that fails, and says why in `statuses`. Autograd drops
/// those, so an overflow would be hidden from a GradScaler. This decides by the forward call
/// instead: an item with no result gets zeros, and any other gets NaN if its gradient failed.
template <class Forward, class... Gradients>
void pass_on_failures(const Tensor& statuses, const std::optional<Tensor>& forward_statuses,
                      Forward find_forward_statuses, const Tensor& incoming,
                      const Gradients&... gradients) {
  if (forward_statuses) check_statuses(*forward_statuses, statuses);
  // On a GPU, looking would wait for the stream.
  if (statuses.is_cpu() && !statuses.any().item<bool>() &&
      !(forward_statuses && forward_statuses->any().item<bool>()))
    return;

  at::DimVector per_item(statuses.sizes());
  per_item.resize(static_cast<std::size_t>(incoming.dim()), 1);
  const auto has_no_result = [&](const Tensor& codes) {
    return codes.gt(static_cast<int>(pivlet::status::ill_conditioned)).view(per_item);
  };
  const Tensor is_dropped =
      has_no_result(forward_statuses ? *forward_statuses : find_forward_statuses());
  // An item that the loss does not use has a gradient of zero, whatever its matrix.
  const Tensor is_used = incoming.flatten(statuses.dim()).any(-1).view(per_item);
  const Tensor is_spoilt = has_no_result(statuses).logical_and_(is_used);
  (gradients.masked_fill_(is_spoilt, std::numeric_limits<double>::quiet_NaN())
       .masked_fill_(is_dropped, 0),
   ...);
}

template <class Device>
std::tuple<Tensor, Tensor> inverse(const Tensor& a) {
  Tensor inverses;
  Tensor statuses;
  call<Device> on(a);
  on.template dispatch<any_size, any_size>(a, "a", [&](auto a_view) {
    using T = real_of<decltype(a_view)>;
    check_square(a);
    const auto out = on.template output<T, any_size, any_size>(inverses, a.sizes());
    const auto status = on.template output<pivlet::status>(statuses, without_last(a.sizes(), 2));
    if (a.size(-1) == 0) return nothing_to_solve(statuses);
    return on.template kernels_for<T>().inverse(a_view, out, status);
  });
  return {inverses, statuses};
}

template <class Device>
std::tuple<Tensor, Tensor> inverse_vjp(const Tensor& a, const Tensor& inverse_gradient,
                                       const std::optional<Tensor>& forward_statuses) {
  Tensor a_gradient;
  Tensor statuses;
  call<Device> on(a);
  on.template dispatch<any_size, any_size>(a, "a", [&](auto a_view) {
    using T = real_of<decltype(a_view)>;
    const auto g = on.template input<T, any_size, any_size>(inverse_gradient, "inverse_gradient");
    check_square(a);
    check_shape("inverse_gradient", inverse_gradient.sizes(), a.sizes());
    const auto out = on.template output<T, any_size, any_size>(a_gradient, a.sizes());
    const auto status = on.template output<pivlet::status>(statuses, without_last(a.sizes(), 2));
    if (a.size(-1) == 0) return nothing_to_solve(statuses);
    return on.template kernels_for<T>().inverse_vjp(a_view, g, out, status);
  });
  const auto forward = [&] { return std::get<1>(inverse<Device>(a)); };
  pass_on_failures(statuses, forward_statuses, forward, inverse_gradient, a_gradient);
  return {a_gradient, statuses};
}

/// `b` is (..., n, k), with the batch axes of `a`. Python does the broadcasting.
template <class Device>
std::tuple<Tensor, Tensor> solve(const Tensor& a, const Tensor& b) {
  Tensor x;
  Tensor statuses;
  call<Device> on(a);
  on.template dispatch<any_size, any_size>(a, "a", [&](auto a_view) {
    using T = real_of<decltype(a_view)>;
    const auto b_view = on.template input<T, any_size, any_size>(b, "b");
    check_square(a);
    check_shape("b", without_last(b.sizes(), 1), without_last(a.sizes(), 1));
    const auto out = on.template output<T, any_size, any_size>(x, b.sizes());
    const auto status = on.template output<pivlet::status>(statuses, without_last(a.sizes(), 2));
    if (b.size(-2) == 0 || b.size(-1) == 0) return nothing_to_solve(statuses);
    return on.template kernels_for<T>().solve(a_view, b_view, out, status);
  });
  return {x, statuses};
}

template <class Device>
std::tuple<Tensor, Tensor, Tensor> solve_vjp(const Tensor& a, const Tensor& b,
                                             const Tensor& x_gradient,
                                             const std::optional<Tensor>& forward_statuses) {
  Tensor a_gradient;
  Tensor b_gradient;
  Tensor statuses;
  call<Device> on(a);
  on.template dispatch<any_size, any_size>(a, "a", [&](auto a_view) {
    using T = real_of<decltype(a_view)>;
    const auto b_view = on.template input<T, any_size, any_size>(b, "b");
    const auto g = on.template input<T, any_size, any_size>(x_gradient, "x_gradient");
    check_square(a);
    check_shape("b", without_last(b.sizes(), 1), without_last(a.sizes(), 1));
    check_shape("x_gradient", x_gradient.sizes(), b.sizes());
    const auto for_a = on.template output<T, any_size, any_size>(a_gradient, a.sizes());
    const auto for_b = on.template output<T, any_size, any_size>(b_gradient, b.sizes());
    const auto status = on.template output<pivlet::status>(statuses, without_last(a.sizes(), 2));
    if (b.size(-2) == 0 || b.size(-1) == 0) return nothing_to_solve(a_gradient, statuses);
    return on.template kernels_for<T>().solve_vjp(a_view, b_view, g, for_a, for_b, status);
  });
  const auto forward = [&] { return std::get<1>(solve<Device>(a, b)); };
  pass_on_failures(statuses, forward_statuses, forward, x_gradient, a_gradient, b_gradient);
  return {a_gradient, b_gradient, statuses};
}

template <class Device>
std::tuple<Tensor, Tensor> normal_to_quaternion(const Tensor& normals) {
  Tensor quaternions;
  Tensor statuses;
  call<Device> on(normals);
  on.template dispatch<3>(normals, "normals", [&](auto normals_view) {
    using T = real_of<decltype(normals_view)>;
    at::DimVector shape(normals.sizes());
    shape.back() = 4;
    const auto out = on.template output<T, 4>(quaternions, shape);
    const auto status = on.template output<pivlet::status>(statuses, without_last(shape, 1));
    return on.template kernels_for<T>().normal_to_quaternion(normals_view, out, status);
  });
  return {quaternions, statuses};
}

template <class Device>
std::tuple<Tensor, Tensor> normal_to_quaternion_vjp(const Tensor& normals,
                                                    const Tensor& quaternion_gradients,
                                                    const std::optional<Tensor>& forward_statuses) {
  Tensor normal_gradients;
  Tensor statuses;
  call<Device> on(normals);
  on.template dispatch<3>(normals, "normals", [&](auto normals_view) {
    using T = real_of<decltype(normals_view)>;
    const auto g = on.template input<T, 4>(quaternion_gradients, "quaternion_gradients");
    const at::IntArrayRef batch = without_last(normals.sizes(), 1);
    check_shape("quaternion_gradients", without_last(quaternion_gradients.sizes(), 1), batch);
    const auto out = on.template output<T, 3>(normal_gradients, normals.sizes());
    const auto status = on.template output<pivlet::status>(statuses, batch);
    return on.template kernels_for<T>().normal_to_quaternion_vjp(normals_view, g, out, status);
  });
  const auto forward = [&] { return std::get<1>(normal_to_quaternion<Device>(normals)); };
  pass_on_failures(statuses, forward_statuses, forward, quaternion_gradients, normal_gradients);
  return {normal_gradients, statuses};
}

template <class Device>
void implement_operators(torch::Library& library) {
  library.impl("inverse", &inverse<Device>);
  library.impl("inverse_vjp", &inverse_vjp<Device>);
  library.impl("solve", &solve<Device>);
  library.impl("solve_vjp", &solve_vjp<Device>);
  library.impl("normal_to_quaternion", &normal_to_quaternion<Device>);
  library.impl("normal_to_quaternion_vjp", &normal_to_quaternion_vjp<Device>);
}

}  // namespace pivlet_torch
