# Built only by ./dev bench.
add_executable(core_bench EXCLUDE_FROM_ALL)
mini_broker_configure(core_bench)
mini_broker_add_folders(core_bench core)
target_link_libraries(core_bench
  PRIVATE mini_broker::broker mini_broker_protocol_client test_support fmt::fmt ${CMAKE_DL_LIBS})
add_subdirectory(contracts)

# Apart from the others, whose calls the hooks would slow.
add_executable(clock_bench EXCLUDE_FROM_ALL core/outside_peer.cpp core/sides.cpp core/timing.cpp)
mini_broker_configure(clock_bench)
mini_broker_add_folders(clock_bench clock)
target_link_libraries(clock_bench PRIVATE mini_broker::broker mini_broker::virtual_time
                      mini_broker_protocol_client test_support fmt::fmt ${CMAKE_DL_LIBS})

add_executable(explore_bench EXCLUDE_FROM_ALL)
mini_broker_configure(explore_bench)
mini_broker_add_folders(explore_bench explore)
target_link_libraries(explore_bench PRIVATE explore_cases mini_broker::virtual_time fmt::fmt)
