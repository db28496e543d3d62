# The benchmark explores these too.
add_library(explore_cases STATIC ../exactly_once/invoice_service.cpp)
mini_broker_configure(explore_cases)
mini_broker_add_folders(explore_cases cases)
target_link_libraries(explore_cases PUBLIC mini_broker::gtest test_support)

mini_broker_add_test(explore_example FOLDERS . LIBRARIES explore_cases)
target_sources(explore_example PRIVATE ../billing/billing_service.cpp)
