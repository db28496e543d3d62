mini_broker_add_test(contracts_tests FOLDERS .
  LIBRARIES mini_broker::contracts mini_broker::registry test_support nlohmann_json::nlohmann_json)
# The specification's cases are a test of their own, so that CTest lists them as skipped.
set_tests_properties(contracts_tests PROPERTIES ENVIRONMENT GTEST_FILTER=-PactSpecification.*)
add_test(NAME pact_specification COMMAND contracts_tests --gtest_filter=PactSpecification.*)
set_tests_properties(pact_specification PROPERTIES SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
