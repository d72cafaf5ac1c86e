option(PIVLET_QUICK_BENCHMARKS
  "Build the benchmarks only to check them: few sizes, little optimisation, useless timings" OFF)
set(PIVLET_BENCHMARK_OPERATIONS "" CACHE STRING "Benchmark only these of pivlet's operations")
set(PIVLET_BENCHMARK_TYPES "" CACHE STRING "Benchmark only these of float, double, cfloat and cdouble")
set(PIVLET_FAVOURS_BUILD_TIME ${PIVLET_QUICK_BENCHMARKS})

# The lists `factorisations`, `gradients` and `decompositions`.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS common/operations.hpp)
file(READ common/operations.hpp table)
foreach(family factorisations gradients decompositions)
  string(REGEX MATCHALL "[a-z_]+\", family::${family}" ${family} "${table}")
  list(TRANSFORM ${family} REPLACE "\".*" "")
endforeach()

# Each type's element, and the operations that pivlet is compiled for.
set(every_type float double cfloat cdouble)
set(float_element float)
set(double_element double)
set(cfloat_element std::complex<float>)
set(cdouble_element std::complex<double>)
set(float_operations ${factorisations} ${gradients} ${decompositions})
set(double_operations ${factorisations} ${decompositions})
set(cfloat_operations ${factorisations})
set(cdouble_operations solve inverse)

# Sets `result` to those of the names in the cache variable, or if it is empty to all of `ARGN`.
function(pivlet_choose result variable)
  set(${result} ${ARGN} PARENT_SCOPE)
  foreach(name IN LISTS ${variable})
    if(NOT name IN_LIST ARGN)
      list(JOIN ARGN ", " known)
      message(FATAL_ERROR "${variable}: '${name}' is not one of ${known}")
    endif()
    set(${result} ${${variable}} PARENT_SCOPE)
  endforeach()
endfunction()

pivlet_choose(chosen_types PIVLET_BENCHMARK_TYPES ${every_type})
pivlet_choose(chosen_operations PIVLET_BENCHMARK_OPERATIONS ${float_operations})
if(lu_solve IN_LIST chosen_operations)
  list(APPEND chosen_operations lu_factor)
endif()
if(cholesky_solve IN_LIST chosen_operations)
  list(APPEND chosen_operations cholesky)
endif()

# Sets `result` to the chosen operations that the type has.
function(pivlet_operations_of result type)
  list(JOIN chosen_operations "|" pattern)
  set(found "")
  if(type IN_LIST chosen_types)
    set(found ${${type}_operations})
    list(FILTER found INCLUDE REGEX "^(${pattern})$")
  endif()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# Adds a source file to `target` that calls each of the functions before `main` starts.
function(pivlet_add_calls target name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "INCLUDE;CALL")
  list(TRANSFORM arg_INCLUDE REPLACE ".+" "#include \"\\0\"\n")
  list(JOIN arg_INCLUDE "" includes)
  list(JOIN arg_CALL " &&\n    " calls)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/instances/${name})
  file(CONFIGURE OUTPUT ${source} CONTENT "${includes}
namespace pivlet_benchmarks {
[[maybe_unused]] static const bool added =\n    ${calls};
}\n")
  target_sources(${target} PRIVATE ${source})
endfunction()

add_subdirectory(common)
add_subdirectory(cpu)
if(PIVLET_HAS_CUDA)
  add_subdirectory(gpu)
endif()
