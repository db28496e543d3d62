mini_broker_add_test(orders_example FOLDERS . LIBRARIES mini_broker::gtest test_support)
