mini_broker_add_test(acl_tests FOLDERS . LIBRARIES test_script)
