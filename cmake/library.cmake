# ledge_generated(<folder> <name> <file>...)
# Adds the outputs of custom commands to ledge_<folder>. A target of their own lets them run at once. Otherwise they,
# and so the whole folder, would wait until every folder that it uses was built.
function(ledge_generated folder name)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_BINARY_DIR}/ OUTPUT_VARIABLE files)
  add_custom_target(ledge_${folder}_${name} DEPENDS ${files})
  add_dependencies(ledge_${folder} ledge_${folder}_${name})
  target_sources(ledge_${folder} PRIVATE ${files})
  set_source_files_properties(${files} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
endfunction()

# ledge_library(<folder> [USES <folder>...] [LINKS <third-party target>...] [OPTIONAL <subfolder>])
# Builds the current folder as ledge_<folder>. It may include only the folders that it USES, and those that they use.
# The OPTIONAL subfolder is left to ledge_optional.
function(ledge_library folder)
  cmake_parse_arguments(ARG "" "OPTIONAL" "USES;LINKS" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")

  set(allowed ${folder})
  foreach(used ${ARG_USES})
    get_target_property(inherited ledge_${used} LEDGE_FOLDERS)
    list(APPEND allowed ${inherited})
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  list(JOIN allowed "," allowed_text)
  set(check ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
  add_custom_command(OUTPUT includes.checked
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DALLOWED=${allowed_text} -P ${check}
    COMMAND ${CMAKE_COMMAND} -E touch includes.checked
    DEPENDS ${sources} ${check} VERBATIM)

  if(ARG_OPTIONAL)
    file(GLOB_RECURSE optional_sources ${ARG_OPTIONAL}/*.cpp)
    list(REMOVE_ITEM sources ${optional_sources})
  endif()
  add_library(ledge_${folder} STATIC ${sources})
  ledge_generated(${folder} includes includes.checked)
  set_target_properties(ledge_${folder} PROPERTIES LEDGE_FOLDERS "${allowed}" LINKER_LANGUAGE CXX)
  target_include_directories(ledge_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
  list(TRANSFORM ARG_USES PREPEND ledge_)
  target_link_libraries(ledge_${folder} PUBLIC ${ARG_USES} PRIVATE ${ARG_LINKS})
endfunction()

# ledge_stand_in(<folder> <subfolder> <option>)
# With the option off, the subfolder's left_out.cpp stands in for it.
function(ledge_stand_in folder subfolder option)
  if(NOT ${option})
    target_sources(ledge_${folder} PRIVATE ${subfolder}/left_out.cpp)
  elseif(LEDGE_TESTS)
    # Compiled though unused, so that it keeps up with the declarations that it defines.
    add_library(ledge_without_${subfolder} OBJECT ${subfolder}/left_out.cpp)
    target_link_libraries(ledge_without_${subfolder} PRIVATE ledge_${folder})
    target_compile_options(ledge_without_${subfolder} PRIVATE
      $<$<CXX_COMPILER_ID:GNU>:-Werror=missing-declarations> $<$<CXX_COMPILER_ID:Clang>:-Werror=missing-prototypes>)
  endif()
endfunction()

# ledge_optional(<folder> <subfolder> <option> <third-party target>...)
# Builds the subfolder as ledge_<subfolder>, a part of ledge_<folder>, or else its stand-in.
function(ledge_optional folder subfolder option)
  ledge_stand_in(${folder} ${subfolder} ${option})
  if(${option})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${subfolder}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/left_out\\.cpp$")
    add_library(ledge_${subfolder} STATIC ${sources})
    target_link_libraries(ledge_${subfolder} PRIVATE ledge_${folder} ${ARGN})
    target_link_libraries(ledge_${folder} PRIVATE ledge_${subfolder})
  endif()
endfunction()

# ledge_never_calls(<folder> <regular expression>...)
# Fails the build when the folder's library refers to a function whose qualified name starts with one of these.
function(ledge_never_calls folder)
  if(MSVC OR NOT CMAKE_NM)
    return()
  endif()
  list(JOIN ARGN "," names)
  add_custom_command(TARGET ledge_${folder} POST_BUILD
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:ledge_${folder}> -DNAMES=${names}
            -P ${PROJECT_SOURCE_DIR}/cmake/check_calls.cmake VERBATIM)
endfunction()

# ledge_never_includes(<folder> <forbidden folder> <folder>...)
# Fails the build of the first folder's library when any of the last folders includes the forbidden one, even indirectly.
function(ledge_never_includes folder forbidden)
  set(script ${PROJECT_SOURCE_DIR}/cmake/check_independence.cmake)
  list(JOIN ARGN "," folders)
  add_custom_command(TARGET ledge_${folder} POST_BUILD
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFOLDERS=${folders} -DFORBIDDEN=${forbidden} -P ${script}
    VERBATIM)
endfunction()

# ledge_embed(<folder> <function> <file>...)
# Defines `std::span<const EmbeddedFile> ledge::<function>()`, which holds the files.
function(ledge_embed folder function)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  add_custom_command(OUTPUT ${function}.cpp
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} "-DFILES=${ARGN}" -P ${script}
    DEPENDS ${ARGN} ${script} VERBATIM)
  ledge_generated(${folder} ${function} ${function}.cpp)
endfunction()

# ledge_embed_parsed(<folder> <function> <YAML file>...)
# The same for the files' parsed trees, as support/parsed_yaml.hpp packs them.
function(ledge_embed_parsed folder function)
  set(packed "")
  if(TARGET pack_yaml)
    list(TRANSFORM ARGN REPLACE ".*/" ${CMAKE_CURRENT_BINARY_DIR}/ OUTPUT_VARIABLE packed)
    add_custom_command(OUTPUT ${packed} COMMAND pack_yaml . ${ARGN} DEPENDS pack_yaml ${ARGN} VERBATIM)
  endif()
  ledge_embed(${folder} ${function} ${packed})
endfunction()
