mini_broker_add_test(worker_pool_example SHUFFLED FOLDERS .
  LIBRARIES mini_broker::gtest test_support)
