# Batches of inverse_vjp, solve_vjp and slogdet_vjp. The logic is compiled once, for both sides.

pivlet_add_test_objects(gradient_logic gradient_results_test.cpp gradient_samples.cpp
  gradient_statuses_test.cpp ${PROJECT_SOURCE_DIR}/tests/support/reference.cpp)
pivlet_add_backend(gradient_cpu SOURCES gradient_cpu.cpp OPTIONS -O1)
pivlet_add_test(gradient_cpu_tests LIBRARIES gradient_logic gradient_cpu)

add_test(NAME gradient_compile_errors COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${compile}"
  -DCASES=${CMAKE_CURRENT_SOURCE_DIR}/gradient_misuse_cases.cpp
  -P ${PROJECT_SOURCE_DIR}/tests/compile_errors/check.cmake)

if(PIVLET_HAS_CUDA)
  pivlet_add_backend(gradient_gpu SOURCES gradient_gpu.cu)
  pivlet_add_test(gradient_gpu_tests GPU LIBRARIES gradient_logic gradient_gpu)
else()
  pivlet_skip_test(gradient_gpu_tests "there is no nvcc, or PIVLET_USE_CUDA is off")
endif()
