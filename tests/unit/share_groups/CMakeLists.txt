mini_broker_add_test(share_groups_test FOLDERS . LIBRARIES test_script mini_broker::gtest)
