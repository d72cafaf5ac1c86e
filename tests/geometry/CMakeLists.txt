# Cameras, quaternions, normals, splats, exponentials, decompositions, and their gradients.

set(camera_sources algebra_test.cpp camera_gradients_test.cpp camera_inverse_test.cpp)
set(rotation_sources quaternion_test.cpp splat_test.cpp)
pivlet_add_objects(geometry_host_bytes host_bytes.cpp)
pivlet_add_objects(geometry_trials batch_trial.cpp)
pivlet_add_test(geometry_cpu_tests
  SOURCES ${camera_sources} ${rotation_sources} cpu_batches.cpp decomposition_test.cpp
    framework_test.cpp lie_test.cpp normal_test.cpp rotation_gradients_test.cpp
    solver_gradients_test.cpp
  LIBRARIES geometry_trials geometry_host_bytes)
if(PIVLET_HAS_CUDA)
  pivlet_add_objects(geometry_managed_bytes managed_bytes.cpp LIBRARIES CUDA::cudart)
endif()
pivlet_add_test(geometry_gpu_tests GPU SOURCES gpu_batches.cu
  LIBRARIES geometry_trials geometry_managed_bytes)

pivlet_add_misuse_test(geometry_compile_errors misuse_cases.cpp SET wide
  OPTIONS -I${PROJECT_SOURCE_DIR}/tests)
pivlet_add_misuse_test(decompositions_compile_errors decomposition_misuse_cases.cpp SET wide)

# Sweeps of hard inputs, each on four builds of the library.
pivlet_add_objects(decompositions_sweep decomposition_sweep_test.cpp OPTIONS -O2
  LIBRARIES pivlet_lapack)
pivlet_add_objects(normals_sweep normal_sweep_test.cpp OPTIONS -O2)
pivlet_add_objects(lie_sweep lie_sweep_test.cpp OPTIONS -O1)

function(pivlet_add_sweeps subject stem level)
  pivlet_add_objects(${subject}_cpu ${stem}_cpu.cpp OPTIONS ${level})
  pivlet_add_objects(${subject}_fast_math ${stem}_cpu.cpp OPTIONS -O2 -ffast-math)
  foreach(build ${subject}_cpu ${subject}_fast_math)
    pivlet_add_test(${build}_tests SET wide LIBRARIES ${subject}_sweep ${build} geometry_host_bytes)
  endforeach()
  # This flushes subnormal numbers to zero.
  target_link_options(${subject}_fast_math_tests PRIVATE -ffast-math)
  if(PIVLET_HAS_CUDA)
    pivlet_add_objects(${subject}_gpu ${stem}_gpu.cu)
    pivlet_add_objects(${subject}_gpu_fast_math ${stem}_gpu.cu OPTIONS --use_fast_math)
  endif()
  foreach(build ${subject}_gpu ${subject}_gpu_fast_math)
    pivlet_add_test(${build}_tests SET wide GPU
      LIBRARIES ${subject}_sweep ${build} geometry_managed_bytes)
  endforeach()
endfunction()

pivlet_add_sweeps(decompositions decompose -O1)
pivlet_add_sweeps(normals orient_normals -O2)
pivlet_add_sweeps(lie exponentiate -Os)

function(pivlet_add_fast_math_test name set)
  pivlet_add_test(${name} SET ${set} SOURCES ${ARGN})
  target_compile_options(${name} PRIVATE -O1 -ffast-math)
  target_link_options(${name} PRIVATE -ffast-math)
endfunction()

pivlet_add_fast_math_test(rotations_fast_math_tests wide ${rotation_sources})
pivlet_add_fast_math_test(cameras_fast_math_tests everything ${camera_sources})

if(PIVLET_TEST_DATA AND TARGET pivlet_example_io)
  pivlet_add_test(public_cameras_tests SET wide SOURCES camera_data_test.cpp)
  foreach(target public_cameras_tests normals_sweep)
    target_compile_definitions(${target} PRIVATE PIVLET_TEST_DATA="${PIVLET_TEST_DATA}")
  endforeach()
  target_link_libraries(public_cameras_tests PRIVATE pivlet_example_io)
  target_link_libraries(normals_sweep PUBLIC pivlet_example_io)
else()
  pivlet_skip_test(public_geometry_tests "it needs PIVLET_TEST_DATA and the examples")
endif()
