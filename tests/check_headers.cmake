# Compiles each header under ROOT/include alone with COMPILE_CPP, and those that match CUDA_HEADERS
# with COMPILE_CUDA too, if there is one.
cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/compile_text.cmake)

file(GLOB_RECURSE headers RELATIVE ${ROOT}/include ${ROOT}/include/*)
if(NOT headers)
  message(FATAL_ERROR "no headers in ${ROOT}/include")
endif()

function(check header)
  if(NOT header MATCHES "^pivlet/interop/")  # The rest must need no other library.
    set(LIBRARIES "")
    set(ABSENT "")
  endif()
  compile_text("${header}, alone," "#include <${header}>\n#include <${header}>\n"
    header_alone.cpp ${ARGN})
endfunction()

foreach(header ${headers})
  check(${header} ${COMPILE_CPP})
  if(COMPILE_CUDA AND header MATCHES "^pivlet/(${CUDA_HEADERS})")
    check(${header} ${COMPILE_CUDA})
  endif()
endforeach()
