set(PIVLET_FAVOURS_BUILD_TIME ${PIVLET_QUICK_EXAMPLES})

# -O2 is what the README advises, and builds in little over half of -O3's time.
set(optimisation -O2)
if(PIVLET_QUICK_EXAMPLES)
  set(optimisation -O1)
endif()
string(REPLACE "-O3" ${optimisation} CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
string(REPLACE "-O3" ${optimisation} CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

function(pivlet_add_example name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE pivlet::pivlet)
  pivlet_configure_target(${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endfunction()

pivlet_add_example(first_camera first_camera.cpp)
pivlet_add_example(first_cpu first_cpu.cpp)
if(PIVLET_HAS_CUDA)
  pivlet_add_example(first_gpu first_gpu.cu)
  pivlet_add_example(inverse_in_kernel inverse_in_kernel.cu)
  pivlet_add_example(bundle_adjustment bundle_adjustment/main.cu)
endif()

add_subdirectory(io)
add_subdirectory(applications)
