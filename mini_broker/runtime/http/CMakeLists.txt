add_library(mini_broker_http STATIC)
mini_broker_configure(mini_broker_http)
mini_broker_add_folders(mini_broker_http .)
set_target_properties(mini_broker_http PROPERTIES EXPORT_NAME http)
target_link_libraries(mini_broker_http
  PUBLIC mini_broker::broker
  PRIVATE $<BUILD_INTERFACE:fmt::fmt> $<BUILD_INTERFACE:Boost::headers>
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
if(NOT MINI_BROKER_INSTALL)
  set_target_properties(mini_broker_http PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
