include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/mini_broker)

install(TARGETS mini_broker_broker mini_broker_protocol mini_broker_http mini_broker_virtual_time
        EXPORT mini_broker-targets)
install(DIRECTORY mini_broker/include/ TYPE INCLUDE)
install(TARGETS mini_broker_contracts EXPORT mini_broker-targets)
install(DIRECTORY mini_broker/contracts/include/ TYPE INCLUDE)
install(TARGETS mini_broker_catch2 mini_broker_doctest EXPORT mini_broker-targets)
install(DIRECTORY fixtures/cpp/include/ TYPE INCLUDE)
if(TARGET mini_broker_gtest)
  install(TARGETS mini_broker_gtest EXPORT mini_broker-targets)
  install(DIRECTORY fixtures/gtest/include/ TYPE INCLUDE)
endif()
if(MINI_BROKER_BUILD_PROGRAM)
  install(TARGETS mini_broker_program EXPORT mini_broker-targets)
endif()
install(EXPORT mini_broker-targets NAMESPACE mini_broker:: DESTINATION ${package_dir})

# The file of the fmt that we are built with. An enclosing project's has none yet.
set(fmt_file fmt)
get_target_property(fmt_is_imported fmt::fmt IMPORTED)
if(fmt_is_imported)
  get_target_property(fmt_path fmt::fmt LOCATION)
  cmake_path(GET fmt_path FILENAME fmt_file)
  cmake_path(GET fmt_path PARENT_PATH fmt_folder)
endif()
configure_file(cmake/mini_broker-config.cmake.in package/mini_broker-config.cmake @ONLY)
write_basic_package_version_file(package/mini_broker-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})
install(FILES LICENSE TYPE DOC)
