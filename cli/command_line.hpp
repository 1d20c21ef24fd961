#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "api/session.hpp"

namespace ledge {

/// Results go to `out`; progress and warnings to `err`.
struct Console {
  std::ostream& out;
  std::ostream& err;
  bool out_is_terminal = false;
  bool err_is_terminal = false;
  std::function<bool()> cancelled;        ///< Set by a program that embeds ledge, and keeps its signals to itself.
  std::function<void(Session&)> prepare;  ///< Lets such a program hold inputs in memory, and follow the progress.
};

/// Runs `work`, and turns an error into a message.
int exit_code_of(const std::function<Status()>& work, const Console& console);

/// Parses the arguments after the program's name, and runs the command. Returns the exit code.
int run_command_line(const std::vector<std::string>& arguments, const Console& console);

}  // namespace ledge
