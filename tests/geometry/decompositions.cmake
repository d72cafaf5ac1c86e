# The sweep of hard matrices against LAPACK, on every build of the library. It follows
# rotations.cmake and the definition of `compile`.

pivlet_add_test_objects(decomposition_sweep decomposition_sweep_test.cpp)
target_compile_options(decomposition_sweep PRIVATE -O2)
target_link_libraries(decomposition_sweep PUBLIC pivlet_lapack)

pivlet_add_backend(decompose_cpu SOURCES decompose_cpu.cpp host_bytes.cpp OPTIONS -O1)
pivlet_add_backend(decompose_fast_math SOURCES decompose_cpu.cpp host_bytes.cpp
  OPTIONS -O2 -ffast-math)
pivlet_add_test(decompositions_cpu_tests LIBRARIES decomposition_sweep decompose_cpu)
pivlet_add_test(decompositions_fast_math_tests LIBRARIES decomposition_sweep decompose_fast_math)
target_link_options(decompositions_fast_math_tests PRIVATE -ffast-math)  # Flushes subnormal numbers.

add_test(NAME decompositions_compile_errors COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${compile}"
  -DCASES=${CMAKE_CURRENT_SOURCE_DIR}/decomposition_misuse_cases.cpp
  -P ${PROJECT_SOURCE_DIR}/tests/compile_errors/check.cmake)

if(NOT PIVLET_HAS_CUDA)
  pivlet_skip_test(decompositions_gpu_tests "there is no nvcc, or PIVLET_USE_CUDA is off")
  return()
endif()

pivlet_add_backend(decompositions_gpu SOURCES decompose_gpu.cu)
pivlet_add_backend(decompositions_gpu_fast_math SOURCES decompose_gpu.cu OPTIONS --use_fast_math)
foreach(build decompositions_gpu decompositions_gpu_fast_math)
  pivlet_add_test(${build}_tests GPU LIBRARIES decomposition_sweep normals_memory ${build})
endforeach()
