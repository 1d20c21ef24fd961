ledge_library(api USES report importers)
target_include_directories(ledge_api PUBLIC include)
target_compile_definitions(ledge_api PUBLIC LEDGE_OWN_SOURCE)
