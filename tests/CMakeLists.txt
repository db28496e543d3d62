add_subdirectory(script)
add_subdirectory(support)
add_subdirectory(unit)
