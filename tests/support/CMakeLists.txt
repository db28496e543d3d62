pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET GLOBAL rdkafka)

add_library(test_support STATIC)
mini_broker_configure(test_support)
mini_broker_add_folders(test_support .)
target_include_directories(test_support PUBLIC
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/mini_broker/include)
target_link_libraries(test_support PUBLIC PkgConfig::rdkafka Threads::Threads)
