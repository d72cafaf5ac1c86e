# The Cholesky family. The tests' logic is compiled once, and the library once for each element type
# and backend.

pivlet_add_test_objects(cholesky_logic contract_test.cpp forms_test.cpp gradient_test.cpp
  support/hard_matrices.cpp support/run.cpp support/samples.cpp)
set(logic test_support hard_families contract_judge family_support cholesky_logic)
if(TARGET pivlet_tmglib)
  pivlet_add_test_objects(cholesky_acceptance acceptance_test.cpp ../family/acceptance/ratios.cpp)
  target_link_libraries(cholesky_acceptance PUBLIC pivlet_tmglib pivlet_lapack)
  list(APPEND logic cholesky_acceptance)
else()
  pivlet_skip_test(cholesky_acceptance_tests "it needs libtmglib")
endif()

# Compiles the library for one element type, and appends the target to the list `group`. `variants`
# is a set of those in support/call.hpp, and each word of DEFINE gets the prefix PIVLET_TEST_.
function(pivlet_add_cholesky_backend group source type element variants)
  cmake_parse_arguments(PARSE_ARGV 5 arg "" "" "DEFINE;OPTIONS")
  set(name cholesky_${group}_${type})
  pivlet_add_backend(${name} SOURCES backends/${source}
    OPTIONS $<$<COMPILE_LANGUAGE:CXX>:-O1> ${arg_OPTIONS})
  if(arg_OPTIONS MATCHES "fast.math")
    list(APPEND arg_DEFINE FAST_MATH)
  endif()
  set(words TYPE=${type}_type ELEMENT=${element} VARIANTS=${variants} ${arg_DEFINE})
  list(TRANSFORM words PREPEND PIVLET_TEST_)
  target_compile_definitions(${name} PRIVATE ${words})
  if(NARROW IN_LIST arg_DEFINE)
    target_include_directories(${name} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  endif()
  set(${group} ${${group}} ${name} PARENT_SCOPE)
endfunction()

pivlet_add_cholesky_backend(cpu cpu.cpp float float every_variant DEFINE INSTANTIATE VALUE_ORDER=3)
pivlet_add_cholesky_backend(cpu cpu.cpp double double plain_variant)
pivlet_add_cholesky_backend(cpu cpu.cpp complex_float std::complex<float> plain_variant)
pivlet_add_cholesky_backend(cpu cpu.cpp complex_double std::complex<double> checked_variants)
if(PIVLET_HAS_CUDA)  # For the headers of the narrow types.
  pivlet_add_cholesky_backend(cpu cpu.cpp half __half plain_variant DEFINE NARROW)
endif()
pivlet_add_test_objects(cholesky_calls calls_test.cpp)
pivlet_add_test(cholesky_cpu_tests LIBRARIES ${logic} ${cpu} cholesky_calls)

set(compile ${CMAKE_CXX_COMPILER} -std=c++17 -I${PROJECT_SOURCE_DIR}/include -fsyntax-only)
add_test(NAME cholesky_compile_errors COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${compile}"
  -DCASES=${CMAKE_CURRENT_SOURCE_DIR}/misuse_cases.cpp
  -P ${PROJECT_SOURCE_DIR}/tests/compile_errors/check.cmake)

if(PIVLET_TEST_EVERYTHING)
  pivlet_add_cholesky_backend(cpu_fast_math cpu.cpp float float every_variant
    DEFINE STATIC_ORDER=8 VALUE_ORDER=9 OPTIONS -O2 -ffast-math)
  pivlet_add_cholesky_backend(cpu_fast_math cpu.cpp complex_double std::complex<double>
    every_variant DEFINE VALUE_ORDER=4 OPTIONS -O2 -ffast-math)
  pivlet_add_test(cholesky_fast_math_tests LIBRARIES ${logic} ${cpu_fast_math})
  target_link_options(cholesky_fast_math_tests PRIVATE -ffast-math)
endif()

if(NOT PIVLET_HAS_CUDA)
  pivlet_skip_test(cholesky_gpu_tests "there is no nvcc, or PIVLET_USE_CUDA is off")
  return()
endif()

# nvcc optimises device code anyway, and the host code here only checks arguments and launches.
string(REPLACE "-O3" "" CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

pivlet_add_cholesky_backend(gpu gpu.cu float float every_variant DEFINE VALUE_ORDER=3)
pivlet_add_cholesky_backend(gpu gpu.cu complex_double std::complex<double> plain_variant)
pivlet_add_test(cholesky_gpu_tests GPU LIBRARIES ${logic} ${gpu} device_memory)
# On a small card, matrices need a workspace at orders that are quick to simulate.
set_tests_properties(cholesky_gpu_tests PROPERTIES ENVIRONMENT PIVLET_SIMULATOR_SHARED_BYTES=49152)

if(PIVLET_SIMULATES_BLACKWELL)
  pivlet_add_cholesky_backend(blackwell gpu.cu float float plain_variant)
  pivlet_add_cholesky_backend(blackwell gpu.cu double double plain_variant)
  pivlet_compile_for_blackwell(${blackwell})
  pivlet_add_blackwell_test(cholesky_contract_blackwell_tests
    LIBRARIES ${logic} ${blackwell} device_memory ARGUMENTS --source-file=*contract_test.cpp)
endif()

if(PIVLET_TEST_EVERYTHING)
  pivlet_add_cholesky_backend(gpu_more gpu.cu double double every_variant DEFINE STATIC_ORDER=6)
  pivlet_add_cholesky_backend(gpu_more gpu.cu complex_float std::complex<float> every_variant
    OPTIONS --use_fast_math)
  pivlet_add_cholesky_backend(gpu_more gpu.cu float float plain_variant DEFINE STATIC_ORDER=8
    OPTIONS --use_fast_math)
  pivlet_add_cholesky_backend(gpu_more gpu.cu bfloat16 __nv_bfloat16 checked_variants DEFINE NARROW)
  pivlet_add_test(cholesky_gpu_more_tests GPU LIBRARIES ${logic} ${gpu_more} device_memory)
endif()
