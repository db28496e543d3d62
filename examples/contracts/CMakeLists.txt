mini_broker_add_test(contracts_example FOLDERS .
  LIBRARIES mini_broker::contracts mini_broker::gtest mini_broker::registry test_support)
