# The library's tests. Their logic is compiled once, and linked with each build of the library.

# nvcc optimises device code anyway, and its host code here mostly checks arguments and launches.
string(REPLACE "-O3" "-O1" CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

# Test logic gains nothing from -O3, and takes twice as long to compile with it.
function(pivlet_add_test_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PUBLIC pivlet::pivlet doctest::doctest)
  target_compile_definitions(${name} PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
  target_compile_options(${name} PRIVATE -O1)
  pivlet_configure_target(${name})
endfunction()

# An instance of the library behind the plain functions of support/backend.hpp.
function(pivlet_add_backend name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;OPTIONS")
  add_library(${name} OBJECT ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE pivlet::pivlet)
  target_compile_options(${name} PRIVATE ${arg_OPTIONS})
  pivlet_configure_target(${name})
endfunction()

# For Blackwell, nvcc has another optimiser, with faults of its own, so the contract tests also run
# on compute_120 PTX. This compiles the backends `ARGN` so.
function(pivlet_compile_for_blackwell)
  set_target_properties(${ARGN} PROPERTIES CUDA_ARCHITECTURES 120-virtual)
endfunction()

# A test on those backends, with the shared memory of an RTX 50. The rest goes to pivlet_add_test.
function(pivlet_add_blackwell_test name)
  pivlet_add_test(${name} GPU ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT PIVLET_SIMULATOR_SHARED_BYTES=101376)
endfunction()

# A test whose tool is missing stays in the list, as skipped.
function(pivlet_skip_test name reason)
  message(STATUS "pivlet: skipping ${name}: ${reason}")
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endfunction()

set(support_sources support/checks.cpp support/host_memory.cpp support/problem.cpp
  support/reference.cpp support/staged_call.cpp)
pivlet_add_test_objects(test_support ${support_sources})
pivlet_add_test_objects(result_tests
  batches_test.cpp inverse_test.cpp layouts_test.cpp solve_test.cpp statuses_test.cpp)
pivlet_add_test_objects(lapack_tests lapack_test.cpp)
target_link_libraries(lapack_tests PUBLIC pivlet_lapack)
pivlet_add_test_objects(argument_tests arguments_test.cpp overlap_test.cpp)
pivlet_add_test_objects(static_extent_tests static_extents_test.cpp)
set(shared_tests test_support result_tests lapack_tests argument_tests)

pivlet_add_test_objects(core_objects core/error_test.cpp core/own_strides_test.cpp
  core/values_test.cpp core/views_test.cpp host/kernels_test.cpp)
pivlet_add_test(core_tests LIBRARIES core_objects)

pivlet_add_backend(cpu_backend SOURCES backends/cpu.cpp backends/host_by_value.cpp OPTIONS -O1)
pivlet_add_backend(cpu_solves SOURCES backends/cpu_solves.cpp OPTIONS -O2)
target_link_libraries(cpu_backend INTERFACE $<TARGET_OBJECTS:cpu_solves>)
pivlet_add_test_objects(host_tests host/eliminations_test.cpp host/threads_test.cpp)
pivlet_add_test(cpu_tests LIBRARIES ${shared_tests} static_extent_tests host_tests cpu_backend
  ${CMAKE_DL_LIBS})

find_program(PIVLET_CLANG clang++)
include(host/variants.cmake)
if(PIVLET_HAS_CUDA)
  include(device/gpu_tests.cmake)
else()
  pivlet_skip_test(gpu_tests "there is no nvcc, or PIVLET_USE_CUDA is off")
endif()
include(compile_checks.cmake)
