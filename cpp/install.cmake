# `cmake --install`, for find_package(bayeschaos). No path is stored, so the prefix can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/bayeschaos)
install(TARGETS bayeschaos EXPORT bayeschaos-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/include/ TYPE INCLUDE)
install(EXPORT bayeschaos-targets NAMESPACE bayeschaos:: DESTINATION ${package_dir})
write_basic_package_version_file(bayeschaos-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(${CMAKE_CURRENT_LIST_DIR}/bayeschaos-config.cmake.in bayeschaos-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/bayeschaos-config.cmake
              ${PROJECT_BINARY_DIR}/bayeschaos-config-version.cmake
        DESTINATION ${package_dir})
