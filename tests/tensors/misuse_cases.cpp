// Misuse that must not compile; compile_errors/check.cmake tries each case alone.
#include <dlpack/dlpack.h>

#include "pivlet/interop/dlpack.hpp"

pivlet::error misuse(const DLTensor& tensor) {
  const pivlet::on_cpu on_cpu;
#ifdef POINTER_FOR_TENSOR
  // error: a tensor is one of DLPack's
  return pivlet::view_tensor<float, 4, 4>(static_cast<float*>(tensor.data), "a", on_cpu).error;
#endif
#ifdef BACKEND_FOR_PLACE
  // error: a tensor is expected pivlet::on_cpu{} or
  return pivlet::view_tensor<float, 4, 4>(tensor, "a", pivlet::cpu{}).error;
#endif
#ifdef UNKNOWN_ELEMENT
  // error: a tensor's view holds float
  return pivlet::view_tensor<long double, 4, 4>(tensor, "a", on_cpu).error;
#endif
#ifdef EXTENT_FOR_THE_BATCH
  // error: give two extents for matrices
  return pivlet::view_tensor<float, 8, 4, 4>(tensor, "a", on_cpu).error;
#endif
#ifdef EXTENT_FOR_QUATERNIONS
  // error: give two extents for matrices
  return pivlet::view_tensor<pivlet::quaternion<float, pivlet::wxyz>, 4>(tensor, "a", on_cpu).error;
#endif
#ifdef RESULT_THAT_WOULD_BE_LOST
  // error: a dispatched function returns a pivlet::error
  return pivlet::dispatch_tensor<pivlet::one_of<float>>(tensor, "a", on_cpu,
                                                        [](auto) { return 1; });
#endif
  return pivlet::view_tensor<float, 4, 4>(tensor, "a", on_cpu).error;
}
