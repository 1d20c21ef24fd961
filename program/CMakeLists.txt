ledge_library(program USES configs)
