# Built only by ./dev bench.
add_executable(core_bench EXCLUDE_FROM_ALL)
mini_broker_configure(core_bench)
mini_broker_add_folders(core_bench core)
target_link_libraries(core_bench
  PRIVATE mini_broker::broker mini_broker_protocol_client test_support fmt::fmt ${CMAKE_DL_LIBS})
add_subdirectory(contracts)

add_executable(explore_bench EXCLUDE_FROM_ALL)
mini_broker_configure(explore_bench)
mini_broker_add_folders(explore_bench explore)
target_link_libraries(explore_bench PRIVATE explore_cases fmt::fmt)
