mini_broker_add_test(billing_example FOLDERS . LIBRARIES mini_broker::gtest PkgConfig::rdkafka)
