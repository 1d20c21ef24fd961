#include "cli/commands.hpp"

namespace ledge {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  commands.push_back(estimate_command());
  commands.push_back(sweep_command());
  commands.push_back(explain_command());
  commands.push_back(advise_command());
  commands.push_back(compare_command());
  commands.push_back(check_command());
  commands.push_back(inspect_command());
  commands.push_back(calibrate_command());
  commands.push_back(merge_command());
  commands.push_back(array_command());
  commands.push_back(list_command());
  commands.push_back(config_command());
  commands.push_back(schema_command());
  return commands;
}

}  // namespace ledge
