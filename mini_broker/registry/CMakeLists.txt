add_library(mini_broker_registry STATIC)
add_library(mini_broker::registry ALIAS mini_broker_registry)
mini_broker_configure(mini_broker_registry)
mini_broker_add_folders(mini_broker_registry . formats protobuf)
mini_broker_optimise_lightly(mini_broker_registry . formats protobuf)
set_target_properties(mini_broker_registry PROPERTIES EXPORT_NAME registry)
target_link_libraries(mini_broker_registry
  PUBLIC mini_broker::broker
  PRIVATE mini_broker_http $<BUILD_INTERFACE:fmt::fmt> PkgConfig::mini_broker_re2
          $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
include(protobuf/protobuf.cmake)
if(MINI_BROKER_INSTALL AND mini_broker_protobuf_FOUND)
  install(TARGETS mini_broker_registry EXPORT mini_broker-targets)
else()
  set_target_properties(mini_broker_registry PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
