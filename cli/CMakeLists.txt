ledge_library(cli USES sweeps report LINKS CLI11::CLI11)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS LEDGE_VERSION="${PROJECT_VERSION}")

add_executable(ledge main.cpp)
target_link_libraries(ledge PRIVATE ledge_cli)
set_target_properties(ledge PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
