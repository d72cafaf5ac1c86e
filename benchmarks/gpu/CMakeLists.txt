# The GPU benchmarks, and the sweep of kernel shapes. See docs/internals/measuring.md.

if(PIVLET_QUICK_BENCHMARKS)
  # nvcc optimises device code anyway.
  string(REPLACE "-O3" "" CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")
  string(REPLACE "-O3" "" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
endif()

add_library(gpu_timing STATIC device_batch.cpp measure.cpp)
target_link_libraries(gpu_timing PUBLIC pivlet_benchmark_common CUDA::cudart)
pivlet_configure_target(gpu_timing)

# A run with tiny batches, which checks the results and times nothing.
function(pivlet_add_rehearsal target)
  if(NOT PIVLET_BUILD_TESTS)
    return()
  endif()
  add_test(NAME ${target}_rehearsal
    COMMAND ${PIVLET_GPU_LAUNCHER} $<TARGET_FILE:${target}> --rehearse ${ARGN})
  set_tests_properties(${target}_rehearsal PROPERTIES LABELS gpu_rehearsal)
  if(PIVLET_GPU_LAUNCHER)
    add_dependencies(${target} pivlet_simulator)
  endif()
endfunction()

add_executable(gpu_benchmarks
  main.cpp ratios.cpp suites.cpp contenders/floors.cu contenders/glm.cu)
target_link_libraries(gpu_benchmarks PRIVATE gpu_timing glm::glm)
pivlet_configure_target(gpu_benchmarks)
# glm puts __device__ on defaulted constructors.
set_source_files_properties(contenders/glm.cu PROPERTIES COMPILE_OPTIONS --diag-suppress=20012)
include(contenders/pivlet.cmake)
include(contenders/cusolverdx/cusolverdx.cmake)
foreach(library cublas cusolver)
  if(TARGET CUDA::${library})
    target_sources(gpu_benchmarks PRIVATE contenders/${library}.cpp)
    target_link_libraries(gpu_benchmarks PRIVATE CUDA::${library})
  else()
    message(STATUS "pivlet: the toolkit has no ${library}; the GPU benchmarks leave it out")
  endif()
endforeach()

if(PIVLET_BUILD_TESTS AND TARGET CUDA::cusolver)
  pivlet_add_test(cusolver_chunks_tests GPU
    SOURCES contenders/cusolver.cpp contenders/cusolver_test.cpp LIBRARIES gpu_timing CUDA::cusolver)
  target_compile_options(cusolver_chunks_tests PRIVATE -O0)
endif()

set(rehearsed --data=${PIVLET_TEST_DATA})
if(PIVLET_GPU_LAUNCHER)
  list(APPEND rehearsed --benchmark_filter=-/cublas|/cusolver/)  # They need the driver.
endif()
pivlet_add_rehearsal(gpu_benchmarks --suites=targets,families,decompositions,data,batches ${rehearsed})

include(sweep/sweep.cmake)
