#include "report/import.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace ledge {

std::string import_text(const ImportReport& report) {
  std::string text;
  for (const std::string* const path : {&report.hardware, &report.model, &report.mapping}) {
    if (!path->empty()) text += fmt::format("Wrote {}\n", printable(*path));
  }
  return text + fmt::format("To run it, in that folder: ledge estimate {} --config {}{}\n",
                            report.model.empty() ? "MODEL" : "model.yaml",
                            report.hardware.empty() ? "CONFIG" : "hardware.yaml",
                            report.mapping.empty() ? "" : " --mapping mapping.yaml");
}

}  // namespace ledge
