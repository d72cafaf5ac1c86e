# CASES is a source file that compiles with CONTROL defined, and has blocks of this form:
#
#   #ifdef NAME
#     // error: words of the message
#
# With each NAME defined, the command COMPILE must report exactly one error, and with those words.
# A compiler reports each message once, so cases with different words are tried together.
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

# Sets `passed`, and `output` to what the compiler said.
function(try_together cases)
  list(TRANSFORM cases REPLACE "#ifdef ([A-Z_0-9]+).*" "-D\\1" OUTPUT_VARIABLE definitions)
  execute_process(COMMAND ${COMPILE} ${definitions} ${CASES}
    OUTPUT_VARIABLE output ERROR_VARIABLE output)
  string(REGEX REPLACE "[];[]" "," plain_output "${output}")
  string(REGEX MATCHALL "(\\)|[0-9]): (fatal )?error[^\n]*" errors "${plain_output}")

  list(LENGTH errors error_count)
  list(LENGTH cases case_count)
  set(passed OFF)
  if(error_count EQUAL case_count)
    set(passed ON)
  endif()
  foreach(case ${cases})
    string(REGEX REPLACE ".*// error: " "" expected "${case}")
    string(FIND "${errors}" "${expected}" position)
    if(position EQUAL -1)
      set(passed OFF)
    endif()
  endforeach()
  set(passed ${passed} PARENT_SCOPE)
  set(output "${output}" PARENT_SCOPE)
endfunction()

set(most_together 15)  # Clang gives up after 20 errors.
while(cases)
  set(round "")
  set(messages "")
  foreach(case ${cases})
    if(NOT case MATCHES "// error: (.+)")
      message(FATAL_ERROR "no expected message after ${case}")
    endif()
    list(LENGTH round size)
    if(NOT CMAKE_MATCH_1 IN_LIST messages AND size LESS most_together)
      list(APPEND messages "${CMAKE_MATCH_1}")
      list(APPEND round "${case}")
    endif()
  endforeach()
  list(REMOVE_ITEM cases ${round})

  try_together("${round}")
  if(NOT passed)
    foreach(case ${round})
      try_together("${case}")
      if(NOT passed)
        message("${output}")
        message(SEND_ERROR "expected exactly one error from ${case}")
      endif()
    endforeach()
  endif()
endwhile()
