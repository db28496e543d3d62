mini_broker_add_test(billing_example SHUFFLED FOLDERS .
  LIBRARIES mini_broker::gtest PkgConfig::rdkafka)

# The README's GoogleTest, which passes here by failing in the right way.
mini_broker_add_test(billing_demo FOLDERS demo LIBRARIES mini_broker::gtest PkgConfig::rdkafka)
target_sources(billing_demo PRIVATE billing_service.cpp)
set_tests_properties(billing_demo PROPERTIES
  PASS_REGULAR_EXPRESSION "billing.charges\\(\\)\n +Which is: 11.*was sent records 4-9 of orders/0")
