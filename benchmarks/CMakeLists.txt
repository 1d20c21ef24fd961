find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(sources)
  add_executable(ledge_benchmarks ${sources})
  target_link_libraries(ledge_benchmarks PRIVATE ledge_report benchmark::benchmark)
endif()
