# Two names, so that neither build overwrites the other or is taken for it.
if(PIVLET_QUICK_BENCHMARKS)
  set(program cpu_benchmarks_quick)
  set(timed_flags -O1)
else()
  set(program cpu_benchmarks)
  set(timed_flags -O3 -march=native)
endif()

set(contenders pivlet_contenders.cpp eigen_contenders.cpp lapack_contenders.cpp other_contenders.cpp)
set(harness main.cpp plan.cpp report.cpp runner.cpp)
add_executable(${program} ${contenders} ${harness})
target_link_libraries(${program} PRIVATE pivlet_benchmark_common Eigen3::Eigen glm::glm)
if(TARGET pivlet_openblas_peer)
  target_link_libraries(${program} PRIVATE pivlet_openblas_peer)
endif()
pivlet_configure_target(${program})
list(JOIN timed_flags " " timed_flags_text)
target_compile_definitions(${program} PRIVATE NDEBUG
  PIVLET_QUICK_BENCHMARKS=$<BOOL:${PIVLET_QUICK_BENCHMARKS}>
  PIVLET_HAS_OPENBLAS=$<TARGET_EXISTS:pivlet_openblas_peer>
  PIVLET_BUILT_WITH="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${timed_flags_text}")

# The same flags for every contender, whatever the build type.
set_source_files_properties(${contenders} PROPERTIES COMPILE_OPTIONS "${timed_flags}")
set_source_files_properties(${harness} PROPERTIES COMPILE_OPTIONS -O1)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 12 warns about its own AVX-512 intrinsics, which Eigen uses.
  set_property(SOURCE eigen_contenders.cpp APPEND PROPERTY
    COMPILE_OPTIONS -Wno-uninitialized -Wno-maybe-uninitialized)
endif()

if(PIVLET_BUILD_TESTS AND PIVLET_QUICK_BENCHMARKS)
  add_test(NAME cpu_benchmarks_run COMMAND ${program} --data=${PIVLET_TEST_DATA})
endif()
