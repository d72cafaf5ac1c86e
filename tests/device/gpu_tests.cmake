pivlet_add_backend(device_memory SOURCES support/device_memory.cu)
pivlet_add_backend(gpu_backend SOURCES backends/gpu.cu)
pivlet_add_backend(gpu_solves SOURCES backends/gpu_solves.cu)
# Kernels' shapes depend on the card. These run as on an H100, static orders as on an A100, and the
# fast-math variant as on a consumer card.
if(NOT PIVLET_HAS_GPU AND CMAKE_CUDA_ARCHITECTURES STREQUAL 80-virtual)
  set_target_properties(gpu_solves PROPERTIES CUDA_ARCHITECTURES 90-virtual)
endif()
target_link_libraries(gpu_backend INTERFACE $<TARGET_OBJECTS:gpu_solves>)
pivlet_add_backend(kernel_backend SOURCES backends/kernel_by_value.cu)
pivlet_add_test_objects(stream_tests device/block_solves_test.cpp device/launches_test.cpp
  device/streams_test.cpp)
target_link_libraries(stream_tests PUBLIC CUDA::cudart pivlet_simulator_probe)
set(gpu_support ${shared_tests} stream_tests device_memory)

pivlet_add_test(gpu_tests GPU
  LIBRARIES ${gpu_support} static_extent_tests gpu_backend kernel_backend)

# As gsplat and other PyTorch extensions build, and for a GPU without asynchronous copies.
pivlet_add_backend(gpu_fast_math_backend SOURCES backends/gpu.cu backends/kernel_by_value.cu
  OPTIONS -DPIVLET_TEST_VARIANT --use_fast_math --expt-relaxed-constexpr
    -D__CUDA_NO_HALF_OPERATORS__ -D__CUDA_NO_HALF_CONVERSIONS__ -D__CUDA_NO_HALF2_OPERATORS__
    -D__CUDA_NO_BFLOAT16_CONVERSIONS__)
set(architectures ${CMAKE_CUDA_ARCHITECTURES})
list(TRANSFORM architectures REPLACE "^80-virtual$" 75-virtual)
set_target_properties(gpu_fast_math_backend PROPERTIES CUDA_ARCHITECTURES "${architectures}")
if(PIVLET_TEST_EVERYTHING)
  # --use_fast_math flushes subnormal floats to zero.
  pivlet_add_test(gpu_fast_math_tests GPU LIBRARIES ${gpu_support} gpu_fast_math_backend
    ARGUMENTS "--test-case-exclude=*smallest subnormal number as a pivot<float>")
else()
  target_compile_definitions(gpu_fast_math_backend PRIVATE PIVLET_TEST_TUNED_ONLY)
endif()

if(PIVLET_SIMULATES_BLACKWELL)
  pivlet_add_backend(blackwell_solves SOURCES backends/gpu_solves.cu)
  pivlet_add_backend(blackwell_backend SOURCES backends/gpu.cu
    OPTIONS -DPIVLET_TEST_VARIANT -DPIVLET_TEST_LINKS_SOLVES)
  pivlet_compile_for_blackwell(blackwell_solves blackwell_backend)
endif()

# This runs on the real runtime, never on the simulator, and must do without a device.
pivlet_add_test(cpu_from_nvcc_tests SOURCES device/host_calls_test.cu LIBRARIES test_support)
set_tests_properties(cpu_from_nvcc_tests PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
