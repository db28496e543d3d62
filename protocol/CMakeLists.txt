add_library(mini_broker_protocol STATIC)
add_library(mini_broker::protocol ALIAS mini_broker_protocol)
mini_broker_configure(mini_broker_protocol)
# codec/ is a unit of its own so that the primitives are not inlined into every field of every API.
mini_broker_add_folders(mini_broker_protocol . codec)
set_target_properties(mini_broker_protocol PROPERTIES EXPORT_NAME protocol)
target_link_libraries(mini_broker_protocol
  PRIVATE ZLIB::ZLIB Snappy::snappy PkgConfig::mini_broker_codecs)

if(MINI_BROKER_BUILD_TESTS)
  add_library(mini_broker_protocol_client STATIC)
  mini_broker_configure(mini_broker_protocol_client)
  mini_broker_add_folders(mini_broker_protocol_client client)
  target_link_libraries(mini_broker_protocol_client PUBLIC mini_broker_protocol)
endif()
