add_subdirectory(protocol)
add_subdirectory(transactions)
