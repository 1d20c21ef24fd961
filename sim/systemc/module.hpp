// Loading SystemC takes longer than an estimate does. So this folder is a module, which loader.cpp opens on first use.
#pragma once

#include "sim/pe_array.hpp"
#include "sim/systemc/platform.hpp"

namespace ledge::systemc {

/// All that the rest of ledge calls in this folder.
struct EntryPoints {
  decltype(&systemc::run_platform) platform;
  decltype(&run_pe_array) pe_array;
};

/// The module's one symbol.
extern "C" [[gnu::visibility("default")]] const EntryPoints* ledge_systemc_entry_points();

}  // namespace ledge::systemc
