ledge_library(sweeps USES compiler sim LINKS TBB::tbb Eigen3::Eigen)
set_source_files_properties(fingerprint.cpp PROPERTIES COMPILE_DEFINITIONS LEDGE_VERSION="${PROJECT_VERSION}")
