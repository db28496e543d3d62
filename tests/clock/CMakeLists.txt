# ThreadSanitizer keeps a program in real time, where these would take hours.
if(NOT MINI_BROKER_HAS_VIRTUAL_CLOCK OR CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  return()
endif()

add_library(clock_waits STATIC waits.cpp)
mini_broker_configure(clock_waits)
target_link_libraries(clock_waits PUBLIC Threads::Threads)

add_executable(clock_guest guest/main.cpp)
mini_broker_configure(clock_guest)
target_link_libraries(clock_guest PRIVATE clock_waits)

# For tests/clock/run.
add_executable(clock_flusher EXCLUDE_FROM_ALL services/flusher.cpp)
mini_broker_configure(clock_flusher)
target_link_libraries(clock_flusher PRIVATE test_support)

mini_broker_add_test(clock_process_tests FOLDERS plain LIBRARIES mini_broker::gtest)
target_compile_definitions(clock_process_tests PRIVATE CLOCK_GUEST="$<TARGET_FILE:clock_guest>")
add_dependencies(clock_process_tests clock_guest)

mini_broker_add_test(clock_thread_tests FOLDERS linked
  LIBRARIES mini_broker::gtest mini_broker::virtual_time clock_waits test_support)
