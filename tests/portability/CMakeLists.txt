# pivlet in other people's builds. docs/reference/installing.md says what these show.

set(nvcc "")
if(PIVLET_HAS_CUDA)
  set(nvcc ${CMAKE_CUDA_COMPILER})
endif()

pivlet_add_check(installation_routes SET wide
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
  -DCXX=${CMAKE_CXX_COMPILER} -DNVCC=${nvcc} "-DLAUNCHER=${PIVLET_GPU_LAUNCHER}"
  -DVERSION=${PROJECT_VERSION} -DGENERATOR=${CMAKE_GENERATOR}
  -DCMAKE_CPACK_COMMAND=${CMAKE_CPACK_COMMAND} -P ${PROJECT_SOURCE_DIR}/tests/consumer/check.cmake)

find_program(PIVLET_ANY_PYTHON python3)
if(PIVLET_ANY_PYTHON)
  pivlet_add_check(mixed_flags SET everything COMMAND ${PROJECT_SOURCE_DIR}/scripts/check-compilers
    --sample --cxx ${CMAKE_CXX_COMPILER} --nvcc=${nvcc} --build ${PROJECT_BINARY_DIR})
else()
  pivlet_skip_test(mixed_flags "there is no python3")
endif()

if(NOT TARGET CUDA::nvrtc OR CUDAToolkit_VERSION VERSION_LESS 12.8)
  pivlet_skip_test(nvrtc_tests "it needs NVRTC, and CUDA 12.8 to load its code")
  return()
endif()

set(folders ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/tests)
foreach(folder ${CUDAToolkit_INCLUDE_DIRS})
  list(APPEND folders ${folder} ${folder}/cccl)
endforeach()
list(TRANSFORM folders REPLACE "(.+)" "\"-I\\1\"")
list(JOIN folders "," include_options)
# The target CUDA::nvrtc would link the driver too, which this machine may lack.
pivlet_add_test(nvrtc_tests SET wide GPU SOURCES nvrtc_test.cpp
  LIBRARIES $<TARGET_FILE:CUDA::nvrtc> CUDA::cudart)
target_compile_definitions(nvrtc_tests PRIVATE "PIVLET_TEST_INCLUDE_OPTIONS=${include_options}")
