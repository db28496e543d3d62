mini_broker_add_test(contracts_example FOLDERS .
  LIBRARIES mini_broker::contracts mini_broker::gtest test_support)
