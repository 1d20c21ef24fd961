ledge_library(support LINKS yaml-cpp)
target_link_libraries(ledge_support PUBLIC fmt::fmt)
