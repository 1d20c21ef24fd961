ledge_library(sim USES program LINKS PkgConfig::SystemC Eigen3::Eigen)
# libsystemc refers to our sc_main even in a program that uses nothing else of the kernel.
target_link_options(ledge_sim INTERFACE $<$<PLATFORM_ID:Linux>:LINKER:--undefined=sc_main>)
