if(TARGET pivlet::pivlet)
  return()
endif()

# Before glibc 2.34, std::thread needs a library. CMake cannot look for it in a project whose only
# language is CUDA, but there the CUDA runtime brings it.
if(CMAKE_CXX_COMPILER_LOADED)
  include(CMakeFindDependencyMacro)
  find_dependency(Threads)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/pivlet-targets.cmake)
if(CMAKE_CXX_COMPILER_LOADED)
  target_link_libraries(pivlet::pivlet INTERFACE Threads::Threads)
endif()
