#include "cli/command.hpp"
#include "support/text.hpp"

namespace ledge {

void print_warnings(const std::vector<std::string>& warnings, Console& console) {
  for (const std::string& warning : warnings) console.err << "ledge: warning: " << printable(warning) << '\n';
}

}  // namespace ledge
