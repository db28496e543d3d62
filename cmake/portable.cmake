# The target mini_broker_portable links the program's objects again, with every library but glibc
# inside. It leaves the program and its licences in portable/, for the wheel and the jar.

# The archives that are linked in, and the Debian packages whose code that puts in the program.
set(portable_archives ssl crypto sqlite3 re2 pcre2-8 protobuf snappy lz4 zstd z)
set(portable_packages
  libssl-dev libsqlite3-dev libre2-dev libpcre2-dev libsnappy-dev liblz4-dev libzstd-dev zlib1g-dev
  libprotobuf-dev libfmt-dev libboost1.74-dev nlohmann-json3-dev libcli11-dev libstdc++6)

# Adds to a list our static libraries that the target links, directly or not.
function(mini_broker_collect_archives target list)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  foreach(library IN LISTS libraries)
    if(TARGET ${library} AND library MATCHES "^mini_broker")
      get_target_property(type ${library} TYPE)
      if(type STREQUAL STATIC_LIBRARY)
        list(APPEND ${list} $<TARGET_FILE:${library}>)
        mini_broker_collect_archives(${library} ${list})
      endif()
    endif()
  endforeach()
  list(REMOVE_DUPLICATES ${list})
  return(PROPAGATE ${list})
endfunction()

function(mini_broker_write_licences file)
  set(sources ${portable_packages})
  list(TRANSFORM sources REPLACE "(.+)" "/usr/share/doc/\\1/copyright")
  # Debian's files refer to these and do not repeat them.
  list(APPEND sources /usr/share/common-licenses/Apache-2.0 /usr/share/common-licenses/GPL-3)
  set(all "The mini-broker program contains code of the libraries below. Where one offers a choice of
licences, the permissive one applies. GCC's libraries come under the GCC Runtime Library Exception.\n")
  foreach(source IN LISTS sources)
    file(READ ${source} text)
    string(APPEND all "\n======== ${source} ========\n\n${text}")
  endforeach()
  file(WRITE ${file} "${all}")
endfunction()

set(portable_folder ${PROJECT_BINARY_DIR}/portable)
add_executable(mini_broker_portable EXCLUDE_FROM_ALL $<TARGET_OBJECTS:mini_broker_program>)
mini_broker_configure(mini_broker_portable)
mini_broker_add_folders(mini_broker_portable mini_broker/cli/portable)
set_target_properties(mini_broker_portable PROPERTIES
  OUTPUT_NAME mini-broker RUNTIME_OUTPUT_DIRECTORY ${portable_folder})
add_dependencies(mini_broker_portable mini_broker_program)

mini_broker_collect_archives(mini_broker_program portable_own_archives)
list(TRANSFORM portable_archives REPLACE "(.+)" "-l:lib\\1.a")
target_link_libraries(mini_broker_portable PRIVATE
  -Wl,--start-group ${portable_own_archives} ${portable_archives} -Wl,--end-group Threads::Threads)
target_link_options(mini_broker_portable PRIVATE
  -static-libstdc++ -static-libgcc LINKER:--as-needed,--gc-sections,--strip-all)
set_target_properties(mini_broker_portable PROPERTIES LINK_DEPENDS "${portable_own_archives}")

mini_broker_write_licences(${portable_folder}/LICENSES-THIRD-PARTY.txt)
configure_file(LICENSE ${portable_folder}/LICENSE COPYONLY)
