#include <cstdlib>
#include <iostream>

#include "cli/command.hpp"
#include "support/system.hpp"

int main(int argc, char** argv) {
  const char* const no_colour = std::getenv("NO_COLOR");
  ledge::Console console{std::cout, std::cerr, ledge::is_terminal(stdout), ledge::is_terminal(stderr)};
  console.colour = console.out_is_terminal && (no_colour == nullptr || *no_colour == '\0');
  return static_cast<int>(ledge::run_command_line({argv + 1, argv + argc}, console));
}
