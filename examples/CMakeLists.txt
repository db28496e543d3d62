add_subdirectory(billing)
add_subdirectory(exactly_once)
