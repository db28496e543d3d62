add_library(mini_broker_contracts STATIC)
add_library(mini_broker::contracts ALIAS mini_broker_contracts)
mini_broker_configure(mini_broker_contracts)
mini_broker_add_folders(mini_broker_contracts matching pacts topics)
mini_broker_optimise_lightly(mini_broker_contracts pacts topics)
set_target_properties(mini_broker_contracts PROPERTIES EXPORT_NAME contracts)
target_include_directories(mini_broker_contracts PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(mini_broker_contracts
  PUBLIC mini_broker_broker
  PRIVATE $<BUILD_INTERFACE:fmt::fmt> PkgConfig::mini_broker_pcre2
          $<BUILD_INTERFACE:Boost::headers>
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
if(NOT MINI_BROKER_INSTALL)
  set_target_properties(mini_broker_contracts PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
