#pragma once

#include "sim/machine/data_path.hpp"

namespace ledge::machine {

/// Runs the commands on the same units as the SystemC engine, under a plain event loop, and returns the last cycle.
/// `off_chip` is all of off-chip memory, from address 0. The host's commands take no time.
Cycles run_alone(const Program& program, const Hardware& hardware, const CommandSource& commands, DataPath& data,
                 std::span<std::byte> off_chip);

}  // namespace ledge::machine
