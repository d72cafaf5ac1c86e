# Tests whose subject is what the compilers say.

set(folder ${PROJECT_SOURCE_DIR}/tests)
set(includes -I${PROJECT_SOURCE_DIR}/include)
set(check_clang ${PIVLET_CLANG} -std=c++17 ${includes} -fsyntax-only)
set(check_cuda "")
if(PIVLET_HAS_CUDA)
  set(check_cuda ${CMAKE_CUDA_COMPILER} -std=c++17 ${includes} -arch=compute_80 -x cu
    -ptx -o unused.ptx)
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND check_cuda -ccbin ${CMAKE_CUDA_HOST_COMPILER})
  endif()
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    list(APPEND check_cuda --fdevice-syntax-only)
  endif()
endif()

pivlet_add_misuse_test(compile_errors host_cases.cpp)
if(PIVLET_CLANG)
  pivlet_add_misuse_test(compile_errors_clang host_cases.cpp SET everything COMPILER ${check_clang})
endif()
if(PIVLET_HAS_CUDA)
  pivlet_add_misuse_test(compile_errors_nvcc device_cases.cu SET wide COMPILER ${check_cuda})
  set(compile ${check_cuda})
  list(REMOVE_ITEM compile -arch=compute_80 -ptx --fdevice-syntax-only)
  list(TRANSFORM compile REPLACE unused.ptx unused.cubin)
  pivlet_add_check(relocatable_code_compiles SET wide
    COMMAND ${compile} -arch=sm_75 -rdc=true -cubin ${CMAKE_CURRENT_SOURCE_DIR}/relocatable_case.cu)

  # nvcc gives a .cpp file to the host's compiler, which knows none of its pragmas.
  list(REMOVE_ITEM compile -x cu -o unused.cubin)
  pivlet_add_check(nvcc_takes_cpp_files SET wide COMMAND ${compile} -x c++ -c -o unused.o
    -Xcompiler=-Wall,-Werror,-fsyntax-only -include pivlet/pivlet.hpp /dev/null)
endif()

include(${folder}/optional_libraries.cmake)
set(cuda_headers "pivlet.hpp|team.hpp")
set(headers "[a-z_]+.hpp|interop/")  # The public ones.
if(everything IN_LIST PIVLET_TEST_SETS)
  set(cuda_headers "detail/(gpu/|.*/(block|subwarp)_)|[a-z_]+.hpp")
  set(headers "")
endif()
pivlet_add_check(headers_compile_alone SET wide COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
  "-DONLY=${headers}" "-DCUDA_HEADERS=${cuda_headers}" "-DABSENT=${absent_headers}" "-DLIBRARIES=${library_flags}"
  "-DCOMPILE_CPP=${check_cxx};${PIVLET_WARNINGS}" "-DCOMPILE_CUDA=${check_cuda}"
  -P ${folder}/check_headers.cmake)

pivlet_add_check(documentation_compiles SET wide COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
  "-DABSENT=${absent_headers}" "-DLIBRARIES=${library_flags}"
  "-DCOMPILE_CPP=${check_cxx}" "-DCOMPILE_CUDA=${check_cuda}" -P ${folder}/check_snippets.cmake)
