add_executable(contracts_bench EXCLUDE_FROM_ALL main.cpp)
mini_broker_configure(contracts_bench)
target_link_libraries(contracts_bench
  PRIVATE mini_broker::contracts fmt::fmt nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
