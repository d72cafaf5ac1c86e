// Declares the operators, and implements them for CPU tensors.
#include <ATen/Parallel.h>

#include "operators.hpp"

namespace {

struct cpu_device {
  explicit cpu_device(const at::Tensor& /*first*/) {}

  static pivlet::on_cpu place() { return {}; }
  static pivlet::cpu where() {
    return pivlet::cpu{at::in_parallel_region() ? 1 : at::get_num_threads()};
  }
};

}  // namespace

TORCH_LIBRARY(pivlet, library) {
  library.set_python_module("pivlet_torch._registrations");
  const auto define = [&](const char* schema) {
    library.def(schema, {at::Tag::pt2_compliant_tag});
  };
  // A vjp's `status` is the forward call's. Without it, that call is made again if it is needed.
  define("inverse(Tensor a) -> (Tensor, Tensor)");
  define("inverse_vjp(Tensor a, Tensor inverse_gradient, Tensor? status=None) -> (Tensor, Tensor)");
  define("solve(Tensor a, Tensor b) -> (Tensor, Tensor)");
  define(
      "solve_vjp(Tensor a, Tensor b, Tensor x_gradient, Tensor? status=None) -> (Tensor, Tensor, "
      "Tensor)");
  define("normal_to_quaternion(Tensor normals) -> (Tensor, Tensor)");
  define(
      "normal_to_quaternion_vjp(Tensor normals, Tensor quaternion_gradients, Tensor? status=None) "
      "-> (Tensor, Tensor)");
}

TORCH_LIBRARY_IMPL(pivlet, CPU, library) { pivlet_torch::implement_operators<cpu_device>(library); }
