# Adds the virtual clock to the library `target`, and makes mini_broker::virtual_time.
include(CheckCXXSourceCompiles)

# The hooks need only glibc. They run before a sanitizer is ready, and define what fortifying would.
function(mini_broker_add_hooks target)
  mini_broker_configure(${target})
  mini_broker_add_folders(${target} runs/clock/hooks)
  target_compile_options(${target} PRIVATE
    -O2 -fno-exceptions -fno-rtti -fno-sanitize=all -fno-lto -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS
    -U_GLIBCXX_DEBUG -U_FILE_OFFSET_BITS -U_TIME_BITS)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

function(mini_broker_add_virtual_clock target)
  set(CMAKE_REQUIRED_QUIET ON)
  check_cxx_source_compiles("
    #include <unistd.h>
    #if !defined(__linux__) || !defined(__LP64__) || defined(MINI_BROKER_POSIX_ONLY) || !__GLIBC_PREREQ(2, 30)
    #error
    #elif !defined(__x86_64__) && !defined(__aarch64__)
    #error
    #endif
    int main() {}" MINI_BROKER_HAS_VIRTUAL_CLOCK)
  if(MINI_BROKER_HAS_VIRTUAL_CLOCK)
    mini_broker_add_folders(${target} runs/clock)

    add_library(mini_broker_hooks MODULE EXCLUDE_FROM_ALL)
    mini_broker_add_hooks(mini_broker_hooks)
    target_compile_definitions(mini_broker_hooks PRIVATE MINI_BROKER_PRELOADED)
    target_link_options(mini_broker_hooks PRIVATE -s -fno-sanitize=all LINKER:--as-needed,-z,defs)
    target_link_libraries(mini_broker_hooks PRIVATE ${CMAKE_DL_LIBS} Threads::Threads rt)
    set(embedded ${CMAKE_CURRENT_BINARY_DIR}/generated/hooks_library.cpp)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake)
    add_custom_command(OUTPUT ${embedded} DEPENDS mini_broker_hooks ${script}
      COMMAND ${CMAKE_COMMAND} -DINPUT=$<TARGET_FILE:mini_broker_hooks> -DOUTPUT=${embedded} -P ${script})
    target_sources(${target} PRIVATE ${embedded})

    add_library(mini_broker_virtual_time STATIC)
    mini_broker_add_hooks(mini_broker_virtual_time)
    target_link_libraries(mini_broker_virtual_time PRIVATE ${CMAKE_DL_LIBS})
    # Nothing names the hooks but a weak reference, which alone would not link them.
    target_link_options(mini_broker_virtual_time INTERFACE LINKER:-u,mini_broker_linked_hooks)
  else()
    mini_broker_add_folders(${target} runs/clock/absent)
    add_library(mini_broker_virtual_time INTERFACE)
  endif()
  add_library(mini_broker::virtual_time ALIAS mini_broker_virtual_time)
  set_target_properties(mini_broker_virtual_time PROPERTIES EXPORT_NAME virtual_time)
endfunction()
