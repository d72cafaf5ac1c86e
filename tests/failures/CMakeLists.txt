# Failures that users have reported of other libraries, and that pivlet exists to end.

# Without optimisation, the compiler drops no initialiser, and is quicker.
set(CMAKE_CXX_FLAGS_RELEASE "")
set(CMAKE_CUDA_FLAGS_RELEASE "")

# Sets `name` to the object of a generated file.
function(pivlet_add_generated_object name extension content)
  file(CONFIGURE OUTPUT ${name}.${extension} CONTENT "${content}")
  pivlet_add_backend(${name} SOURCES ${CMAKE_CURRENT_BINARY_DIR}/${name}.${extension})
  set(${name} $<TARGET_OBJECTS:${name}> PARENT_SCOPE)
endfunction()

# pivlet_add_start_up_test(extension [DEFINITIONS FOR check_start_up.cmake])
function(pivlet_add_start_up_test extension)
  if(NOT CMAKE_READELF OR NOT CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    pivlet_skip_test(start_up_${extension} "there is no readelf, or programs are not ELF")
    return()
  endif()
  pivlet_add_generated_object(empty_${extension} ${extension} "")
  pivlet_add_generated_object(including_${extension} ${extension} "#include <pivlet/pivlet.hpp>\n")
  add_test(NAME start_up_${extension} COMMAND ${CMAKE_COMMAND} -DREADELF=${CMAKE_READELF}
    -DEMPTY=${empty_${extension}} -DINCLUDING=${including_${extension}} ${ARGN}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/check_start_up.cmake)
endfunction()

pivlet_add_generated_object(with_initialiser cpp "int seed();\nint planted = seed();\n")
pivlet_add_start_up_test(cpp -DUSING=$<TARGET_OBJECTS:cpu_solves> -DCONTROL=${with_initialiser})

if(NOT PIVLET_HAS_CUDA)
  pivlet_skip_test(one_camera_tests "there is no nvcc, or PIVLET_USE_CUDA is off")
  return()
endif()

pivlet_add_backend(camera SOURCES camera.cu)
pivlet_add_test_objects(one_camera_objects one_camera_test.cpp)
target_link_libraries(one_camera_objects PUBLIC CUDA::cudart pivlet_simulator_probe)
pivlet_add_test(one_camera_tests GPU LIBRARIES one_camera_objects camera)

# This runs on the real runtime, never on the simulator.
pivlet_add_test_objects(no_driver_objects no_driver_test.cpp)
target_link_libraries(no_driver_objects PUBLIC CUDA::cudart)
pivlet_add_test(no_driver_tests
  LIBRARIES test_support no_driver_objects camera device_memory gpu_backend)
set_tests_properties(no_driver_tests PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)

pivlet_add_start_up_test(cu -DPROGRAM=$<TARGET_FILE:no_driver_tests>
  "-DUSING=$<TARGET_OBJECTS:camera>$<SEMICOLON>$<TARGET_OBJECTS:gpu_solves>")
