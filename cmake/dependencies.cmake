# Each version is a minimum. A target that an enclosing project already has is kept, so that one
# program never holds two copies of a library.
find_package(Threads REQUIRED)
if(NOT TARGET Boost::headers)
  find_package(Boost 1.74 CONFIG REQUIRED)
endif()
if(NOT TARGET fmt::fmt)
  find_package(fmt 9 REQUIRED)
endif()
if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.11 REQUIRED)
endif()
find_package(ZLIB REQUIRED)
find_package(Snappy CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
set(mini_broker_codec_modules liblz4 libzstd libisal)
pkg_check_modules(mini_broker_codecs REQUIRED IMPORTED_TARGET GLOBAL ${mini_broker_codec_modules})
pkg_check_modules(mini_broker_re2 REQUIRED IMPORTED_TARGET GLOBAL re2)

if(NOT TARGET GTest::gmock
   AND (MINI_BROKER_BUILD_TESTS OR (MINI_BROKER_BUILD_GTEST AND MINI_BROKER_INSTALL)))
  find_package(GTest 1.12 CONFIG REQUIRED)
endif()

# Links a library to GoogleTest. An enclosing project may bring its own GoogleTest after it has added
# this one, or never use the library, so the search waits until that project is configured.
function(mini_broker_link_gtest target)
  if(TARGET GTest::gmock)
    target_link_libraries(${target} PUBLIC GTest::gmock GTest::gtest)
  else()
    cmake_language(EVAL CODE
      "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL mini_broker_find_gtest ${target})")
  endif()
  if(NOT MINI_BROKER_INSTALL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

function(mini_broker_find_gtest target)
  if(NOT TARGET GTest::gmock)
    find_package(GTest 1.12 CONFIG QUIET)
  endif()
  if(TARGET GTest::gmock)
    mini_broker_link_gtest(${target})
  else()
    message(STATUS "mini_broker::gtest cannot be built: GoogleTest 1.12 with gMock was not found")
  endif()
endfunction()
