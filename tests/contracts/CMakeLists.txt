# Built only by ./dev conformance.
add_executable(write_pacts EXCLUDE_FROM_ALL write_pacts.cpp)
mini_broker_configure(write_pacts)
target_link_libraries(write_pacts PRIVATE mini_broker::contracts)
