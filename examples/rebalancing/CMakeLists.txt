mini_broker_add_test(rebalancing_example FOLDERS . LIBRARIES mini_broker::gtest test_support)
