mini_broker_add_test(wire_tests FOLDERS .
  LIBRARIES mini_broker::gtest mini_broker_protocol_client test_support)
