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
target_compile_definitions(example_io_test PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# Examples that are built only to be tested call the backends' copies of the library, where those
# have the operation.
if(PIVLET_QUICK_EXAMPLES)
  get_property(externs GLOBAL PROPERTY PIVLET_EXTERNS)
  get_property(copies GLOBAL PROPERTY PIVLET_BACKENDS_WITH_COPIES)
  list(APPEND copies cpu_solves harness)
  if(PIVLET_HAS_CUDA)
    list(APPEND copies gpu_solves device_memory)
  endif()
  file(CONFIGURE OUTPUT externs.hpp CONTENT "#include <complex>
#include \"${PROJECT_SOURCE_DIR}/tests/harness/backends/compiled_solves.hpp\"\n${externs}")
  set(callers cameras/inverse_cpu.cpp cameras/inverse_gpu.cu systems/solve_cpu.cpp
    systems/solve_gpu.cu)
  list(TRANSFORM callers PREPEND ${PROJECT_SOURCE_DIR}/examples/applications/)
  set_source_files_properties(${callers} TARGET_DIRECTORY solve_systems PROPERTIES
    COMPILE_OPTIONS "-include;${CMAKE_CURRENT_BINARY_DIR}/externs.hpp")
  foreach(program invert_cameras invert_mpi solve_systems)
    if(TARGET ${program})
      target_link_libraries(${program} PRIVATE ${copies})
    endif()
  endforeach()
endif()

if(NOT PIVLET_PYTHON)
  pivlet_skip_test(example_programs "there is no Python with numpy")
  return()
endif()

# Registers test_<part>.py as example_<part>_<backend>. It runs the built programs. Any further
# arguments pick some of its classes.
function(pivlet_add_program_test part backend)
  set(name example_${part}_${backend})
  set(subjects test_${part})
  if(ARGN)
    list(TRANSFORM ARGN PREPEND test_${part}. OUTPUT_VARIABLE subjects)
  endif()
  add_test(NAME ${name} COMMAND ${PIVLET_PYTHON} -B -m unittest --verbose ${subjects}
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
  invert_cameras solve_systems orient_surfels integrate_chemistry estimate_normals public_data)
if(TARGET indicators::indicators)
  list(APPEND on_each_backend progress)
else()
  pivlet_skip_test(example_progress_cpu "there is no indicators library")
endif()
foreach(part command_line plot triangulate_points ${on_each_backend})
  pivlet_add_program_test(${part} cpu)
endforeach()
if(PIVLET_HAS_CUDA)
  foreach(part kernels bundle_adjustment ${on_each_backend})
    pivlet_add_program_test(${part} gpu)
  endforeach()
endif()

# The launcher's options that keep a job on this machine are Open MPI's.
if(TARGET invert_mpi AND MPIEXEC_EXECUTABLE)
  execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE launcher ERROR_QUIET)
endif()
if(NOT launcher MATCHES "Open ?(MPI|RTE)" OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  pivlet_skip_test(example_mpi_cpu "there is no Open MPI, or this is not Linux")
  return()
endif()
add_library(mpi_faults MODULE mpi_faults.cpp)
target_link_libraries(mpi_faults PRIVATE ${CMAKE_DL_LIBS})
pivlet_configure_target(mpi_faults)

function(pivlet_add_mpi_test backend)
  pivlet_add_program_test(mpi ${backend} Results ${ARGN})
  set_property(TEST example_mpi_${backend} APPEND PROPERTY ENVIRONMENT
    PIVLET_MPIRUN=${MPIEXEC_EXECUTABLE} PIVLET_MPI_FAULTS=$<TARGET_FILE:mpi_faults>)
endfunction()
pivlet_add_mpi_test(cpu OnCpu)
if(PIVLET_HAS_CUDA)
  pivlet_add_mpi_test(gpu OnGpu)
endif()
