#pragma once

#include "cli/command.hpp"

namespace ledge {

/// `ledge check MODEL --mapping FILE`.
ExitStatus run_check_mapping(const Request& request, const std::string& path, bool json, Console& console);

}  // namespace ledge
