mini_broker_add_test(core_tests FOLDERS . LIBRARIES test_script)
