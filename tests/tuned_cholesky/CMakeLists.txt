# The tuned positive definite solve on its own: its certificate, and its kernels' layouts.
# tests/cholesky has the public calls.

pivlet_add_test_objects(tuned_cholesky_logic judge.cpp kernels_test.cpp systems.cpp)
if(PIVLET_TEST_EVERYTHING)
  add_compile_definitions(PIVLET_TEST_UNCHECKED)
endif()

function(pivlet_add_tuned_cholesky name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "ARCHITECTURE" "OPTIONS")
  set(name tuned_cholesky_${name})
  pivlet_add_backend(${name} SOURCES ${source} OPTIONS ${arg_OPTIONS})
  set(on_gpu "")
  if(arg_ARCHITECTURE)
    set(on_gpu GPU)
    if(NOT PIVLET_HAS_GPU AND CMAKE_CUDA_ARCHITECTURES STREQUAL 80-virtual)
      set_target_properties(${name} PROPERTIES CUDA_ARCHITECTURES ${arg_ARCHITECTURE}-virtual)
    endif()
  endif()
  pivlet_add_test(${name}_tests ${on_gpu} LIBRARIES hard_families tuned_cholesky_logic ${name})
endfunction()

set(widest "")
if(PIVLET_CPU_HAS_avx2)
  set(widest -mavx2 -mfma)
endif()
pivlet_add_tuned_cholesky(fast_math cpu.cpp OPTIONS -O2 -ffast-math ${widest})
target_link_options(tuned_cholesky_fast_math_tests PRIVATE -ffast-math)
if(PIVLET_TEST_EVERYTHING)
  pivlet_add_tuned_cholesky(cpu cpu.cpp OPTIONS -O2)
endif()

if(NOT PIVLET_HAS_CUDA)
  pivlet_skip_test(tuned_cholesky_h100_tests "there is no nvcc, or PIVLET_USE_CUDA is off")
  return()
endif()

# nvcc optimises device code anyway, and the host code here only launches.
string(REPLACE "-O3" "" CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")
pivlet_add_tuned_cholesky(h100 gpu.cu ARCHITECTURE 90)
if(PIVLET_TEST_EVERYTHING)
  pivlet_add_tuned_cholesky(a100 gpu.cu ARCHITECTURE 80)
  pivlet_add_tuned_cholesky(consumer gpu.cu ARCHITECTURE 75 OPTIONS --use_fast_math)
endif()
