# The tensor gate. scripts/test-pytorch has what needs PyTorch.

if(NOT TARGET dlpack::dlpack)
  pivlet_skip_test(tensor_tests "there is no dlpack.h")
  return()
endif()

pivlet_add_test(tensor_tests SET wide SOURCES refusals_test.cpp views_test.cpp
  LIBRARIES dlpack::dlpack)
set_source_files_properties(refusals_test.cpp PROPERTIES COMPILE_OPTIONS -fno-exceptions)

pivlet_add_misuse_test(tensor_compile_errors misuse_cases.cpp SET wide
  OPTIONS -I${PIVLET_DLPACK_INCLUDE})

if(PIVLET_HAS_CUDA)
  pivlet_add_test(tensor_gpu_tests SET wide GPU
    SOURCES wrong_type_test.cu ${PROJECT_SOURCE_DIR}/tools/simulator/tests/child_process.cpp
    LIBRARIES dlpack::dlpack pivlet_simulator_probe)
  target_include_directories(tensor_gpu_tests PRIVATE ${PROJECT_SOURCE_DIR}/tools)
endif()
