mini_broker_add_test(guest_tests FOLDERS .
  LIBRARIES mini_broker::gtest mini_broker::registry mini_broker_protocol_client test_support ${CMAKE_DL_LIBS})
