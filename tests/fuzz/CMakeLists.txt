add_library(fuzz_targets STATIC)
mini_broker_configure(fuzz_targets)
mini_broker_add_folders(fuzz_targets broker documents)
target_link_libraries(fuzz_targets
  PUBLIC test_script
  PRIVATE mini_broker::contracts mini_broker::registry nlohmann_json::nlohmann_json)

mini_broker_add_test(fuzz_tests FOLDERS seeded LIBRARIES fuzz_targets)

# Only ./dev fuzz builds this, with clang.
add_executable(fuzzer EXCLUDE_FROM_ALL main.cpp)
mini_broker_configure(fuzzer)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
