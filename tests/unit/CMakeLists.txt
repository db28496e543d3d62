add_subdirectory(protocol)
add_subdirectory(transactions)
add_subdirectory(core)
