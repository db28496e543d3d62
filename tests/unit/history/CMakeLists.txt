mini_broker_add_test(history_tests FOLDERS . LIBRARIES mini_broker_broker)
