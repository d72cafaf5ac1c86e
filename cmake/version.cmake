# Sets `pivlet_version_arguments`, for `project`, from version.hpp. A subproject gives none, since
# CMake would take its version for that of a parent which has none.
set(pivlet_version_arguments "")
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  set(header ${CMAKE_CURRENT_SOURCE_DIR}/include/pivlet/version.hpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(STRINGS ${header} parts REGEX "^#define PIVLET_VERSION_(MAJOR|MINOR|PATCH) ")
  list(TRANSFORM parts REPLACE ".* " "")
  list(JOIN parts "." version)
  set(pivlet_version_arguments VERSION ${version})
  unset(header)
  unset(parts)
endif()
