find_package(SQLite3 3.35 REQUIRED)

add_library(mini_broker_store STATIC)
mini_broker_configure(mini_broker_store)
mini_broker_add_folders(mini_broker_store .)
target_link_libraries(mini_broker_store
  PUBLIC mini_broker::broker
  PRIVATE mini_broker_protocol PkgConfig::mini_broker_codecs SQLite::SQLite3 fmt::fmt)
