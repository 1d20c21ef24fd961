#pragma once

#include "cli/command.hpp"

// One file a command.
namespace ledge {

Command estimate_command();
Command advise_command();
Command array_command();
Command sweep_command();
Command explain_command();
Command compare_command();
Command check_command();
Command inspect_command();
Command calibrate_command();
Command merge_command();
Command list_command();
Command config_command();
Command schema_command();

/// In the order in which `--help` lists them.
std::vector<Command> all_commands();

}  // namespace ledge
