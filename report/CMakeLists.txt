ledge_library(report USES sweeps LINKS nlohmann_json::nlohmann_json)
