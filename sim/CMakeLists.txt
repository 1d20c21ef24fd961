ledge_library(sim USES program LINKS PkgConfig::SystemC Eigen3::Eigen)
