# Boost and nlohmann_json are compiled into our static libraries. Of two inline functions with one
# name the linker keeps either, so beside a user's other version or configuration each side would
# run parts of the other's. Our copies therefore have names of their own.
set(mini_broker_renamed boost boost_asio_detail_posix_thread_function nlohmann)

# The macro also changes the paths in Boost's computed includes, so Boost must be found by both.
get_target_property(boost_folders Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
string(REGEX REPLACE "\\$<BUILD_INTERFACE:([^>]*)>" "\\1" boost_folders "${boost_folders}")
find_path(mini_broker_boost_root boost/asio.hpp PATHS ${boost_folders} NO_DEFAULT_PATH NO_CACHE)
find_path(mini_broker_boost_root boost/asio.hpp NO_CACHE REQUIRED)
set(mini_broker_renamed_includes ${PROJECT_BINARY_DIR}/renamed)
file(MAKE_DIRECTORY ${mini_broker_renamed_includes})
file(CREATE_LINK ${mini_broker_boost_root}/boost ${mini_broker_renamed_includes}/mini_broker_boost SYMBOLIC)

function(mini_broker_use_private_names target)
  foreach(name IN LISTS mini_broker_renamed)
    target_compile_definitions(${target} PRIVATE ${name}=mini_broker_${name})
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${mini_broker_renamed_includes})
endfunction()
