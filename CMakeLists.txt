cmake_minimum_required(VERSION 3.25)
project(mini_broker VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A Kafka-compatible cluster that runs inside a test process")

option(MINI_BROKER_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(MINI_BROKER_BUILD_PROGRAM "Build the mini-broker program" ${PROJECT_IS_TOP_LEVEL})
option(MINI_BROKER_BUILD_GTEST "Build mini_broker::gtest" ON)
option(MINI_BROKER_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(MINI_BROKER_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)
cmake_host_system_information(RESULT system QUERY DISTRIB_ID DISTRIB_VERSION_ID OS_PLATFORM)
string(COMPARE EQUAL "${system}" "debian;12;x86_64" has_portable_packages)
option(MINI_BROKER_PORTABLE "Add mini_broker_portable, a program that needs only glibc"
       ${has_portable_packages})

include(GNUInstallDirs)
include(cmake/targets.cmake)
include(cmake/dependencies.cmake)
include(cmake/private_names.cmake)
include(cmake/standard_library.cmake)

add_subdirectory(protocol)
add_subdirectory(mini_broker)
add_subdirectory(mini_broker/runtime/http)
if(mini_broker_pcre2_FOUND)
  add_subdirectory(mini_broker/contracts)
endif()
add_subdirectory(mini_broker/registry)

if(MINI_BROKER_BUILD_PROGRAM)
  add_subdirectory(mini_broker/control)
  add_subdirectory(mini_broker/store)
  add_subdirectory(mini_broker/cli)
  if(MINI_BROKER_PORTABLE)
    include(cmake/portable.cmake)
  endif()
endif()

if(MINI_BROKER_BUILD_GTEST OR MINI_BROKER_BUILD_TESTS)
  add_subdirectory(fixtures/gtest)
endif()

add_subdirectory(fixtures/cpp)

if(MINI_BROKER_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()

if(MINI_BROKER_INSTALL)
  include(cmake/install.cmake)
endif()

# pip is building the Python package, which carries the program.
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  if(MINI_BROKER_PORTABLE)
    add_custom_target(mini_broker_wheel DEPENDS mini_broker_portable)
    install(DIRECTORY ${portable_folder}/ DESTINATION mini_broker/bin USE_SOURCE_PERMISSIONS)
  else()
    add_custom_target(mini_broker_wheel DEPENDS mini_broker_program)
    install(TARGETS mini_broker_program RUNTIME DESTINATION mini_broker/bin)
  endif()
endif()
