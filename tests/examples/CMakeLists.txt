pivlet_add_test(example_io_test
  SOURCES
    io/matrix_market_test.cpp
    io/normal_text_test.cpp
    io/npy_test.cpp
    io/output_files_test.cpp
    io/pose_text_test.cpp
    io/trajectory_test.cpp
    io/transforms_json_test.cpp
  LIBRARIES pivlet_example_io)
target_compile_options(example_io_test PRIVATE -O0)  # Quicker to build, and runs at once anyway.

if(NOT PIVLET_PYTHON)
  pivlet_skip_test(example_programs "there is no Python with numpy")
  return()
endif()

# Registers test_<part>.py as example_<part>_<backend>. It runs the built programs.
function(pivlet_add_program_test part backend)
  set(name example_${part}_${backend})
  add_test(NAME ${name} COMMAND ${PIVLET_PYTHON} -B -m unittest --verbose test_${part}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(launcher "")
  if(backend STREQUAL gpu)
    list(JOIN PIVLET_GPU_LAUNCHER "|" launcher)
    set_tests_properties(${name} PROPERTIES LABELS gpu)
  endif()
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    PIVLET_EXAMPLES=${PROJECT_BINARY_DIR}/examples
    PIVLET_BACKEND=${backend}
    PIVLET_LAUNCHER=${launcher}
    PIVLET_TEST_DATA=${PIVLET_TEST_DATA})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endfunction()

set(on_each_backend
  invert_cameras solve_systems orient_surfels integrate_chemistry progress public_data)
foreach(part command_line plot ${on_each_backend})
  pivlet_add_program_test(${part} cpu)
endforeach()
if(PIVLET_HAS_CUDA)
  foreach(part kernels ${on_each_backend})
    pivlet_add_program_test(${part} gpu)
  endforeach()
endif()
