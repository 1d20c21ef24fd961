ledge_library(support LINKS yaml-cpp)
target_link_libraries(ledge_support PUBLIC fmt::fmt)

if(NOT CMAKE_CROSSCOMPILING)
  add_executable(pack_yaml pack_yaml/main.cpp)
  target_link_libraries(pack_yaml PRIVATE ledge_support)
endif()
