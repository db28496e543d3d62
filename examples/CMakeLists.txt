add_subdirectory(billing)
