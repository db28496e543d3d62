mini_broker_add_test(history_tests FOLDERS . LIBRARIES test_script)
