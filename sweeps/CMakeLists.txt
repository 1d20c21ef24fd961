ledge_library(sweeps USES compiler sim LINKS TBB::tbb Eigen3::Eigen)
