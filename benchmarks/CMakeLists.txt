option(PIVLET_QUICK_BENCHMARKS
  "Build the benchmarks only to check them: few sizes, little optimisation, useless timings" OFF)

add_subdirectory(common)
if(PIVLET_HAS_CUDA AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/gpu/CMakeLists.txt)
  add_subdirectory(gpu)
endif()

add_executable(cpu_benchmarks
  main.cpp ratio_reporter.cpp pivlet_contenders.cpp eigen_contenders.cpp)
target_link_libraries(cpu_benchmarks PRIVATE pivlet::pivlet Eigen3::Eigen benchmark::benchmark)
pivlet_configure_target(cpu_benchmarks)
# The same flags for every contender, whatever the build type.
target_compile_options(cpu_benchmarks PRIVATE -O3 -march=native)
target_compile_definitions(cpu_benchmarks PRIVATE NDEBUG)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 12 warns about its own AVX-512 intrinsics, which Eigen uses.
  set_source_files_properties(eigen_contenders.cpp PROPERTIES
    COMPILE_OPTIONS "-Wno-uninitialized;-Wno-maybe-uninitialized")
endif()

if(PIVLET_BUILD_TESTS)
  # One pass of each: it checks the results, and times nothing worth reading.
  add_test(NAME benchmarks_run COMMAND cpu_benchmarks --benchmark_min_time=0.000001)
endif()
