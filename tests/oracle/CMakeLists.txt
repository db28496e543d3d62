# Only ./dev conformance builds this.
add_executable(oracle_messages EXCLUDE_FROM_ALL print_messages.cpp)
mini_broker_configure(oracle_messages)
target_link_libraries(oracle_messages PRIVATE mini_broker_protocol_client)
