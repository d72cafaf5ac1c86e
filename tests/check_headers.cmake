# Compiles each header under ROOT/include alone with COMPILE_CPP, and those that match CUDA_HEADERS
# with COMPILE_CUDA too, if there is one.
cmake_minimum_required(VERSION 3.22)

file(GLOB_RECURSE headers RELATIVE ${ROOT}/include ${ROOT}/include/*)
if(NOT headers)
  message(FATAL_ERROR "no headers in ${ROOT}/include")
endif()

function(check header)
  file(WRITE header_alone.cpp "#include <${header}>\n#include <${header}>\n")
  execute_process(COMMAND ${ARGN} header_alone.cpp RESULT_VARIABLE failed)
  if(failed)
    message(SEND_ERROR "${header} does not compile alone")
  endif()
endfunction()

foreach(header ${headers})
  check(${header} ${COMPILE_CPP})
  if(COMPILE_CUDA AND header MATCHES "^pivlet/(${CUDA_HEADERS})")
    check(${header} ${COMPILE_CUDA})
  endif()
endforeach()
