#pragma once

#include <sstream>

#include "cli/command.hpp"

namespace ledge::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs a command line in this process.
inline Outcome ledge(const std::vector<std::string>& arguments) {
  std::ostringstream out;
  std::ostringstream err;
  Console console{out, err};
  const ExitStatus status = run_command_line(arguments, console);
  return {static_cast<int>(status), out.str(), err.str()};
}

}  // namespace ledge::test
