# Calls inside a kernel, huge offsets, and an operation that is compiled once.

# The offsets' test calls an instance in another source file, and so tests PIVLET_EXTERN too.
function(pivlet_add_offsets_tests backend extension)
  pivlet_add_objects(${backend}_offsets offsets_${backend}_test.${extension})
  pivlet_add_test(offsets_${backend}_tests SET wide ${ARGN}
    LIBRARIES ${backend}_offsets ${backend}_solves)
  pivlet_add_check(extern_${backend}_tests SET wide COMMAND ${CMAKE_COMMAND} -DBACKEND=${backend}
    -DNM=${CMAKE_NM} -DCALLER=$<TARGET_OBJECTS:${backend}_offsets>
    -DINSTANCE=$<TARGET_OBJECTS:${backend}_solves> -P ${CMAKE_CURRENT_SOURCE_DIR}/check_extern.cmake)
endfunction()

pivlet_add_offsets_tests(cpu cpp)
if(PIVLET_HAS_CUDA)
  pivlet_add_offsets_tests(gpu cu GPU)
  target_link_libraries(gpu_offsets PUBLIC pivlet_simulator_probe)
endif()

pivlet_add_test(lean_calls_tests SET wide GPU SOURCES lean_calls_test.cu)
pivlet_add_test(in_kernel_tests SET wide GPU SOURCES team_test.cu by_value_test.cu)
