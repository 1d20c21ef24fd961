#include "cli/commands.hpp"

namespace ledge {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  return commands;
}

}  // namespace ledge
