add_library(mini_broker_control STATIC)
mini_broker_configure(mini_broker_control)
mini_broker_add_folders(mini_broker_control .)
target_link_libraries(mini_broker_control
  PUBLIC mini_broker_http mini_broker::contracts mini_broker::registry nlohmann_json::nlohmann_json
  PRIVATE Boost::headers fmt::fmt Threads::Threads)
