// The compile-time messages. An operation can choose among them: see `operation_defaults`.
#pragma once

#include "pivlet/detail/base/config.hpp"

PIVLET_NAMESPACE_BEGIN(detail)

enum class mistake : std::uint8_t {
  none,
  not_a_value,
  not_a_view,
  not_an_item,
  wrong_rank,
  unsupported_element,
  double_in_float_call,
  mixed_precisions,
  pivot_type,
  real_output_type,
  const_output,
  not_square,
  mismatched_extents,
  order_out_of_range,
  value_too_large,
  host_view_on_gpu,
  device_view_on_cpu,
  gpu_without_cuda,
  batch_under_nvrtc,
  bad_statuses,
  unknown_option,
  foreign_option,
  batch_option,
  repeated_option,
  missing_triangle,
  unchecked_accuracy,
  mixed_without_double,
  fill_type,
  report_target,
  orders_type,
  workspace_space,
  storage_type,
  storage_too_small,
  not_a_geometry_value,
  geometry_element,
  needs_static_extents,
  geometry_shape,
  multiply_shape,
  multiply_vjp_shape,
  compose_shape,
  quaternion_or_vector,
  mixed_orders,
  gradient_element,
  packed_size,
  damping_type,
  result_as_operand,
  normalize_vector,
  storage_use,
  recovery_in_batch,
  recovery_with_option,
  narrow_element,
  decomposition_shape,
};

/// Whether there is no mistake. If there is one, compilation stops with its message.
template <mistake Found>
struct accept {
  static_assert(Found != mistake::not_a_value,
                "pivlet: a call on one matrix takes a pivlet::matrix (lu_solve, the factors from "
                "lu_factor), and for b a pivlet::vector or matrix; a call on views starts with "
                "pivlet::cpu{} or pivlet::gpu{stream}");
  static_assert(Found != mistake::not_a_view,
                "pivlet: a batch call takes views, such as host_matrices(...) or "
                "device_vectors(...), not pointers or containers");
  static_assert(Found != mistake::not_an_item,
                "pivlet: a team works on one matrix: pass view[index], a pivlet::matrix or vector, "
                "or for a single value the variable itself");
  static_assert(Found != mistake::wrong_rank,
                "pivlet: wrong kind of view: a, lu and inverses are matrices; b and x are both "
                "vectors or both matrices; pivots are vectors; single values are arrays; "
                "symmetric operands are all matrices, or all packed in vectors");
  static_assert(Found != mistake::unsupported_element,
                "pivlet: elements must be float or double, a complex of those, __half or "
                "__nv_bfloat16; not integers or any other type");
  static_assert(Found != mistake::double_in_float_call,
                "pivlet: double data in a float call: a is float, so every other argument must be "
                "float too; nothing is converted silently");
  static_assert(Found != mistake::mixed_precisions,
                "pivlet: mixed precisions: every argument must have the element type of a; nothing "
                "is converted silently");
  static_assert(Found != mistake::pivot_type,
                "pivlet: pivots are of type int, as in LAPACK, and so is a rank");
  static_assert(Found != mistake::real_output_type,
                "pivlet: a logarithm is real, as are eigenvalues and singular values: double for "
                "double or complex double elements, and otherwise float");
  static_assert(Found != mistake::const_output,
                "pivlet: an output is const; make its view from a pointer to non-const elements");
  static_assert(Found != mistake::not_square, "pivlet: the matrix a must be square");
  static_assert(Found != mistake::mismatched_extents,
                "pivlet: mismatched extents: for an n by n matrix a, b and x have n rows and the "
                "same columns, pivots have n entries, and inverses and lu are n by n");
  static_assert(
      Found != mistake::order_out_of_range,
      "pivlet: matrices are from 1x1 to 512x512; for larger ones, use cuSOLVER or LAPACK");
  static_assert(
      Found != mistake::value_too_large,
      "pivlet: a call by value takes matrices up to 64x64, or of as many entries, since it "
      "works on the stack; for larger ones, use views or a team");
  static_assert(Found != mistake::host_view_on_gpu,
                "pivlet: a host view in a GPU call; pivlet::gpu and teams take device_matrices, "
                "device_vectors and device_array");
  static_assert(Found != mistake::device_view_on_cpu,
                "pivlet: a device view in a CPU call; pivlet::cpu takes host_matrices, "
                "host_vectors and host_array");
  static_assert(Found != mistake::gpu_without_cuda,
                "pivlet: a GPU call must be compiled as CUDA; move it to a .cu file");
  static_assert(
      Found != mistake::batch_under_nvrtc,
      "pivlet: NVRTC compiles no host code, so no batch call; call by value or in a team");
  static_assert(Found != mistake::bad_statuses,
                "pivlet: after the outputs come the statuses: a host_array or device_array of "
                "pivlet::status, or pivlet::ignore_status");
  static_assert(Found != mistake::unknown_option,
                "pivlet: not an option; the options are pivlet::unchecked, "
                "pivlet::fill_value{value} and the others in docs/reference/options.md");
  static_assert(Found != mistake::foreign_option,
                "pivlet: this operation does not take that option; see docs/reference/options.md");
  static_assert(Found != mistake::batch_option,
                "pivlet: only a batch call takes orders or a workspace");
  static_assert(Found != mistake::repeated_option, "pivlet: an option is given twice");
  static_assert(Found != mistake::missing_triangle,
                "pivlet: say which triangle holds the matrix: pivlet::triangle::lower or upper");
  static_assert(Found != mistake::unchecked_accuracy,
                "pivlet: unchecked cannot go with an accuracy option, which needs the checks");
  static_assert(Found != mistake::mixed_without_double,
                "pivlet: mixed_precision is for double or complex double elements");
  static_assert(Found != mistake::fill_type,
                "pivlet: a fill_value has the call's element type; write 0.0f or 0.0, not 0");
  static_assert(
      Found != mistake::report_target,
      "pivlet: a report goes to an array view for a batch, and otherwise to a pointer: of "
      "double for double or complex double elements, and otherwise of float");
  static_assert(Found != mistake::orders_type,
                "pivlet: orders takes a host_array or device_array of int");
  static_assert(Found != mistake::workspace_space,
                "pivlet: pivlet::gpu takes a device_workspace, and pivlet::cpu a host_workspace");
  static_assert(Found != mistake::storage_type,
                "pivlet: the team_storage is for another element type than the call's");
  static_assert(Found != mistake::storage_too_small,
                "pivlet: the team_storage is for a smaller order than the matrix's");
  static_assert(Found != mistake::not_a_geometry_value,
                "pivlet: a call by value takes a pivlet::matrix, vector or quaternion, so pass "
                "a result's .value; a call on "
                "views starts with pivlet::cpu{} or pivlet::gpu{stream}");
  static_assert(Found != mistake::geometry_element, "pivlet: geometry is in float or double");
  static_assert(Found != mistake::needs_static_extents,
                "pivlet: geometry takes views with static extents, such as "
                "host_matrices<4, 4>(pointer, count)");
  static_assert(
      Found != mistake::geometry_shape,
      "pivlet: an operand has the wrong shape for this function; see docs/reference/geometry.md "
      "or docs/reference/decompositions.md");
  static_assert(Found != mistake::multiply_shape,
                "pivlet: multiply takes an m by n matrix and an n by k one, or a vector of n, and "
                "gives m by k, or a vector of m, as is any c; the product with a 3x4 pose is "
                "pivlet::compose");
  static_assert(Found != mistake::multiply_vjp_shape,
                "pivlet: multiply_vjp takes the shapes of multiply, with extents of up to 6; for "
                "larger ones, multiply by transposed() views; the product with a 3x4 pose is "
                "pivlet::compose");
  static_assert(Found != mistake::compose_shape,
                "pivlet: compose takes 3x4 or 4x4 matrices, and its result has the shape of the "
                "first; for other products, use pivlet::multiply");
  static_assert(Found != mistake::quaternion_or_vector,
                "pivlet: a quaternion is not a vector: use pivlet::quaternion, host_quaternions or "
                "device_quaternions for quaternions, and for nothing else; their product is "
                "quaternion_multiply");
  static_assert(Found != mistake::mixed_orders,
                "pivlet: wxyz and xyzw quaternions in one call; convert one with "
                "pivlet::reordered");
  static_assert(Found != mistake::gradient_element,
                "pivlet: gradients are in float or double, not complex, __half or __nv_bfloat16");
  static_assert(Found != mistake::packed_size,
                "pivlet: a vector in place of a symmetric matrix is its packed triangle, which has "
                "n(n+1)/2 elements: 1, 3, 6, 10 and so on");
  static_assert(Found != mistake::damping_type,
                "pivlet: a damping is a real number, or for a batch an array view of them: double "
                "for double or complex double elements, and otherwise float");

  static_assert(
      Found != mistake::result_as_operand,
      "pivlet: an argument is the result of another call: test its ok(), and then pass its .value");
  static_assert(Found != mistake::normalize_vector,
                "pivlet: normalize takes a pivlet::quaternion or a view of them; for a vector, "
                "write v / pivlet::norm(v)");
  static_assert(Found != mistake::storage_use,
                "pivlet: the team_storage is too small for this call: list its operation, and "
                "use::several_rhs if b is a matrix, and give the team a thread for every two rows; "
                "accuracy options need a plain team_storage<T, N>");
  static_assert(Found != mistake::recovery_in_batch,
                "pivlet: without_recovery is for calls by value or in a team; a batch recovers in "
                "shared memory");
  static_assert(Found != mistake::recovery_with_option,
                "pivlet: without_recovery cannot go with unchecked or an accuracy option");
  static_assert(Found != mistake::narrow_element,
                "pivlet: this operation takes float or double, real or complex");
  static_assert(Found != mistake::decomposition_shape,
                "pivlet: an operand has the wrong shape for this function; see "
                "docs/reference/decompositions.md or docs/reference/least_squares.md");

  static constexpr bool value = Found == mistake::none;
};

PIVLET_NAMESPACE_END
