ledge_library(report USES sweeps LINKS nlohmann_json::nlohmann_json)

file(GLOB schemas CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/schemas/*.json)
ledge_embed(report schema_files ${schemas})
