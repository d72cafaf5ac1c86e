# The package's CPU library, with the GPU's kernels behind it. scripts/test-pytorch builds this.
cmake_minimum_required(VERSION 3.22)
set(CMAKE_CUDA_ARCHITECTURES 80-virtual CACHE STRING "")
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
project(simulated LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)

set(root ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
add_library(_cpu MODULE copying.cpp ${root}/python/csrc/launch.cpp)
set_target_properties(_cpu PROPERTIES PREFIX "" CXX_STANDARD 20 CUDA_STANDARD 17)
target_include_directories(_cpu PRIVATE ${root}/include ${root}/python/csrc)
target_include_directories(_cpu SYSTEM PRIVATE ${TORCH_INCLUDES})
target_link_libraries(_cpu PRIVATE CUDA::cudart ${TORCH_LIBRARIES}/libtorch_cpu.so)
# The simulator must be found before the toolkit's own runtime.
set_target_properties(_cpu PROPERTIES SKIP_BUILD_RPATH ON)

foreach(family solvers decompositions geometry)
  foreach(element float double std::complex<float> std::complex<double>)
    if(family STREQUAL geometry AND element MATCHES complex)
      continue()
    endif()
    string(MAKE_C_IDENTIFIER ${family}_${element} name)
    file(CONFIGURE OUTPUT ${name}.cu CONTENT [[
#define run_in run_on_gpu
#include "${family}.hpp"
namespace pivlet_torch {
template outcome run_in<${family}, ${element}>(const request&);
}
]])
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu)
    target_sources(_cpu PRIVATE ${source})
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${TORCH_NVCC_FLAGS};--no-compress")
  endforeach()
endforeach()
