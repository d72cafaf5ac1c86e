# Eigen, glm, mdspan, Thrust, cuComplex, and the check of device pointers.

# These are about types and addresses, so they are built without optimisation, which is quicker.
function(pivlet_add_library_test name)
  pivlet_add_test(${name} SET wide ${ARGN})
  target_link_libraries(${name} PRIVATE Eigen3::Eigen glm::glm)
endfunction()
set(CMAKE_CXX_FLAGS_RELEASE "")
set(CMAKE_CUDA_FLAGS_RELEASE "")

# First, since clang-tidy gives this target's flags to a source here that is not built.
pivlet_add_library_test(eigen_tests SOURCES eigen_test.cpp)

# glm has aligned types only with the compiler's extensions, which its intrinsics turn on.
pivlet_add_library_test(glm_aligned_tests SOURCES glm_test.cpp)
target_compile_definitions(glm_aligned_tests PRIVATE
  GLM_FORCE_INTRINSICS GLM_FORCE_DEFAULT_ALIGNED_GENTYPES GLM_FORCE_QUAT_DATA_WXYZ)
pivlet_add_library_test(glm_tests SET everything SOURCES glm_test.cpp)

include(CheckIncludeFileCXX)
function(pivlet_find_standard_mdspan)
  set(CMAKE_CXX_STANDARD 23)
  set(CMAKE_REQUIRED_QUIET ON)
  check_include_file_cxx(mdspan PIVLET_HAS_STANDARD_MDSPAN)
endfunction()
if(cxx_std_23 IN_LIST CMAKE_CXX_COMPILE_FEATURES)
  pivlet_find_standard_mdspan()
endif()
if(PIVLET_HAS_STANDARD_MDSPAN)
  pivlet_add_library_test(standard_mdspan_tests SOURCES mdspan_test.cpp)
  target_compile_definitions(standard_mdspan_tests PRIVATE PIVLET_TEST_STANDARD_MDSPAN)
  set_target_properties(standard_mdspan_tests PROPERTIES CXX_STANDARD 23)
else()
  pivlet_skip_test(standard_mdspan_tests "the standard library has no <mdspan>")
endif()

# A toolkit with this has mdspan too.
find_path(PIVLET_CCCL_INCLUDE cuda/std/optional
  HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl)
if(NOT PIVLET_HAS_CUDA OR NOT PIVLET_CCCL_INCLUDE)
  pivlet_skip_test(libraries_gpu_tests "there is no CUDA toolkit with cuda::std::optional")
  return()
endif()

pivlet_add_library_test(libraries_gpu_tests GPU
  SOURCES cu_complex_test.cpp device_access_test.cpp mdspan_test.cpp thrust_test.cpp
  LIBRARIES CUDA::cudart pivlet_simulator_probe)
if(everything IN_LIST PIVLET_TEST_SETS)
  target_sources(libraries_gpu_tests PRIVATE kernels_test.cu)
endif()
target_include_directories(libraries_gpu_tests SYSTEM PRIVATE ${PIVLET_CCCL_INCLUDE})
# Eigen and glm put __device__ on defaulted constructors, and Eigen calls the standard library.
target_compile_options(libraries_gpu_tests PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:--diag-suppress=20012;--expt-relaxed-constexpr>")

# Never built: it gives clang-tidy the flags for these headers.
pivlet_add_objects(libraries_misuse misuse_cases.cpp LIBRARIES Eigen3::Eigen glm::glm CUDA::toolkit)
target_include_directories(libraries_misuse SYSTEM PRIVATE ${PIVLET_CCCL_INCLUDE})

include(${PROJECT_SOURCE_DIR}/tests/optional_libraries.cmake)
pivlet_add_misuse_test(libraries_compile_errors misuse_cases.cpp SET wide OPTIONS ${library_flags})
