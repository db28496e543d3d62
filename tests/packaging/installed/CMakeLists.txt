cmake_minimum_required(VERSION 3.25)
project(billing CXX)

find_package(mini_broker 0.1 REQUIRED)

include(../programs.cmake)

add_executable(contract ../contract.cpp)
target_link_libraries(contract PRIVATE mini_broker::contracts)
add_test(NAME contract COMMAND contract)
add_executable(schemas ../schemas.cpp)
target_link_libraries(schemas PRIVATE mini_broker::registry)
add_test(NAME schemas COMMAND schemas)

if(NOT PLAIN_ONLY)
  add_executable(doctest_cases ../frameworks/cases.cpp ../examples/billing/billing_service.cpp)
  target_include_directories(doctest_cases PRIVATE ..)
  target_compile_definitions(doctest_cases PRIVATE WITH_DOCTEST)
  target_link_libraries(doctest_cases PRIVATE mini_broker::doctest PkgConfig::rdkafka)
  add_test(NAME doctest_cases COMMAND doctest_cases --test-case=passes)
endif()
