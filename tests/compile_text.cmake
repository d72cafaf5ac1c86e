# For the scripts that compile headers and snippets. LIBRARIES has the flags that find optional
# libraries. ABSENT is a regular expression for the headers of those that this build lacks; code
# that needs one of them is skipped.

# compile_text(NAME TEXT FILE COMMAND...): writes TEXT to FILE, and compiles it.
function(compile_text name text file)
  file(WRITE ${file} "${text}")
  set(ENV{LC_ALL} C)
  execute_process(COMMAND ${ARGN} ${LIBRARIES} ${file}
    RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(failed AND ABSENT AND output MATCHES "fatal error: '?((${ABSENT})[^:' ]*)")
    message(STATUS "${name}: skipped, since there is no ${CMAKE_MATCH_1}")
    return()
  endif()
  if(output)
    message("${output}")
  endif()
  if(failed)
    message(SEND_ERROR "${name} does not compile")
  endif()
endfunction()
