mini_broker_add_test(worker_pool_example FOLDERS . LIBRARIES mini_broker::gtest test_support)
