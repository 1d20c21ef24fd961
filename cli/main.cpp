#include <iostream>

#include "cli/command.hpp"
#include "support/system.hpp"

int main(int argc, char** argv) {
  ledge::Console console{std::cout, std::cerr, ledge::is_terminal(stdout), ledge::is_terminal(stderr)};
  return static_cast<int>(ledge::run_command_line({argv + 1, argv + argc}, console));
}
