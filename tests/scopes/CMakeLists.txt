# Calls inside a kernel, huge offsets, and an operation that is compiled once.

# nvcc optimises device code anyway, and its host code here is only test logic.
string(REPLACE "-O3" "" CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

function(pivlet_add_scope_objects name source)
  add_library(${name} OBJECT ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PUBLIC pivlet::pivlet doctest::doctest ${ARGN})
  target_compile_definitions(${name} PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  pivlet_configure_target(${name})
endfunction()

# The offsets' test calls an instance in another source file, and so tests PIVLET_EXTERN too.
function(pivlet_add_offsets_tests side extension)
  pivlet_add_scope_objects(${side}_offsets offsets_${side}_test.${extension})
  pivlet_add_test(offsets_${side}_tests ${ARGN} ${side}_offsets ${side}_solves)
  add_test(NAME extern_${side}_tests COMMAND ${CMAKE_COMMAND} -DSIDE=${side} -DNM=${CMAKE_NM}
    -DCALLER=$<TARGET_OBJECTS:${side}_offsets> -DINSTANCE=$<TARGET_OBJECTS:${side}_solves>
    -P ${CMAKE_CURRENT_SOURCE_DIR}/check_extern.cmake)
endfunction()

pivlet_add_offsets_tests(cpu cpp LIBRARIES)
if(NOT PIVLET_HAS_CUDA)
  return()
endif()

pivlet_add_offsets_tests(gpu cu GPU LIBRARIES)
target_link_libraries(gpu_offsets PUBLIC pivlet_simulator_probe)

pivlet_add_scope_objects(team_calls team_test.cu)
pivlet_add_scope_objects(thread_calls by_value_test.cu)
pivlet_add_test(in_kernel_tests GPU LIBRARIES team_calls thread_calls)
