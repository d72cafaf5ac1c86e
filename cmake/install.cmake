# `cmake --install` lays out the headers and a package for `find_package(pivlet)`, and `cpack`
# puts the same into an archive.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/pivlet)
# No release takes away anything that an earlier one had.
write_basic_package_version_file(pivlet-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(DIRECTORY include/pivlet TYPE INCLUDE)
install(TARGETS pivlet EXPORT pivlet-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT pivlet-targets NAMESPACE pivlet:: DESTINATION ${package_folder})
install(FILES cmake/pivlet-config.cmake ${PROJECT_BINARY_DIR}/pivlet-config-version.cmake
  DESTINATION ${package_folder})
install(FILES LICENSE TYPE DOC)

set(CPACK_GENERATOR TGZ ZIP)
set(CPACK_PACKAGE_FILE_NAME pivlet-${PROJECT_VERSION})
set(CPACK_SOURCE_IGNORE_FILES "/\\.(git|venv|cache|[a-z]+_cache)/" "/build(-[^/]*)?/")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
