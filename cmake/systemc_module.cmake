# Builds sim/systemc as a module, and gives ledge_sim the loader that opens it. Tests may link ledge_systemc instead.
file(GLOB sources CONFIGURE_DEPENDS systemc/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(left_out|loader)\\.cpp$")
add_library(ledge_systemc OBJECT ${sources})
target_link_libraries(ledge_systemc PUBLIC ledge_sim PkgConfig::SystemC)
target_include_directories(ledge_systemc PUBLIC systemc/include)

add_library(ledge_systemc_module MODULE)
target_link_libraries(ledge_systemc_module PRIVATE ledge_systemc)
set_target_properties(ledge_systemc_module PROPERTIES
  OUTPUT_NAME ledge_engine_systemc LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BUILD_RPATH}
  INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)

list(GET SystemC_LINK_LIBRARIES 0 library)
execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${library} OUTPUT_VARIABLE headers)
string(REGEX MATCH "SONAME +([^\n]+)" soname "${headers}")
target_sources(ledge_sim PRIVATE systemc/loader.cpp)
set_source_files_properties(systemc/loader.cpp PROPERTIES COMPILE_DEFINITIONS
  "LEDGE_SYSTEMC_MODULE=\"libledge_engine_systemc.so\";LEDGE_SYSTEMC_LIBRARY=\"${CMAKE_MATCH_1}\"")
target_link_libraries(ledge_sim PRIVATE ${CMAKE_DL_LIBS})
