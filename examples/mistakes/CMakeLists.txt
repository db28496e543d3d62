mini_broker_add_test(mistakes_example FOLDERS . LIBRARIES mini_broker::gtest test_support)
