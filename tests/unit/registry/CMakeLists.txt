mini_broker_add_test(registry_tests FOLDERS . LIBRARIES mini_broker::gtest mini_broker::registry)
