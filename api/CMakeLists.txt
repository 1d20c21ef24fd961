ledge_library(api USES cli LINKS nlohmann_json::nlohmann_json)
target_include_directories(ledge_api PUBLIC include)

# It holds all the other folders, so a program that finds it needs none of their dependencies' headers.
add_library(ledge_shared SHARED)
target_link_libraries(ledge_shared PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,ledge_api>)
target_sources(ledge_shared PRIVATE include/ledge/ledge.hpp)
target_include_directories(ledge_shared INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(ledge_shared INTERFACE cxx_std_17)
set_target_properties(ledge_shared PROPERTIES
  OUTPUT_NAME ledge EXPORT_NAME ledge VERSION ${PROJECT_VERSION} SOVERSION 1 LINKER_LANGUAGE CXX)
