ledge_library(cli USES api LINKS CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS LEDGE_VERSION="${PROJECT_VERSION}")

add_executable(ledge main.cpp)
target_link_libraries(ledge PRIVATE ledge_cli)
set_target_properties(ledge PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(EMSCRIPTEN)
  return()
endif()

# libledge is the typed API and the command line, which ledge::run needs. It holds all the other folders too, so a
# program that finds it needs none of their dependencies' headers.
add_library(ledge_shared SHARED $<TARGET_OBJECTS:ledge_cli> $<TARGET_OBJECTS:ledge_api>)
target_link_libraries(ledge_shared PRIVATE ledge_cli)
target_include_directories(ledge_shared INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/api/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(ledge_shared INTERFACE cxx_std_17)
set_target_properties(ledge_shared PROPERTIES
  OUTPUT_NAME ledge EXPORT_NAME ledge VERSION ${PROJECT_VERSION} SOVERSION 1 LINKER_LANGUAGE CXX)
