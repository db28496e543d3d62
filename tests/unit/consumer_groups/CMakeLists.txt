mini_broker_add_test(consumer_groups_test FOLDERS . LIBRARIES test_script test_support mini_broker::gtest)
