# A project with a Boost, an fmt and an nlohmann_json of its own: those in OWN_HEADERS, or else the
# system's, which we were built with, in another configuration.
cmake_minimum_required(VERSION 3.25)
project(neighbours CXX)

add_library(own_libraries INTERFACE)
add_library(fmt::fmt ALIAS own_libraries)
target_compile_definitions(own_libraries INTERFACE FMT_HEADER_ONLY)
if(OWN_HEADERS)
  target_include_directories(own_libraries SYSTEM INTERFACE ${OWN_HEADERS})
else()
  target_compile_definitions(own_libraries INTERFACE
    BOOST_ASIO_DISABLE_EPOLL BOOST_ASIO_DISABLE_THREADS JSON_NOEXCEPTION)
endif()

find_package(mini_broker 0.1 REQUIRED)

add_executable(neighbours main.cpp)
target_link_libraries(neighbours PRIVATE own_libraries mini_broker::broker mini_broker::registry)
enable_testing()
add_test(NAME neighbours COMMAND neighbours)
