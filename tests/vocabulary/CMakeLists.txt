add_executable(print_samples print_samples.cpp samples.cpp)
mini_broker_configure(print_samples)
target_link_libraries(print_samples PRIVATE mini_broker::broker)
add_custom_command(OUTPUT printed.inc printed.py printed.java printed.go printed.json
                   COMMAND print_samples ${CMAKE_CURRENT_BINARY_DIR} DEPENDS print_samples)
configure_file(printed_rules.cpp.in printed_rules.cpp COPYONLY)

mini_broker_add_test(vocabulary_tests LIBRARIES mini_broker::broker test_script)
target_sources(vocabulary_tests PRIVATE
  vocabulary_test.cpp samples.cpp ${CMAKE_CURRENT_BINARY_DIR}/printed_rules.cpp printed.inc)

add_test(NAME generator COMMAND ${MINI_BROKER_TEST_PYTHON} -B -m unittest test_generator
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(generator PROPERTIES ENVIRONMENT
  "PRINTED=${CMAKE_CURRENT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/fixtures/python")
