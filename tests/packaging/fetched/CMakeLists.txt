cmake_minimum_required(VERSION 3.25)
project(billing CXX)

include(FetchContent)
FetchContent_Declare(mini_broker GIT_REPOSITORY ${MINI_BROKER_URL} GIT_TAG main)
FetchContent_MakeAvailable(mini_broker)

# A GoogleTest of the project's own, in the order that is hardest to get right.
if(OWN_GOOGLETEST)
  FetchContent_Declare(googletest SOURCE_DIR ${OWN_GOOGLETEST})
  FetchContent_MakeAvailable(googletest)
endif()

include(../programs.cmake)

# The tutorial, as its last step left it.
if(NOT PLAIN_ONLY AND NOT OWN_GOOGLETEST)
  pkg_check_modules(rdkafka_cpp REQUIRED IMPORTED_TARGET rdkafka++)
  add_executable(wallet_test ../tutorial/wallet_test.cpp)
  target_link_libraries(wallet_test PRIVATE
    mini_broker::gtest GTest::gtest_main PkgConfig::rdkafka_cpp)
  add_test(NAME wallet_test COMMAND wallet_test)
endif()
