pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET GLOBAL rdkafka)

add_library(test_support STATIC)
mini_broker_configure(test_support)
mini_broker_require_jthread(test_support)
mini_broker_add_folders(test_support .)
target_include_directories(test_support PUBLIC
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/mini_broker/include)
target_link_libraries(test_support PUBLIC PkgConfig::rdkafka Threads::Threads)

add_library(c11_threads_for_tsan OBJECT EXCLUDE_FROM_ALL tsan/c11_threads.cpp)
mini_broker_configure(c11_threads_for_tsan)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  target_link_libraries(PkgConfig::rdkafka INTERFACE
    c11_threads_for_tsan $<TARGET_OBJECTS:c11_threads_for_tsan>)
endif()
