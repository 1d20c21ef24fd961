ledge_library(compiler USES models program)
