mini_broker_add_test(security_tests FOLDERS . LIBRARIES mini_broker::gtest test_script test_support)
