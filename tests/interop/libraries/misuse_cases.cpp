// Misuse that must not compile; compile_errors/check.cmake tries each case.
#include <cuComplex.h>
#include <thrust/device_vector.h>

#include <Eigen/Geometry>
#include <vector>

#include "pivlet/interop/device_access.hpp"
#include "pivlet/interop/eigen.hpp"
#include "pivlet/interop/glm.hpp"
#include "pivlet/interop/mdspan.hpp"
#include "pivlet/interop/thrust.hpp"
#include "pivlet/inverse.hpp"

namespace md = cuda::std;

struct doubling_accessor {
  using offset_policy = doubling_accessor;
  using element_type = const float;
  using reference = float;
  using data_handle_type = const float*;
  float access(const float* data, std::size_t i) const { return 2 * data[i]; }
};

void misuse(float* p, [[maybe_unused]] float** pointers, [[maybe_unused]] Eigen::MatrixXf* large,
            [[maybe_unused]] thrust::device_vector<float>& on_device,
            [[maybe_unused]] thrust::host_vector<glm::mat4>& objects,
            [[maybe_unused]] std::vector<float>& standard) {
#ifdef EIGEN_VALUE_OF_RUN_TIME_SIZE
  // error: from_eigen needs a fixed size
  pivlet::from_eigen(*large);
#endif
#ifdef EIGEN_ARRAY_OF_RUN_TIME_SIZE
  // error: keeps its elements elsewhere
  pivlet::host_matrices(large, 2);
#endif
#ifdef EXTENTS_FOR_EIGEN_OBJECTS
  // error: bring their own extents, layout and order
  pivlet::host_matrices<4, 4>(static_cast<const Eigen::Matrix4f*>(nullptr), 2);
#endif
#ifdef ORDER_FOR_GLM_OBJECTS
  // error: bring their own extents, layout and order
  pivlet::device_quaternions<pivlet::wxyz>(static_cast<glm::quat*>(nullptr), 2);
#endif
#ifdef EIGEN_QUATERNION_WITHOUT_ORDER
  // error: order is pivlet::wxyz or pivlet::xyzw
  pivlet::from_eigen(Eigen::Quaternionf::Identity());
#endif
#ifdef GLM_QUATERNION_WITHOUT_ORDER
  // error: order is pivlet::wxyz or pivlet::xyzw
  pivlet::from_glm(glm::quat{});
#endif
#ifdef MATRIX_TOO_LARGE_FOR_GLM
  // error: 2 to 4 rows and columns
  pivlet::to_glm(pivlet::matrix<float, 5, 4>{});
#endif
#ifdef VECTOR_TOO_LARGE_FOR_GLM
  // error: at most 4 elements
  pivlet::to_glm(pivlet::vector<float, 5>{});
#endif
#ifdef MDSPAN_OF_RANK_4
  // error: at most two more follow
  pivlet::from_mdspan<pivlet::host_memory>(md::mdspan(p, 1, 2, 3, 4));
#endif
#ifdef BACKEND_FOR_MEMORY_SPACE
  // error: memory space is pivlet::host_memory or
  pivlet::from_mdspan<pivlet::gpu>(md::mdspan(p, 1, 2, 3));
#endif
#ifdef ACCESSOR_THAT_COMPUTES
  // error: accessor must convert to default_accessor
  pivlet::from_mdspan<pivlet::host_memory>(
      md::mdspan<const float, md::dextents<int, 1>, md::layout_right, doubling_accessor>(p, 3));
#endif
#ifdef MDSPAN_OF_POINTERS
  // error: cannot follow an array of pointers
  pivlet::to_cuda_mdspan(pivlet::host_matrices<2, 2>(pointers, 3));
#endif
#ifdef TEMPORARY_VECTOR
  // error: a temporary vector would dangle
  pivlet::matrices_in<2, 2>(thrust::host_vector<float>(4));
#endif
#ifdef NOT_A_THRUST_VECTOR
  // error: this takes a Thrust vector
  pivlet::array_in(standard);
#endif
#ifdef STRIDES_IN_A_VECTOR
  // error: gives no count for strides
  pivlet::matrices_in<3, 3>(on_device, pivlet::strides{16, 4, 1});
#endif
#ifdef EXTENTS_FOR_OBJECTS
  // error: give just the vector
  pivlet::matrices_in<4, 4>(objects);
#endif
#ifdef DEVICE_VECTOR_ON_HOST
  // error: the host cannot reach a device_vector
  pivlet::as_host(on_device);
#endif
#ifdef FLOAT4_AS_AN_ELEMENT
  // error: elements must be float or double
  static_cast<void>(pivlet::inverse(pivlet::matrix<float4, 2, 2>{}));
#endif
#ifdef ACCESS_OF_A_HOST_VIEW
  // error: check_device_access takes a device view
  static_cast<void>(pivlet::check_device_access("a", pivlet::host_array(p, 1)));
#endif
  pivlet::to_glm(pivlet::vector<float, 1>{*p});
  pivlet::from_mdspan<pivlet::host_memory>(md::mdspan(p, 1));
}
