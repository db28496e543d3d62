add_library(mini_broker_broker STATIC)
add_library(mini_broker::broker ALIAS mini_broker_broker)
mini_broker_configure(mini_broker_broker)
mini_broker_add_folders(mini_broker_broker
  base base/http base/json
  model model/json
  analysis analysis/page analysis/trace
  core core/faults core/faults/actions core/groups core/handlers core/log core/security
  core/share core/topology core/transactions core/wire
  runtime runtime/net
  runs runs/explore runs/fixture)
mini_broker_optimise_lightly(mini_broker_broker
  base base/http model analysis analysis/page analysis/trace core/faults/actions core/security
  core/share core/transactions runtime runs runs/explore runs/fixture)
mini_broker_require_jthread(mini_broker_broker)
include(analysis/page/embed.cmake)
mini_broker_embed_page(mini_broker_broker)
include(runs/clock/clock.cmake)
mini_broker_add_virtual_clock(mini_broker_broker)
set_target_properties(mini_broker_broker PROPERTIES EXPORT_NAME broker)
target_include_directories(mini_broker_broker PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(mini_broker_broker
  PUBLIC Threads::Threads
  PRIVATE mini_broker_protocol $<BUILD_INTERFACE:fmt::fmt> $<INSTALL_INTERFACE:mini_broker::fmt>
          PkgConfig::mini_broker_re2 OpenSSL::SSL OpenSSL::Crypto
          $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
