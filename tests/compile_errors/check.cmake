# CASES is a source file that compiles with CONTROL defined, and has blocks of this form:
#
#   #ifdef NAME
#     // error: words of the message
#
# With each NAME defined, the command COMPILE must report exactly one error, and with those words.
cmake_minimum_required(VERSION 3.22)

set(ENV{LC_ALL} C)
execute_process(COMMAND ${COMPILE} -DCONTROL ${CASES} RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "${CASES} does not compile even without a fault")
endif()

file(READ ${CASES} source)
string(REPLACE ";" "," source "${source}")  # CMake would split a list there.
string(REGEX MATCHALL "#ifdef [A-Z_0-9]+\n[^\n]*" cases "${source}")
if(NOT cases)
  message(FATAL_ERROR "no cases in ${CASES}")
endif()

foreach(case ${cases})
  if(NOT case MATCHES "#ifdef ([A-Z_0-9]+)\n *// error: (.+)")
    message(FATAL_ERROR "no expected message after ${case}")
  endif()
  set(name ${CMAKE_MATCH_1})
  set(expected "${CMAKE_MATCH_2}")
  execute_process(COMMAND ${COMPILE} -D${name} ${CASES}
    RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)

  string(REGEX REPLACE "[];[]" "," plain_output "${output}")
  string(REGEX MATCHALL "(\\)|[0-9]): (fatal )?error[^\n]*" errors "${plain_output}")
  list(LENGTH errors error_count)
  string(FIND "${errors}" "${expected}" position)
  if(NOT failed OR NOT error_count EQUAL 1 OR position EQUAL -1)
    message("${output}")
    message(SEND_ERROR "${name}: expected one error with \"${expected}\", got ${error_count}")
  else()
    message(STATUS "${name}: ${expected}")
  endif()
endforeach()
