cmake_minimum_required(VERSION 3.22)
include(cmake/version.cmake)
project(pivlet ${pivlet_version_arguments}
  DESCRIPTION "Batched small linear algebra for CUDA and the CPU"
  LANGUAGES CXX)

find_package(Threads REQUIRED)

add_library(pivlet INTERFACE)
add_library(pivlet::pivlet ALIAS pivlet)
target_include_directories(pivlet INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(pivlet INTERFACE cxx_std_17)
target_link_libraries(pivlet INTERFACE $<BUILD_INTERFACE:Threads::Threads>)

# A project that embeds pivlet gets the target above and nothing else.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# These are off so that installing needs nothing but a compiler. The scripts and presets turn them on.
option(PIVLET_BUILD_TESTS "Build the tests" OFF)
option(PIVLET_BUILD_EXAMPLES "Build the example programs" OFF)
option(PIVLET_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(PIVLET_USE_CUDA "Build the GPU side if there is a CUDA compiler" ON)
option(PIVLET_QUICK_EXAMPLES "Build the examples only to test them: little optimisation" OFF)
option(PIVLET_LINE_INFO "Let the simulator name the source line of a fault in a kernel" ON)
option(PIVLET_FORCE_SIMULATOR "Run the GPU tests on the simulator even if there is a GPU" OFF)
option(PIVLET_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
set(PIVLET_TESTS quick CACHE STRING "Which set of tests to build: quick, wide or everything")
set(PIVLET_TEST_DATA "" CACHE PATH "Folder of public test data; tests on it are skipped without it")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17 CACHE STRING "C++ standard of the tests, examples and benchmarks")
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/install.cmake)
include(cmake/cuda.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

if(PIVLET_BUILD_TESTS)
  enable_testing()
  add_library(pivlet_test_main STATIC tests/harness/main.cpp)
  target_link_libraries(pivlet_test_main PUBLIC doctest::doctest)
  target_compile_options(pivlet_test_main PRIVATE -O0)  # Four times quicker to build.
endif()

# The examples' GPU side runs on the simulator too, so it does not wait for PIVLET_BUILD_TESTS.
if(PIVLET_HAS_CUDA AND (PIVLET_BUILD_TESTS OR PIVLET_BUILD_EXAMPLES))
  add_subdirectory(tools/simulator)
endif()
if(PIVLET_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(PIVLET_BUILD_TESTS)
  add_subdirectory(tests)
  if(PIVLET_BUILD_EXAMPLES)
    add_subdirectory(tests/examples)
  else()
    pivlet_skip_test(examples "PIVLET_BUILD_EXAMPLES is off, as in the quick set")
  endif()
  if(NOT PIVLET_BUILD_BENCHMARKS)
    pivlet_skip_test(benchmarks "PIVLET_BUILD_BENCHMARKS is off, as in the quick set")
  endif()
endif()
if(PIVLET_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
