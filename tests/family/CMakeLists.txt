# Every operation in every element type. The tests' logic is compiled once, and the library once
# for each element type and backend.

pivlet_add_test_objects(family_support
  support/backend.cpp support/checks.cpp support/element_type.cpp support/faults.cpp
  support/hard_systems.cpp support/lapack.cpp support/samples.cpp support/staged_call.cpp
  support/staged_operand.cpp)
target_link_libraries(family_support PUBLIC pivlet_lapack)
set(support test_support hard_families contract_judge family_support)

pivlet_add_test_objects(family_contract contract_test.cpp)
pivlet_add_test_objects(family_results determinant_test.cpp results_test.cpp)
pivlet_add_test_objects(family_rest
  arguments_test.cpp batches_test.cpp exchange_test.cpp layouts_test.cpp mixed_sizes_test.cpp
  factored_solve_test.cpp pivots_test.cpp range_test.cpp refinement_test.cpp reports_test.cpp
  statuses_test.cpp workspace_test.cpp)
if(TARGET pivlet_tmglib)
  pivlet_add_test_objects(family_acceptance
    acceptance/acceptance_test.cpp acceptance/matrix_types.cpp acceptance/ratios.cpp)
  target_link_libraries(family_acceptance PUBLIC pivlet_tmglib pivlet_lapack)
endif()

# Compiles the library for one element type, and appends the target to the list `group`. `type`
# is a name from support/element_type.hpp, and `coverage` one from backends/forms.hpp.
function(pivlet_add_family_backend group source type element coverage)
  cmake_parse_arguments(PARSE_ARGV 5 arg "" "STATIC_ORDER" "OPTIONS")
  set(name family_${group}_${type})
  pivlet_add_backend(${name} SOURCES backends/${source} OPTIONS $<$<COMPILE_LANGUAGE:CXX>:-O1> ${arg_OPTIONS})
  target_compile_definitions(${name} PRIVATE
    PIVLET_TEST_TYPE=${type}_type PIVLET_TEST_ELEMENT=${element} PIVLET_TEST_COVERAGE=${coverage})
  if(type MATCHES complex)
    target_compile_definitions(${name} PRIVATE PIVLET_TEST_COMPLEX)
  endif()
  if(arg_STATIC_ORDER)
    target_compile_definitions(${name} PRIVATE PIVLET_TEST_STATIC_ORDER=${arg_STATIC_ORDER})
  endif()
  set(${group} ${${group}} ${name} PARENT_SCOPE)
endfunction()

# Separate programs, so that they can run side by side. The rest goes to pivlet_add_test.
function(pivlet_add_family_tests side)
  pivlet_add_test(family_contract_${side}_tests ${ARGN} ${support} ${${side}} family_contract)
  if(TARGET family_acceptance)
    pivlet_add_test(acceptance_${side}_tests ${ARGN} ${support} ${${side}} family_acceptance)
  else()
    pivlet_skip_test(acceptance_${side}_tests "it needs libtmglib")
  endif()
endfunction()

pivlet_add_family_backend(cpu cpu.cpp float float views)
pivlet_add_family_backend(cpu cpu.cpp double double options STATIC_ORDER 5)
pivlet_add_family_backend(cpu cpu.cpp complex_float std::complex<float> options)
pivlet_add_family_backend(cpu cpu.cpp complex_double std::complex<double> pointers)
pivlet_add_backend(family_by_value SOURCES backends/by_value.cpp OPTIONS -O1)
if(PIVLET_HAS_CUDA)  # For the headers of the narrow types.
  pivlet_add_backend(family_cpu_narrow SOURCES backends/cpu.cpp OPTIONS -O1 -DPIVLET_TEST_NARROW)
  target_include_directories(family_cpu_narrow SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  list(APPEND cpu family_cpu_narrow)
  pivlet_add_test_objects(family_narrow narrow_test.cpp)
  set(cpu_narrow_tests family_narrow)
endif()
list(APPEND cpu family_by_value cpu_solves)
pivlet_add_family_tests(cpu LIBRARIES)
pivlet_add_test(family_cpu_tests
  LIBRARIES ${support} ${cpu} family_results family_rest ${cpu_narrow_tests})

if(PIVLET_TEST_EVERYTHING)
  pivlet_add_family_backend(cpu_fast_math cpu.cpp complex_float std::complex<float> checked
    OPTIONS -ffast-math)
  pivlet_add_test(family_fast_math_tests
    LIBRARIES ${support} ${cpu_fast_math} family_results family_contract)
  target_link_options(family_fast_math_tests PRIVATE -ffast-math)
endif()

if(NOT PIVLET_HAS_CUDA)
  pivlet_skip_test(family_gpu_tests "there is no nvcc, or PIVLET_USE_CUDA is off")
  return()
endif()

# nvcc optimises device code anyway, and the host code here only checks arguments and launches.
string(REPLACE "-O3" "" CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")
set(pytorch_flags --expt-relaxed-constexpr -D__CUDA_NO_HALF_OPERATORS__
  -D__CUDA_NO_HALF_CONVERSIONS__ -D__CUDA_NO_HALF2_OPERATORS__ -D__CUDA_NO_BFLOAT16_CONVERSIONS__)

# Each static order is the last that stays in one thread's registers. The next is compiled too.
pivlet_add_family_backend(gpu gpu.cu float float views STATIC_ORDER 8)
pivlet_add_family_backend(gpu gpu.cu complex_double thrust::complex<double> pointers STATIC_ORDER 4)
if(PIVLET_TEST_EVERYTHING)
  pivlet_add_family_backend(gpu gpu.cu double double options STATIC_ORDER 6)
  pivlet_add_family_backend(gpu gpu.cu complex_float cuda::std::complex<float> options
    STATIC_ORDER 6)
  pivlet_add_backend(family_gpu_narrow SOURCES backends/gpu.cu
    OPTIONS -DPIVLET_TEST_NARROW ${pytorch_flags})
  list(APPEND gpu family_gpu_narrow)
  set(gpu_narrow_tests family_narrow)
endif()
list(APPEND gpu gpu_solves device_memory)
pivlet_add_test_objects(family_device device_test.cpp)
target_link_libraries(family_device PUBLIC CUDA::cudart pivlet_simulator_probe)
pivlet_add_family_tests(gpu GPU LIBRARIES)
pivlet_add_test(family_gpu_tests GPU
  LIBRARIES ${support} ${gpu} family_results family_rest family_device ${gpu_narrow_tests})

if(PIVLET_SIMULATES_BLACKWELL)
  pivlet_add_family_backend(blackwell gpu.cu float float checked STATIC_ORDER 8)
  pivlet_add_family_backend(blackwell gpu.cu double double checked)
  pivlet_compile_for_blackwell(${blackwell})
  pivlet_add_blackwell_test(family_contract_blackwell_tests
    LIBRARIES ${support} ${blackwell} blackwell_solves device_memory family_contract family_results)
endif()

if(PIVLET_TEST_EVERYTHING)
  pivlet_add_family_backend(gpu_fast_math gpu.cu complex_float cuda::std::complex<float> checked
    OPTIONS --use_fast_math ${pytorch_flags})
  pivlet_add_test(family_gpu_fast_math_tests GPU
    LIBRARIES ${support} ${gpu_fast_math} device_memory family_results family_contract)
endif()

# On a small card, matrices need a workspace at orders that are quick to simulate.
set_tests_properties(family_gpu_tests acceptance_gpu_tests PROPERTIES ENVIRONMENT
  "PIVLET_SIMULATOR_SHARED_BYTES=49152;PIVLET_SIMULATOR_MULTIPROCESSORS=2")
