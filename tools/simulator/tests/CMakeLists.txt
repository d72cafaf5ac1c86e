# nvcc optimises device code anyway, and the host code here is only test logic.
string(REPLACE "-O3" "" CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")
string(REPLACE "-O3" "-O1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# These hold on any correct device, so a real GPU checks the tests themselves.
set(conformance
  conversion_test.cu
  control_flow_test.cu
  floating_test.cu
  groups_test.cu
  integer_test.cu
  memory_test.cu
  nan_test.cu
  runtime_test.cu
  warp_test.cu)
pivlet_add_test(simulator_conformance SET wide GPU SOURCES ${conformance})
if(PIVLET_SIMULATES_BLACKWELL)
  pivlet_add_test(simulator_conformance_blackwell SET everything GPU SOURCES ${conformance})
  set_target_properties(simulator_conformance_blackwell PROPERTIES CUDA_ARCHITECTURES 120-virtual)
endif()

pivlet_add_test(simulator_cub_block SET everything GPU SOURCES cub_block_test.cu)
pivlet_add_test(simulator_cub_device SET everything GPU SOURCES cub_device_test.cu)
if(NOT PIVLET_HAS_GPU)
  # CUB's code differs between these.
  set_target_properties(simulator_cub_block PROPERTIES CUDA_ARCHITECTURES 75-virtual)
  set_target_properties(simulator_cub_device PROPERTIES CUDA_ARCHITECTURES 90-virtual)
endif()

# The rest are about the simulator itself, so they never run on a GPU.
pivlet_add_test(simulator_race_model SET wide SOURCES race_model_test.cpp ../machine/races.cpp)
target_include_directories(simulator_race_model PRIVATE ..)

set(simulate ${PROJECT_SOURCE_DIR}/scripts/simulate)

add_executable(simulator_checks
  approximation_test.cu
  child_process.cpp
  counters_test.cu
  memory_faults_test.cu
  race_faults_test.cu
  runtime_faults_test.cu
  script_test.cpp
  synchronization_faults_test.cu)
target_link_libraries(simulator_checks PRIVATE pivlet_test_main pivlet_simulator_probe CUDA::cudart)
target_compile_definitions(simulator_checks PRIVATE
  SIMULATE_SCRIPT="${simulate}" SAMPLE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
pivlet_configure_target(simulator_checks)
# They check the lines that are named.
target_compile_options(simulator_checks PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)
set_target_properties(simulator_checks PROPERTIES CUDA_ARCHITECTURES 80-virtual)
add_dependencies(simulator_checks pivlet_simulator)
pivlet_add_check(simulator_checks SET wide COMMAND ${simulate} $<TARGET_FILE:simulator_checks>
  ENVIRONMENT PIVLET_BUILD_DIR=${PROJECT_BINARY_DIR})
if(NOT wide IN_LIST PIVLET_TEST_SETS)
  set_target_properties(simulator_checks PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# One small program, built in the ways that script_test.cpp tries.
function(add_sample name architecture)
  add_library(simulator_sample_${name}_object OBJECT EXCLUDE_FROM_ALL sample_program.cu)
  target_compile_options(simulator_sample_${name}_object PRIVATE ${ARGN})
  set_target_properties(simulator_sample_${name}_object PROPERTIES
    CUDA_ARCHITECTURES ${architecture} CUDA_RUNTIME_LIBRARY None EXPORT_COMPILE_COMMANDS OFF)
  link_sample(${name} ${name} CUDA::cudart)
endfunction()

function(link_sample name object runtime)
  add_executable(simulator_sample_${name} EXCLUDE_FROM_ALL
    $<TARGET_OBJECTS:simulator_sample_${object}_object>)
  target_link_libraries(simulator_sample_${name} PRIVATE ${runtime})
  target_link_options(simulator_sample_${name} PRIVATE ${ARGN})
  set_target_properties(simulator_sample_${name} PROPERTIES
    LINKER_LANGUAGE CXX CUDA_RUNTIME_LIBRARY None RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(simulator_checks simulator_sample_${name})
endfunction()

add_sample(plain 80-virtual --no-compress)
add_sample(compressed 80-virtual -Xfatbin=-compress-all)
add_sample(native 80-real --no-compress)
if(PIVLET_KNOWS_BLACKWELL)
  add_sample(blackwell 120-virtual --no-compress)
endif()
link_sample(static plain CUDA::cudart_static)
link_sample(rpath plain CUDA::cudart LINKER:--disable-new-dtags)
set_target_properties(simulator_sample_plain_object PROPERTIES EXPORT_COMPILE_COMMANDS ON)
