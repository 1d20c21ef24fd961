ledge_library(compiler USES models program LINKS Eigen3::Eigen)
