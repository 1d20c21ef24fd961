#include "configs/hardware.hpp"

#include <algorithm>

#include "configs/channels.hpp"
#include "configs/fields.hpp"
#include "configs/hierarchy.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

void check_memory(const Hardware& hardware, const Memory& memory) {
  const bool holds_any = std::ranges::count(memory.operands, true) > 0;
  if (holds_any && memory.size_bytes > 0) return;
  std::vector<std::string_view> others;
  for (const Memory& other : hardware.memories) {
    if (&other != &memory) others.push_back(other.name);
  }
  throw InputError("{}: the memory '{}' needs both 'size' and 'holds'{}", hardware.name, memory.name,
                   others.empty() ? "" : "; if it was not meant to be a new one, the others are: " + join(others));
}

void check_holders(const Hardware& hardware, Operand operand) {
  const std::string_view name = kOperandNames[static_cast<std::size_t>(operand)];
  std::vector<const Memory*> holders;
  for (const Memory& memory : hardware.memories) {
    if (!memory.holds(operand)) continue;
    for (const Memory* other : holders) {
      if (other->level != memory.level) continue;
      throw InputError("{}: '{}' and '{}' both hold {} at level {}; change a 'level', or drop one with '{}: null'",
                       hardware.name, other->name, memory.name, name, memory.level, other->name);
    }
    holders.push_back(&memory);
  }
  if (holders.empty()) throw InputError("{}: no memory holds {}; add them to one's 'holds'", hardware.name, name);
}

}  // namespace

const Memory& Hardware::memory_for(Operand operand) const {
  return *std::ranges::min_element(memories, {}, [&](const Memory& m) {
    return std::pair{!m.holds(operand), m.level};
  });
}

const Memory& Hardware::outer_memory_for(Operand operand) const {
  return *std::ranges::max_element(memories, {}, [&](const Memory& m) { return m.holds(operand) ? m.level : 0; });
}

void check_hardware(const Hardware& hardware) {
  check_technology(hardware.technology, hardware.name);
  check_off_chip(hardware);
  for (const Memory& memory : hardware.memories) check_memory(hardware, memory);
  for (const Operand operand : {Operand::inputs, Operand::weights, Operand::outputs}) check_holders(hardware, operand);
  check_hierarchy(hardware);
}

}  // namespace ledge
