# ledge_library(<folder> [USES <folder>...] [LINKS <third-party target>...])
# Builds the current folder as ledge_<folder>. It may include only the folders that it USES, and those that they use.
function(ledge_library folder)
  cmake_parse_arguments(ARG "" "" "USES;LINKS" ${ARGN})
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

  add_library(ledge_${folder} STATIC ${sources} includes.checked)
  set_target_properties(ledge_${folder} PROPERTIES LEDGE_FOLDERS "${allowed}" LINKER_LANGUAGE CXX)
  target_include_directories(ledge_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
  list(TRANSFORM ARG_USES PREPEND ledge_)
  target_link_libraries(ledge_${folder} PUBLIC ${ARG_USES} PRIVATE ${ARG_LINKS})
endfunction()

# ledge_embed(<folder> <function> <file>...)
# Defines `std::span<const EmbeddedFile> ledge::<function>()`, which holds the files.
function(ledge_embed folder function)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  add_custom_command(OUTPUT ${function}.cpp
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} "-DFILES=${ARGN}" -P ${script}
    DEPENDS ${ARGN} ${script} VERBATIM)
  target_sources(ledge_${folder} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
endfunction()
