#include "report/import.hpp"

#include "report/json/document.hpp"

namespace ledge {

std::string import_json(const ImportReport& report) {
  Json document = new_document();
  const auto path = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  document["hardware"] = path(report.hardware);
  document["model"] = path(report.model);
  document["mapping"] = path(report.mapping);
  document["notes"] = report.notes;
  return to_text(document);
}

}  // namespace ledge
