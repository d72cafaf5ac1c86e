// A renderer's use of pivlet, and nothing else: check_start_up.cmake inspects this object.
#include "failures/camera.hpp"
#include "pivlet/inverse.hpp"

namespace pivlet_test {

pivlet::error invert(pivlet::gpu where, camera* one) {
  return pivlet::inverse(where, pivlet::device_matrices(&one->to_world, 1),
                         pivlet::device_matrices(&one->from_world, 1),
                         pivlet::device_array(&one->status, 1));
}

pivlet::error invert(pivlet::cpu where, camera* one) {
  return pivlet::inverse(where, pivlet::host_matrices(&one->to_world, 1),
                         pivlet::host_matrices(&one->from_world, 1),
                         pivlet::host_array(&one->status, 1));
}

}  // namespace pivlet_test
