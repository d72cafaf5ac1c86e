# `cmake --install` lays out the headers and a package for `find_package(pivlet)`.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/pivlet)
write_basic_package_version_file(pivlet-config-version.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/pivlet TYPE INCLUDE)
install(TARGETS pivlet EXPORT pivlet-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT pivlet-targets NAMESPACE pivlet:: DESTINATION ${package_folder})
install(FILES cmake/pivlet-config.cmake ${PROJECT_BINARY_DIR}/pivlet-config-version.cmake
  DESTINATION ${package_folder})
