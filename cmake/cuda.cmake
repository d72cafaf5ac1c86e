# Looks for nvcc and for a GPU. Sets:
#   PIVLET_HAS_CUDA      the CUDA language is enabled
#   PIVLET_HAS_GPU       the GPU tests run on hardware
#   PIVLET_GPU_LAUNCHER  what goes before the command of a GPU test: the simulator, or nothing
#   PIVLET_KNOWS_BLACKWELL      nvcc can compile for compute_120
#   PIVLET_SIMULATES_BLACKWELL  the tests run on the simulator, so they can add that PTX
set(PIVLET_KNOWS_BLACKWELL OFF)
set(PIVLET_SIMULATES_BLACKWELL OFF)
set(PIVLET_HAS_CUDA OFF)
set(PIVLET_HAS_GPU OFF)
set(PIVLET_GPU_LAUNCHER "")

if(NOT (PIVLET_BUILD_TESTS OR PIVLET_BUILD_EXAMPLES OR PIVLET_BUILD_BENCHMARKS))
  return()
endif()
if(NOT PIVLET_USE_CUDA)
  message(STATUS "pivlet: PIVLET_USE_CUDA is off; skipping the GPU side and the simulator")
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER)
  unset(CMAKE_CUDA_COMPILER CACHE)  # Look again: the toolkit may have been installed since.
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(NOT CMAKE_CUDA_COMPILER)
  message(STATUS "pivlet: no working nvcc; skipping the GPU side and the simulator")
  return()
endif()

# Sets `result` to the compute capabilities of this machine's GPUs, as in "86;90".
function(pivlet_find_gpus result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_QUIET)
  set(capabilities "")
  if(NOT failed)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${output}")
    string(REPLACE "." "" capabilities "${capabilities}")
    list(REMOVE_DUPLICATES capabilities)
  endif()
  set(${result} "${capabilities}" PARENT_SCOPE)
endfunction()

pivlet_find_gpus(gpu_architectures)

# The simulator reads PTX alone, and leaving out native code halves the build time.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES ${gpu_architectures})
  list(TRANSFORM CMAKE_CUDA_ARCHITECTURES APPEND -real)
  list(APPEND CMAKE_CUDA_ARCHITECTURES 80-virtual)
endif()
set(CMAKE_CUDA_STANDARD ${CMAKE_CXX_STANDARD})
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(CMAKE_CUDA_EXTENSIONS OFF)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
set(PIVLET_HAS_CUDA ON)
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  set(PIVLET_KNOWS_BLACKWELL ON)
endif()

if(gpu_architectures AND NOT PIVLET_FORCE_SIMULATOR)
  set(PIVLET_HAS_GPU ON)
  message(STATUS "pivlet: kernels run on this machine's GPU")
else()
  set(PIVLET_GPU_LAUNCHER ${CMAKE_COMMAND} -E env PIVLET_BUILD_DIR=${PROJECT_BINARY_DIR}
    ${PROJECT_SOURCE_DIR}/scripts/simulate)
  set(PIVLET_SIMULATES_BLACKWELL ${PIVLET_KNOWS_BLACKWELL})
  message(STATUS "pivlet: there is no GPU to use, so kernels need the simulator")
endif()
