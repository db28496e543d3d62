find_package(CLI11 2.1 CONFIG REQUIRED)

add_executable(mini_broker_program)
add_executable(mini_broker::program ALIAS mini_broker_program)
mini_broker_configure(mini_broker_program)
mini_broker_add_folders(mini_broker_program .)
set_target_properties(mini_broker_program PROPERTIES OUTPUT_NAME mini-broker EXPORT_NAME program)
target_compile_definitions(mini_broker_program PRIVATE MINI_BROKER_VERSION="${PROJECT_VERSION}")
target_link_libraries(mini_broker_program PRIVATE mini_broker_control CLI11::CLI11 fmt::fmt)
