# Built only by ./dev bench.
add_executable(core_bench EXCLUDE_FROM_ALL)
mini_broker_configure(core_bench)
mini_broker_add_folders(core_bench core)
target_link_libraries(core_bench
  PRIVATE mini_broker::broker mini_broker_protocol_client test_support fmt::fmt ${CMAKE_DL_LIBS})
add_subdirectory(contracts)
