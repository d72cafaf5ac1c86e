# Cases, workloads, the result check and the tables, for any backend.
add_library(pivlet_benchmark_common STATIC
  case.cpp check.cpp data_files.cpp table.cpp timings.cpp workload.cpp)
target_include_directories(pivlet_benchmark_common PUBLIC ${PROJECT_SOURCE_DIR}/benchmarks)
target_link_libraries(pivlet_benchmark_common PUBLIC pivlet::pivlet benchmark::benchmark)
pivlet_configure_target(pivlet_benchmark_common)
# None of it is timed.
target_compile_options(pivlet_benchmark_common PRIVATE -O1)
if(NOT PIVLET_QUICK_BENCHMARKS)
  # These multiply and invert large matrices.
  set_source_files_properties(check.cpp workload.cpp PROPERTIES COMPILE_OPTIONS -O3)
endif()

if(NOT TARGET pivlet_example_io)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/io io)
endif()
target_link_libraries(pivlet_benchmark_common PRIVATE pivlet_example_io)

if(PIVLET_BUILD_TESTS)
  pivlet_add_test(benchmark_check_tests SOURCES check_test.cpp LIBRARIES pivlet_benchmark_common)
  target_compile_options(benchmark_check_tests PRIVATE -O0)
endif()
