# The libraries that interop/ and the docs may include. Sets `library_flags`, to find those that
# this build has, and `absent_headers`, a regular expression for the others' headers.

set(library_flags "")
set(absent_headers "ATen/|c10/|torch/")  # scripts/test-pytorch compiles what needs these.

function(pivlet_offer_library target headers)
  if(NOT TARGET ${target})
    set(absent_headers "${absent_headers}|${headers}" PARENT_SCOPE)
    return()
  endif()
  get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
  if(folders)
    list(REMOVE_ITEM folders ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
    foreach(folder ${folders})
      list(APPEND library_flags -isystem ${folder})
    endforeach()
  endif()
  set(library_flags ${library_flags} PARENT_SCOPE)
endfunction()

pivlet_offer_library(Eigen3::Eigen Eigen/)
pivlet_offer_library(glm::glm glm/)
pivlet_offer_library(MPI::MPI_CXX "mpi[.]h")
pivlet_offer_library(dlpack::dlpack dlpack/)
pivlet_offer_library(CUDA::toolkit "cuda|thrust/")
foreach(toolkit_folder ${CUDAToolkit_INCLUDE_DIRS})
  list(APPEND library_flags -isystem ${toolkit_folder}/cccl)  # Thrust's place since CUDA 13.
endforeach()
