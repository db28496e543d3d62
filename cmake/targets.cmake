# Gives one of our targets its language level, warnings and include root.
function(mini_broker_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  mini_broker_use_private_names(${target})
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    POSITION_INDEPENDENT_CODE ON
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
    UNITY_BUILD ON
    UNITY_BUILD_MODE GROUP)
  if(MINI_BROKER_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE
      -Wall -Wextra -Wpedantic -Werror -Wno-missing-field-initializers)
  endif()
endfunction()

# Adds the sources of some folders to a target. Each folder compiles as one unit, which parses the
# heavy headers once, so file-local names must be unique within a folder.
function(mini_broker_add_folders target)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp)
    string(MAKE_C_IDENTIFIER ${folder} unit)
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${unit})
  endforeach()
endfunction()

# Compiles these folders of a target at -O1 where the build type asks for more. That takes a quarter
# less time, so it suits what is off the paths that records take.
function(mini_broker_optimise_lightly target)
  foreach(folder IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER ${folder} unit)
    # Options on the sources themselves would take them out of their unit.
    set_source_files_properties(
      ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${unit}_cxx.cxx
      PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
  endforeach()
endfunction()

# A GoogleTest program made of the sources in some folders. CTest runs it as one test, and with
# SHUFFLED it runs the cases twice, in seeded random orders.
function(mini_broker_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SHUFFLED" "" "FOLDERS;LIBRARIES")
  add_executable(${name})
  mini_broker_configure(${name})
  mini_broker_add_folders(${name} ${arg_FOLDERS})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main fmt::fmt)
  set(options "")
  if(arg_SHUFFLED)
    set(options --gtest_repeat=2 --gtest_shuffle --gtest_random_seed=1)
  endif()
  add_test(NAME ${name} COMMAND ${name} ${options})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()
