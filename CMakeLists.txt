cmake_minimum_required(VERSION 3.25)
project(mini_broker VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A Kafka-compatible cluster that runs inside a test process")

option(MINI_BROKER_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(MINI_BROKER_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

include(GNUInstallDirs)
include(cmake/targets.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(protocol)

if(MINI_BROKER_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
