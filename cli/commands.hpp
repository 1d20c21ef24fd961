#pragma once

#include "cli/command.hpp"

// One file a command.
namespace ledge {

/// In the order in which `--help` lists them.
std::vector<Command> all_commands();

}  // namespace ledge
