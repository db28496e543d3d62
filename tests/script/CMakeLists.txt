add_library(test_script STATIC)
mini_broker_configure(test_script)
mini_broker_add_folders(test_script .)
target_link_libraries(test_script PUBLIC mini_broker::broker mini_broker_protocol_client fmt::fmt)
