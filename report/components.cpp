#include "report/components.hpp"

#include "report/cause_wording.hpp"
#include "report/table.hpp"

namespace ledge {

std::vector<Component> named_components(const Evaluation& evaluation) {
  const Hardware& hardware = *evaluation.hardware;
  const Energy energy = evaluation.consumption().energy;
  const Area area = area_of(hardware);
  std::vector<Component> components{{"arithmetic", energy.arithmetic_pj, area.arrays_mm2 + area.vector_units_mm2}};
  for (std::size_t index = 0; index < hardware.memories.size(); ++index) {
    components.push_back(
        {"memories." + hardware.memories[index].name, energy.memory_pj[index], area.memory_mm2[index]});
  }
  components.push_back({"off_chip", energy.off_chip_pj, 0});
  if (area.fixed_mm2 > 0) components.push_back({"fixed", 0, area.fixed_mm2});
  return components;
}

std::string components_text(const Evaluation& evaluation) {
  const Summary summary = evaluation.summary();
  Table table("lrr");
  for (const Component& part : named_components(evaluation)) {
    table.add({part.name, part.energy_pj > 0 ? format_energy(part.energy_pj) : "",
               part.area_mm2 > 0 ? format_area(part.area_mm2) : ""});
  }
  return fmt::format("\nEnergy: {}; area: {}; by the `technology` table, 45 nm unless changed\n{}",
                     format_energy(summary.energy_pj), format_area(summary.area_mm2), table.render());
}

}  // namespace ledge
