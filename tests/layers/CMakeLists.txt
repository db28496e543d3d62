add_test(NAME layers COMMAND ${MINI_BROKER_TEST_PYTHON} -B -m unittest test_layers
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
