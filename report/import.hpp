#pragma once

#include <string>
#include <vector>

namespace ledge {

/// The paths that an import wrote, of which any may be empty, and what it left out.
struct ImportReport {
  std::string hardware;
  std::string model;
  std::string mapping;
  std::vector<std::string> notes;
};

std::string import_text(const ImportReport& report);
std::string import_json(const ImportReport& report);

}  // namespace ledge
