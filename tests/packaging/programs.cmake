# What both projects build, once they have the package.
enable_testing()

add_executable(plain ${CMAKE_CURRENT_LIST_DIR}/plain.cpp)
target_link_libraries(plain PRIVATE mini_broker::broker)
add_test(NAME plain COMMAND plain)

if(PLAIN_ONLY)
  return()
endif()

if(NOT TARGET GTest::gtest_main)
  find_package(GTest CONFIG REQUIRED)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)

file(GLOB billing_sources ${CMAKE_CURRENT_LIST_DIR}/examples/billing/*.cpp)
add_executable(billing_test ${billing_sources})
target_link_libraries(billing_test PRIVATE mini_broker::gtest GTest::gtest_main PkgConfig::rdkafka)
add_test(NAME billing_test COMMAND billing_test)
