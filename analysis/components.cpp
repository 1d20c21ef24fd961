#include "analysis/components.hpp"

#include <algorithm>

#include "configs/channels.hpp"
#include "program/cost/area.hpp"

namespace ledge {

std::vector<Component> named_components(const Evaluation& evaluation) {
  const Hardware& hardware = *evaluation.hardware;
  const Energy& energy = evaluation.estimate.used.energy;
  const Area area = area_of(hardware);
  std::vector<Component> components;
  const auto add = [&](const std::string& name, double energy_pj, const Silicon& silicon) {
    auto part = std::ranges::find(components, name, &Component::name);
    if (part == components.end()) part = components.insert(part, {name});
    part->energy_pj += energy_pj;
    part->area_mm2 += silicon.mm2;
    part->leakage_watts += silicon.leakage_watts;
  };
  add("arithmetic", energy.arithmetic_pj, area.arithmetic);
  for (std::size_t index = 0; index < hardware.memories.size(); ++index) {
    add("memories." + hardware.memories[index].name, energy.memory_pj[index], area.memories[index]);
  }
  add("off_chip", 0, {});
  const Channels channels(hardware);
  for (const Operand operand : kOperands) {
    const OffChipMemory* const memory = channels[operand].memory;
    add(memory != nullptr ? "off_chip." + memory->name : "off_chip", energy.off_chip_pj[slot(operand)],
        area.channels[slot(operand)]);
  }
  if (area.fixed.mm2 > 0) add("fixed", 0, area.fixed);
  if (area.registers.mm2 > 0) add("registers", 0, area.registers);
  return components;
}

}  // namespace ledge
