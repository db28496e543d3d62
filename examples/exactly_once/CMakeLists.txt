mini_broker_add_test(exactly_once_example SHUFFLED FOLDERS .
  LIBRARIES mini_broker::gtest test_support)
