ledge_library(sim USES program LINKS Eigen3::Eigen OPTIONAL systemc)
ledge_optional(sim systemc LEDGE_SYSTEMC PkgConfig::SystemC)
target_include_directories(ledge_sim PUBLIC include)
ledge_never_includes(sim program/cost program/commands sim/machine sim/data sim/systemc)
if(LEDGE_SYSTEMC)
  target_include_directories(ledge_systemc PRIVATE systemc/include)
  # libsystemc refers to our sc_main even in a program that uses nothing else of the kernel.
  target_link_options(ledge_sim INTERFACE $<$<PLATFORM_ID:Linux>:LINKER:--undefined=sc_main>)
endif()
