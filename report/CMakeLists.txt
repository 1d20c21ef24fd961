ledge_library(report USES advice LINKS nlohmann_json::nlohmann_json)

# A report is handed results. It evaluates nothing, loads nothing, and opens no file.
ledge_never_calls(report
  "ledge::(evaluate|explain|compare|advise|calibrate|simulate|compile_|co_compile|apply_mapping|find_changes)"
  "ledge::(run_|load_|read_|check_|rank_|merge_|parse_model|largest_part|parallel_for)"
  "ledge::(Compiler|ExplainedPoint|RowEvaluator|SweepCsvFile|Output|MappedFile|TextFile)::"
  "ledge::(Model::resize|Request::(single_|hardware)|Space::(Space|evaluate_at|explain_between)|Sweep::Sweep)"
  "std::basic_(filebuf|[io]?fstream)|fopen|tmpfile")

file(GLOB schemas CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/schemas/*.json)
ledge_embed(report schema_files ${schemas})

include(${PROJECT_SOURCE_DIR}/cmake/views.cmake)
ledge_embed(report page_files ${LEDGE_VIEW_FILES})
