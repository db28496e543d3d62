set(has_clock MINI_BROKER_HAS_VIRTUAL_CLOCK=$<BOOL:${MINI_BROKER_HAS_VIRTUAL_CLOCK}>)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(module IN LISTS modules)
  string(REGEX REPLACE "^test_(.*)\\.py$" "program_\\1" name ${module})
  add_test(NAME ${name} COMMAND ${MINI_BROKER_TEST_PYTHON} -B -m unittest ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    TIMEOUT 300
    ENVIRONMENT "MINI_BROKER_PROGRAM=$<TARGET_FILE:mini_broker_program>;${has_clock}")
endforeach()
