# Rotations and splats with fast math, and the sweep of normals on every build of the library.

pivlet_add_test_objects(rotations_fast_math quaternion_test.cpp splat_test.cpp)
target_compile_options(rotations_fast_math PRIVATE -ffast-math)

pivlet_add_test_objects(normal_sweep normal_sweep_test.cpp)
target_compile_options(normal_sweep PRIVATE -O2)
if(PIVLET_TEST_DATA AND TARGET pivlet_example_io)
  target_link_libraries(normal_sweep PUBLIC pivlet_example_io)
  target_compile_definitions(normal_sweep PRIVATE PIVLET_TEST_DATA="${PIVLET_TEST_DATA}")
else()
  pivlet_skip_test(public_normals_tests "it needs PIVLET_TEST_DATA and the examples")
endif()

pivlet_add_backend(normals_cpu SOURCES orient_normals_cpu.cpp host_bytes.cpp OPTIONS -O2)
pivlet_add_backend(normals_fast_math SOURCES orient_normals_cpu.cpp host_bytes.cpp
  OPTIONS -O2 -ffast-math)
pivlet_add_test(normals_cpu_tests LIBRARIES normal_sweep normals_cpu)
pivlet_add_test(rotations_fast_math_tests
  LIBRARIES normal_sweep normals_fast_math rotations_fast_math)
target_link_options(rotations_fast_math_tests PRIVATE -ffast-math)  # Flushes subnormal numbers.

if(NOT PIVLET_HAS_CUDA)
  pivlet_skip_test(normals_gpu_tests "there is no nvcc, or PIVLET_USE_CUDA is off")
  return()
endif()

pivlet_add_backend(normals_memory SOURCES managed_bytes.cpp)
target_link_libraries(normals_memory PUBLIC doctest::doctest CUDA::cudart)
pivlet_add_backend(normals_gpu SOURCES orient_normals_gpu.cu)
pivlet_add_backend(normals_gpu_fast_math SOURCES orient_normals_gpu.cu OPTIONS --use_fast_math)
foreach(build normals_gpu normals_gpu_fast_math)
  pivlet_add_test(${build}_tests GPU LIBRARIES normal_sweep normals_memory ${build})
endforeach()
