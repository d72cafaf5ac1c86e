# The object CALLER was compiled with PIVLET_EXTERN, and INSTANCE with PIVLET_INSTANTIATE, for the
# backend BACKEND. Only the instance may hold the kernels and routines.
cmake_minimum_required(VERSION 3.22)

if(BACKEND STREQUAL "gpu")
  set(parts "device::[a-z]+_kernel<" "device::run_")
else()
  set(parts "host::run_" "detail::careful::" "detail::lu::factor<")
endif()

foreach(object CALLER INSTANCE)
  execute_process(COMMAND ${NM} --demangle --defined-only ${${object}}
    OUTPUT_VARIABLE ${object}_symbols COMMAND_ERROR_IS_FATAL ANY)
endforeach()

# Finding each part in the instance shows that its name is still the right one to look for.
foreach(part ${parts})
  if(NOT INSTANCE_symbols MATCHES "${part}")
    message(SEND_ERROR "the instance has no symbol like ${part}")
  endif()
  if(CALLER_symbols MATCHES "${part}")
    message(SEND_ERROR "the caller has compiled its own ${CMAKE_MATCH_0}")
  endif()
endforeach()

# The GPU's routines have no host symbols, so look for them in the PTX.
if(BACKEND STREQUAL "gpu")
  file(STRINGS ${CALLER} functions REGEX "\\.(entry|func) ")
  if(functions)
    message(SEND_ERROR "the caller holds device code: ${functions}")
  endif()
endif()
