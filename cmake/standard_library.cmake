include(CheckCXXSourceCompiles)

# libc++ 18 and 19, and so Apple's of those years, have std::jthread only behind a flag. Our public
# headers use std::stop_token, so whatever links the target gets the flag too.
function(mini_broker_require_jthread target)
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(program "#include <thread>\nstd::jthread thread;")
  check_cxx_source_compiles("${program}" MINI_BROKER_HAS_JTHREAD)
  if(MINI_BROKER_HAS_JTHREAD)
    return()
  endif()
  set(CMAKE_REQUIRED_FLAGS -fexperimental-library)
  check_cxx_source_compiles("${program}" MINI_BROKER_HAS_EXPERIMENTAL_JTHREAD)
  if(NOT MINI_BROKER_HAS_EXPERIMENTAL_JTHREAD)
    message(FATAL_ERROR "mini-broker needs std::jthread: use libstdc++ 12, libc++ 18 or later")
  endif()
  target_compile_options(${target} PUBLIC -fexperimental-library)
endfunction()
