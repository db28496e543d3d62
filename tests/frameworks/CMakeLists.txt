foreach(framework catch2 doctest)
  add_executable(${framework}_cases cases.cpp ../../examples/billing/billing_service.cpp)
  mini_broker_configure(${framework}_cases)
  # Both use __COUNTER__, which is no standard C++.
  target_compile_options(${framework}_cases PRIVATE -Wno-pedantic)
  target_link_libraries(${framework}_cases PRIVATE mini_broker::${framework} PkgConfig::rdkafka)
  add_test(NAME ${framework} COMMAND ${MINI_BROKER_TEST_PYTHON} -B -m unittest test_frameworks
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${framework} PROPERTIES
    TIMEOUT 300 ENVIRONMENT CASES=$<TARGET_FILE:${framework}_cases>)
endforeach()
target_compile_definitions(doctest_cases PRIVATE WITH_DOCTEST)
