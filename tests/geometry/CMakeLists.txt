# Cameras, quaternions, normals, splats, decompositions and gradients.

# nvcc optimises device code anyway, and its host code here is only test logic.
string(REPLACE "-O3" "" CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

if(PIVLET_TEST_EVERYTHING)
  add_compile_definitions(PIVLET_TEST_EVERYTHING)
endif()

set(by_value_sources
  algebra_test.cpp
  camera_gradients_test.cpp
  camera_inverse_test.cpp
  decomposition_test.cpp
  framework_test.cpp
  solver_gradients_test.cpp
  normal_test.cpp
  quaternion_test.cpp
  rotation_gradients_test.cpp
  splat_test.cpp
)
pivlet_add_test_objects(geometry_by_value ${by_value_sources})
pivlet_add_test_objects(geometry_trials batch_trial.cpp)
pivlet_add_test_objects(geometry_cpu_batches cpu_batches.cpp host_bytes.cpp)
pivlet_add_test(geometry_cpu_tests LIBRARIES geometry_by_value geometry_trials geometry_cpu_batches)

include(cameras.cmake)
include(rotations.cmake)

set(compile ${CMAKE_CXX_COMPILER} -std=c++17 -I${PROJECT_SOURCE_DIR}/include
  -I${PROJECT_SOURCE_DIR}/tests -fsyntax-only)
add_test(NAME geometry_compile_errors COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${compile}"
  -DCASES=${CMAKE_CURRENT_SOURCE_DIR}/misuse_cases.cpp
  -P ${PROJECT_SOURCE_DIR}/tests/compile_errors/check.cmake)

include(decompositions.cmake)
include(solver_gradients.cmake)

if(NOT PIVLET_HAS_CUDA)
  pivlet_skip_test(geometry_gpu_tests "there is no nvcc, or PIVLET_USE_CUDA is off")
  return()
endif()

pivlet_add_backend(geometry_gpu_batches SOURCES gpu_batches.cu managed_bytes.cpp)
target_link_libraries(geometry_gpu_batches PRIVATE doctest::doctest CUDA::cudart)
pivlet_add_test(geometry_gpu_tests GPU LIBRARIES geometry_trials geometry_gpu_batches)
