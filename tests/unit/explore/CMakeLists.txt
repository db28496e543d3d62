mini_broker_add_test(explore_tests FOLDERS . LIBRARIES mini_broker::gtest test_support)
