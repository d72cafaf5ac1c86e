# Shows that pivlet runs nothing before main, from what READELF says of these objects:
#   EMPTY      an empty file's. nvcc gives even that a constructor, to register its kernels
#   INCLUDING  a file's that only includes pivlet. It may need nothing that EMPTY does not
#   USING      files' that make calls
#   CONTROL    a file's with an initialiser, which must be noticed
# PROGRAM, if given, may load no library but the CUDA runtime and the compiler's own.
cmake_minimum_required(VERSION 3.22)

function(read_elf result)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ${READELF} --wide ${ARGN}
    OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "[];[]" " " output "${output}")
  set(${result} "${output}" PARENT_SCOPE)
endfunction()

# The sizes of the sections that the loader runs or copies, and the compilers' initialisers.
function(read_start_up result object)
  read_elf(elf --sections --symbols ${object})
  set(section "\\.(preinit_array|init_array|fini_array|ctors|dtors|tdata|tbss)[^ ]*")
  string(REGEX MATCHALL " ${section} +[A-Z_]+ +[0-9a-f]+ [0-9a-f]+ [0-9a-f]+" sections "${elf}")
  list(TRANSFORM sections REPLACE "^ ([^ ]+) .* ([0-9a-f]+)$" "\\1 of 0x\\2 bytes")
  string(REGEX MATCHALL "_GLOBAL__sub_I|__cxx_global_var_init|__cxa_atexit| IFUNC " symbols "${elf}")
  set(${result} "${sections};${symbols}" PARENT_SCOPE)
endfunction()

function(read_needed_symbols result object)
  read_elf(elf --symbols ${object})
  string(REGEX MATCHALL " UND [^\n]+" symbols "${elf}")
  set(${result} "${symbols}" PARENT_SCOPE)
endfunction()

read_start_up(expected ${EMPTY})
foreach(object ${INCLUDING} ${USING})
  read_start_up(found ${object})
  if(NOT found STREQUAL expected)
    message(SEND_ERROR "${object} starts up with '${found}', and an empty file with '${expected}'")
  endif()
endforeach()
if(CONTROL)
  read_start_up(found ${CONTROL})
  if(found STREQUAL expected)
    message(SEND_ERROR "the initialiser of ${CONTROL} went unnoticed")
  endif()
endif()

read_needed_symbols(usual ${EMPTY})
read_needed_symbols(extra ${INCLUDING})
list(REMOVE_ITEM extra "" ${usual})
if(extra)
  message(SEND_ERROR "${INCLUDING} needs more than an empty file does: ${extra}")
endif()

if(PROGRAM)
  read_elf(elf --dynamic ${PROGRAM})
  string(REGEX MATCHALL "Shared library: +[^ ]+" libraries "${elf}")
  if(NOT libraries MATCHES libcudart)
    message(SEND_ERROR "the CUDA runtime is not among the libraries of ${PROGRAM}: ${libraries}")
  endif()
  list(FILTER libraries EXCLUDE REGEX
    " (ld-[^.]+|lib(cudart|stdc[+][+]|c[+][+](abi)?|unwind|gcc_s|m|c|pthread|dl|rt))[.]so")
  if(libraries)
    message(SEND_ERROR "${PROGRAM} also loads: ${libraries}")
  endif()
endif()
