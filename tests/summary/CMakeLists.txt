# nvcc optimises device code anyway, and its host code here is only test logic.
string(REPLACE "-O3" "" CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

function(pivlet_add_summary_test name source)
  pivlet_add_test(${name} ${ARGN} SOURCES ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name} PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
endfunction()

pivlet_add_summary_test(summary_cpu_tests cpu_test.cpp)
if(PIVLET_HAS_CUDA)
  pivlet_add_summary_test(summary_gpu_tests gpu_test.cu GPU)
  target_link_libraries(summary_gpu_tests PRIVATE pivlet_simulator_probe)
endif()

set(compile ${CMAKE_CXX_COMPILER} -std=c++17 -I${PROJECT_SOURCE_DIR}/include -fsyntax-only)
add_test(NAME summary_compile_errors COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${compile}"
  -DCASES=${CMAKE_CURRENT_SOURCE_DIR}/misuse_cases.cpp
  -P ${PROJECT_SOURCE_DIR}/tests/compile_errors/check.cmake)
