# How the project's own programs are compiled, and how a test is registered.

set(PIVLET_WARNINGS -Wall -Wextra -Wshadow -Wconversion)
if(PIVLET_WARNINGS_AS_ERRORS)
  list(APPEND PIVLET_WARNINGS -Werror)
endif()

# Turns on the warnings, and builds CUDA sources so that the simulator can run them: it replaces
# the shared runtime, and reads uncompressed PTX.
# Where the variable PIVLET_FAVOURS_BUILD_TIME is set, host code is not inlined.
function(pivlet_configure_target target)
  # nvcc's generated code has line directives that -Wpedantic rejects.
  list(JOIN PIVLET_WARNINGS "," host_warnings)
  set(cuda_options -Xcompiler=${host_warnings} --no-compress)
  if(PIVLET_LINE_INFO)
    list(APPEND cuda_options -lineinfo)
  endif()
  if(PIVLET_WARNINGS_AS_ERRORS)
    list(APPEND cuda_options --Werror=all-warnings)
  endif()
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:${PIVLET_WARNINGS};-Wpedantic>"
    # Collecting garbage under a gigabyte costs GCC a tenth of its time.
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=1000000>"
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:${cuda_options}>")
  set_target_properties(${target} PROPERTIES CUDA_RUNTIME_LIBRARY Shared)

  if(PIVLET_FAVOURS_BUILD_TIME AND NOT MSVC)
    set(options -fno-inline)
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
      # GCC then takes every array that is passed by const reference for one that is read.
      list(APPEND options -Wno-maybe-uninitialized)
    endif()
    list(TRANSFORM options PREPEND $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>)
    target_compile_options(${target} PRIVATE ${options})
  endif()
endfunction()

# pivlet_reuse_headers(target [options...])
# Gives a target of test logic the standard headers and doctest's ready compiled, which halves the
# time of a small source. The options are the target's own. GCC reads the headers as text if the
# flags turn out to differ, where Clang would stop.
function(pivlet_reuse_headers target)
  string(MAKE_C_IDENTIFIER "test_headers${ARGN}" headers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND TARGET ${headers})
    target_precompile_headers(${target} REUSE_FROM ${headers})
    set_target_properties(${target} PROPERTIES PCH_WARN_INVALID OFF)
  endif()
endfunction()

# Each set of tests includes those before it. See docs/internals/testing.md.
set(PIVLET_TEST_SETS quick wide everything)
set_property(CACHE PIVLET_TESTS PROPERTY STRINGS ${PIVLET_TEST_SETS})
list(FIND PIVLET_TEST_SETS "${PIVLET_TESTS}" chosen)
if(chosen EQUAL -1)
  message(FATAL_ERROR "PIVLET_TESTS must be quick, wide or everything, not '${PIVLET_TESTS}'")
endif()
math(EXPR chosen "${chosen} + 1")
list(SUBLIST PIVLET_TEST_SETS 0 ${chosen} PIVLET_TEST_SETS)

set(PIVLET_TESTS_LEFT_OUT "" CACHE STRING "Test programs that only the set `everything` is to have")

# A test that this build cannot run stays in the list, as skipped.
function(pivlet_skip_test name reason)
  if(NOT ARGN STREQUAL QUIETLY)
    message(STATUS "pivlet: skipping ${name}: ${reason}")
  endif()
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endfunction()

# pivlet_add_check(name [SET set] COMMAND ... [ENVIRONMENT ...])
# Sets `result` to the set that the test belongs to if that was not chosen, and otherwise to nothing.
function(pivlet_missing_set result name wanted)
  if(name IN_LIST PIVLET_TESTS_LEFT_OUT)
    set(wanted everything)
  endif()
  if(wanted IN_LIST PIVLET_TEST_SETS)
    set(wanted "")
  endif()
  set(${result} "${wanted}" PARENT_SCOPE)
endfunction()

# A CTest test of the given set, by default the quick one. One that exits with 77 is skipped.
function(pivlet_add_check name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SET" "COMMAND;ENVIRONMENT")
  pivlet_missing_set(missing ${name} "${arg_SET}")
  if(missing)
    pivlet_skip_test(${name} "it needs scripts/test --${missing}" QUIETLY)
    return()
  endif()
  add_test(NAME ${name} COMMAND ${arg_COMMAND})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "PIVLET_TESTS=${PIVLET_TESTS};${arg_ENVIRONMENT}")
endfunction()

# pivlet_add_test(name [SET set] [GPU] SOURCES ... LIBRARIES ... ARGUMENTS ... ENVIRONMENT ...)
# A doctest program, and a check of the same name. With GPU it runs on the GPU if there is one, and
# on the simulator otherwise. A program outside the chosen set is built only when it is named.
function(pivlet_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "GPU" "SET" "SOURCES;LIBRARIES;ARGUMENTS;ENVIRONMENT")
  if(arg_GPU AND NOT PIVLET_HAS_CUDA)
    pivlet_skip_test(${name} "there is no nvcc, or PIVLET_USE_CUDA is off" QUIETLY)
    return()
  endif()
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE pivlet::pivlet pivlet_test_main ${arg_LIBRARIES})
  pivlet_configure_target(${name})
  if(arg_SOURCES MATCHES "_test[.]cpp" AND NOT arg_SOURCES MATCHES "[.]cu")
    pivlet_reuse_headers(${name})
  endif()
  set(launcher "")
  if(arg_GPU AND PIVLET_GPU_LAUNCHER)
    set(launcher ${PIVLET_GPU_LAUNCHER})
    add_dependencies(${name} pivlet_simulator)
  endif()
  pivlet_add_check(${name} SET ${arg_SET} ENVIRONMENT ${arg_ENVIRONMENT}
    COMMAND ${launcher} $<TARGET_FILE:${name}> ${arg_ARGUMENTS})
  pivlet_missing_set(missing ${name} "${arg_SET}")
  if(missing)
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  elseif(arg_GPU)
    set_tests_properties(${name} PROPERTIES LABELS gpu)
  endif()
endfunction()
