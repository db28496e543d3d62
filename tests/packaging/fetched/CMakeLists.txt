cmake_minimum_required(VERSION 3.25)
project(billing CXX)

include(FetchContent)
FetchContent_Declare(mini_broker GIT_REPOSITORY ${MINI_BROKER_URL} GIT_TAG main)
FetchContent_MakeAvailable(mini_broker)

# A GoogleTest of the project's own, in the order that is hardest to get right.
if(OWN_GOOGLETEST)
  FetchContent_Declare(googletest SOURCE_DIR ${OWN_GOOGLETEST})
  FetchContent_MakeAvailable(googletest)
endif()

include(../programs.cmake)
