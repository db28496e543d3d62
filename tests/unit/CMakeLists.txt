add_subdirectory(consumer_groups)
add_subdirectory(protocol)
add_subdirectory(transactions)
add_subdirectory(core)
