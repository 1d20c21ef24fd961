#include "report/text/components.hpp"

#include "report/text/table.hpp"
#include "report/words/causes.hpp"

namespace ledge {

std::string components_text(const Evaluation& evaluation) {
  const Summary summary = evaluation.summary();
  Table table("lrrr");
  table.add({"part", "energy", "area", "leakage"});
  for (const Component& part : named_components(evaluation)) {
    table.add({part.name, part.energy_pj > 0 ? format_energy(part.energy_pj) : "",
               part.area_mm2 > 0 ? format_area(part.area_mm2) : "",
               part.leakage_watts > 0 ? format_power(part.leakage_watts) : ""});
  }
  return fmt::format("\nEnergy: {}; area: {}; leakage: {} (for 45 nm, unless you set `technology`)\n{}",
                     format_energy(summary.energy_pj), format_area(summary.area_mm2),
                     format_power(summary.leakage_mw / 1e3), table.render());
}

}  // namespace ledge
