# Two names, so that neither build overwrites the other or is taken for it.
if(PIVLET_QUICK_BENCHMARKS)
  set(program cpu_benchmarks_quick)
  set(timed_flags -O0)
else()
  set(program cpu_benchmarks)
  set(timed_flags -O3 -march=native)
endif()

add_executable(${program} contender.cpp main.cpp plan.cpp report.cpp runner.cpp)
target_compile_options(${program} PRIVATE $<IF:$<BOOL:${PIVLET_QUICK_BENCHMARKS}>,-O0,-O1>)
target_compile_definitions(${program} PRIVATE
  PIVLET_QUICK_BENCHMARKS=$<BOOL:${PIVLET_QUICK_BENCHMARKS}>)
target_link_libraries(${program} PRIVATE pivlet_benchmark_common)
pivlet_configure_target(${program})

# Adds one library's contenders as the target <program>_<name>. All have the same flags, whatever
# the build type.
function(pivlet_add_contenders name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_library(${program}_${name} OBJECT ${arg_SOURCES})
  target_include_directories(${program}_${name} PRIVATE ${PROJECT_SOURCE_DIR}/benchmarks)
  target_compile_features(${program}_${name} PRIVATE cxx_std_17)
  target_compile_options(${program}_${name} PRIVATE ${timed_flags})
  target_compile_definitions(${program}_${name} PRIVATE
    NDEBUG PIVLET_QUICK_BENCHMARKS=$<BOOL:${PIVLET_QUICK_BENCHMARKS}>)
  # Eigen is for all, since clang-tidy gives contenders/eigen.hpp the flags of any source beside it.
  target_link_libraries(${program}_${name} PRIVATE Eigen3::Eigen ${arg_LIBRARIES})
  pivlet_configure_target(${program}_${name})
  target_link_libraries(${program} PRIVATE ${program}_${name})
endfunction()

pivlet_add_contenders(others SOURCES contenders/others.cpp LIBRARIES glm::glm)
list(JOIN timed_flags " " timed_flags_text)
target_compile_definitions(${program}_others PRIVATE
  PIVLET_BUILT_WITH="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${timed_flags_text}")

# Before MKL, which has routines of the same names.
if(TARGET pivlet_openblas_peer)
  pivlet_add_contenders(lapack SOURCES contenders/lapack.cpp LIBRARIES pivlet_openblas_peer)
endif()

set(PIVLET_MKL "" CACHE PATH "A folder with MKL's include/ and lib/, to add it to the benchmarks")
if(PIVLET_MKL)
  file(GLOB mkl_runtime ${PIVLET_MKL}/lib/libmkl_rt.so*)
  if(NOT mkl_runtime OR NOT EXISTS ${PIVLET_MKL}/include/mkl.h)
    message(FATAL_ERROR "PIVLET_MKL: ${PIVLET_MKL} lacks include/mkl.h or lib/libmkl_rt.so")
  endif()
  list(GET mkl_runtime 0 mkl_runtime)
  pivlet_add_contenders(mkl SOURCES contenders/mkl.cpp LIBRARIES ${mkl_runtime})
  target_include_directories(${program}_mkl SYSTEM PRIVATE ${PIVLET_MKL}/include)
endif()

pivlet_add_contenders(pivlet LIBRARIES pivlet::pivlet)
pivlet_add_contenders(eigen)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 12 warns about its own AVX-512 intrinsics, which Eigen uses.
  target_compile_options(${program}_eigen PRIVATE -Wno-uninitialized -Wno-maybe-uninitialized)
endif()

# Adds a source file with that library's contenders for the type and the operations `ARGN`.
function(pivlet_add_operations library name type)
  list(TRANSFORM ARGN REPLACE ".+" "add_${library}<operation::\\0, ${${type}_element}>()"
    OUTPUT_VARIABLE calls)
  pivlet_add_calls(${program}_${library} ${library}_${name}.cpp
    INCLUDE ${${library}_first_headers} cpu/contenders/${library}.hpp CALL ${calls})
endfunction()

if(PIVLET_QUICK_BENCHMARKS)
  if(TARGET cpu_solves)  # The tests have compiled the real solves.
    set(pivlet_first_headers ${PROJECT_SOURCE_DIR}/tests/harness/backends/compiled_solves.hpp)
    target_link_libraries(${program} PRIVATE $<TARGET_OBJECTS:cpu_solves>)
  endif()
  pivlet_add_operations(pivlet quick float ${float_operations})
  pivlet_add_operations(pivlet quick_complex cdouble solve)
  pivlet_add_operations(eigen quick float ${factorisations} symmetric_eigen svd polar)
  if(PIVLET_BUILD_TESTS)
    add_test(NAME cpu_benchmarks_run COMMAND ${program} --data=${PIVLET_TEST_DATA})
  endif()
  return()
endif()

foreach(type IN LISTS chosen_types)
  pivlet_operations_of(operations ${type})
  foreach(op IN LISTS operations)
    pivlet_add_operations(pivlet ${op}_${type} ${type} ${op})
  endforeach()
  # Whichever operations are chosen, so that it is compiled only once.
  set(operations ${${type}_operations})
  list(REMOVE_ITEM operations ${gradients} ${decompositions})
  pivlet_add_operations(eigen ${type} ${type} ${operations})
  if(type MATCHES "^(float|double)")
    pivlet_add_operations(eigen decompositions_${type} ${type} ${decompositions})
  endif()
endforeach()
