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
