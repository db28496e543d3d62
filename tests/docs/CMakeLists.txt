find_program(MINI_BROKER_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)

add_test(NAME docs COMMAND ${MINI_BROKER_TEST_PYTHON} -B -m unittest test_docs
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
