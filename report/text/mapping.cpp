#include <algorithm>

#include "report/estimate.hpp"
#include "report/mapping.hpp"
#include "report/text/table.hpp"
#include "report/words/causes.hpp"
#include "report/words/names.hpp"
#include "report/words/rules.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

constexpr std::size_t kListedViolations = 20;
constexpr std::size_t kMappedLayers = 8;

std::string violation_items(const MappingCheck& check) {
  std::string text;
  const std::size_t listed = std::min(check.violations.size(), kListedViolations);
  for (const Violation& violation : std::span(check.violations).first(listed)) {
    text += paragraph(fmt::format("{}, {}: {}", quoted_layer(check.given.graph(), violation.layer),
                                  to_string(violation.fault), describe(violation, check.given)),
                      "  - ");
  }
  if (listed < check.violations.size()) {
    text += fmt::format("  - `ledge check --json` lists {} more.\n", check.violations.size() - listed);
  }
  return text;
}

std::string totals_table(const MappingCheck& check) {
  const Summary& given = check.totals;
  const Summary& best = check.best;
  const Bytes least_bytes = check.bound.off_chip_bytes;
  Table table("lrrr");
  table.add({"", "this mapping", "ledge's best", "lower bound"});
  table.add({"cycles", format_count(given.amounts[Account::cycles]), format_count(best.amounts[Account::cycles]),
             format_count(check.bound.cycles())});
  table.add({"off-chip traffic", format_bytes(given.off_chip_bytes), format_bytes(best.off_chip_bytes),
             least_bytes > 0 ? format_bytes(least_bytes) : ""});
  table.add({"energy", format_energy(given.energy_pj), format_energy(best.energy_pj), ""});
  table.add(
      {"latency", format_time(given.amounts[Account::latency_ns]), format_time(best.amounts[Account::latency_ns]), ""});
  return table.render();
}

std::string slower_layers(const MappingCheck& check) {
  std::vector<CheckedLayer> layers = check.layers;
  std::erase_if(layers, [](const CheckedLayer& layer) { return layer.given <= layer.best; });
  if (layers.empty()) return "";
  std::ranges::stable_sort(layers, {}, [](const CheckedLayer& layer) { return layer.best - layer.given; });
  layers.resize(std::min(layers.size(), kMappedLayers));
  Table table("lrrr");
  table.add({"layer", "this mapping", "ledge's best", "lower bound"});
  for (const CheckedLayer& layer : layers) {
    table.add({layer_label(check.given.graph(), layer.layer), format_count(layer.given), format_count(layer.best),
               format_count(layer.bound)});
  }
  return "\nWhere it takes more cycles\n" + table.render();
}

}  // namespace

std::string mapping_check_text(const MappingCheck& check) {
  std::string text = fmt::format("{} is {} for {}\n", printable(check.mapping_name),
                                 check.valid() ? "valid" : "not valid", evaluation_title(check.given));
  if (!check.valid()) return text + violation_items(check);
  text += fmt::format("  Layers run on seeded data, and equal to the untiled reference: {}\n", check.executed_layers);
  if (!check.unexecuted_layers.empty()) {
    text += fmt::format("  Layers too large to run, and checked by formula only: {}\n", check.unexecuted_layers.size());
  }
  return text + '\n' + totals_table(check) + slower_layers(check);
}

}  // namespace ledge
