ledge_library(analysis USES compiler sim LINKS Eigen3::Eigen nlohmann_json::nlohmann_json)
if(LEDGE_SYSTEMC)
  add_dependencies(ledge_analysis ledge_systemc_module)
endif()
