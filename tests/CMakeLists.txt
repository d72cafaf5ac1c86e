# The library's tests. docs/internals/testing.md describes the sets and the folders.

# Host code is not optimised unless its target asks: that halves the time to build it, and nvcc
# optimises device code anyway. The set `everything` inlines it, as a user's build does.
set(host_level "")
set(PIVLET_FOR_LONG_RUNS -Os)  # For a build that has much to do. It forces no inlining.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)  # These take a fifth of its time, and gain little.
  list(APPEND PIVLET_FOR_LONG_RUNS -fno-schedule-insns2 -fno-tree-vrp -fno-gcse -fno-ipa-icf
    -fno-expensive-optimizations -fno-crossjumping -fno-rerun-cse-after-loop)
endif()
if(everything IN_LIST PIVLET_TEST_SETS)
  set(host_level -O1)
  set(PIVLET_FOR_LONG_RUNS -O1)
  add_compile_definitions(PIVLET_TEST_EVERYTHING)
endif()
string(REPLACE "-O3" "${host_level}" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
string(REPLACE "-O3" "${host_level}" CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")
include_directories(.)
add_compile_definitions(DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# pivlet_add_objects(name sources... [OPTIONS ...] [LIBRARIES ...])
# They are compiled once, if a program of the chosen set links them.
function(pivlet_add_objects name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "OPTIONS;LIBRARIES")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC pivlet::pivlet doctest::doctest ${arg_LIBRARIES})
  target_compile_options(${name} PRIVATE ${arg_OPTIONS})
  pivlet_configure_target(${name})
  if(arg_UNPARSED_ARGUMENTS MATCHES "_test[.]cpp")
    pivlet_reuse_headers(${name} ${arg_OPTIONS})
  endif()
endfunction()

# The precompiled headers of pivlet_reuse_headers, for each level that many sources have.
file(CONFIGURE OUTPUT nothing.cpp CONTENT "")
foreach(level "" -O1)
  string(MAKE_C_IDENTIFIER "test_headers${level}" name)
  pivlet_add_objects(${name} ${CMAKE_CURRENT_BINARY_DIR}/nothing.cpp OPTIONS ${level})
  target_precompile_headers(${name} PRIVATE harness/common_headers.hpp)
endforeach()

# pivlet_add_misuse_test(name cases [SET set] [COMPILER command...] [OPTIONS ...])
# Each case in the file must give exactly one error; see compile_errors/check.cmake.
set(check_cxx ${CMAKE_CXX_COMPILER} -std=c++17 -I${PROJECT_SOURCE_DIR}/include -fsyntax-only)
function(pivlet_add_misuse_test name cases)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "SET" "COMPILER;OPTIONS")
  set(compile ${check_cxx} ${arg_OPTIONS})
  if(arg_COMPILER)
    set(compile ${arg_COMPILER})
  endif()
  pivlet_add_check(${name} SET ${arg_SET} COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${compile}"
    -DCASES=${CMAKE_CURRENT_SOURCE_DIR}/${cases}
    -P ${PROJECT_SOURCE_DIR}/tests/compile_errors/check.cmake)
endfunction()

find_program(PIVLET_CLANG clang++)
include(harness/backends.cmake)

foreach(folder harness contract lu variants cholesky gradients geometry summary search numerics
    core framework host contexts compile_errors portability tensors interop/libraries failures
    concurrency products algebra decompositions)
  add_subdirectory(${folder})
endforeach()
