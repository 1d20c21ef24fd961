#include "configs/channels.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace ledge {
namespace {

constexpr std::string_view kLink = "link";
constexpr std::string_view kWeightLink = "weight_link";

bool holds(const OffChipMemory& memory, Operand operand) { return memory.operands[slot(operand)]; }

Channel channel_of(const OffChipMemory& memory, double usual_byte_pj) {
  return {.name = memory.name,
          .memory = &memory,
          .id = static_cast<std::uint8_t>(std::ranges::find(memory.operands, true) - memory.operands.begin()),
          .load_bytes_per_second = memory.bytes_per_second,
          .store_bytes_per_second = memory.bytes_per_second,
          .latency_seconds = memory.latency_seconds,
          .burst_bytes = memory.burst_bytes,
          .byte_pj = memory.byte_pj > 0 ? memory.byte_pj : usual_byte_pj};
}

}  // namespace

const OffChipMemory* off_chip_holder(const Hardware& hardware, Operand operand) {
  if (hardware.has_vendor_compiler()) return nullptr;
  const auto found =
      std::ranges::find_if(hardware.off_chip, [&](const auto& memory) { return holds(memory, operand); });
  return found == hardware.off_chip.end() ? nullptr : &*found;
}

Channels::Channels(const Hardware& hardware, bool link_per_operand) : link_per_operand_(link_per_operand) {
  Channel link{.name = kLink,
               .id = kOperands.size(),
               .load_bytes_per_second = hardware.link.bytes_per_second,
               .store_bytes_per_second = hardware.outbound_bytes_per_second(),
               .latency_seconds = hardware.link.latency_seconds,
               .burst_bytes = hardware.link.burst_bytes,
               .byte_pj = hardware.technology.off_chip_byte_pj};
  for (const Operand operand : kOperands) {
    const auto own_id = static_cast<std::uint8_t>(slot(operand));
    Channel& channel = channels_[own_id];
    if (const OffChipMemory* const memory = off_chip_holder(hardware, operand)) {
      channel = channel_of(*memory, link.byte_pj);
    } else if (operand == Operand::weights && hardware.link.weight_bytes_per_second > 0 &&
               !hardware.has_vendor_compiler()) {
      channel = link;
      channel.name = link_per_operand ? kLink : kWeightLink;
      channel.id = own_id;
      channel.load_bytes_per_second = hardware.link.weight_bytes_per_second;
    } else {
      link.id = std::min(link.id, own_id);
      channel = link;
    }
    if (link_per_operand) channel.id = own_id;
  }
}

void check_off_chip(const Hardware& hardware) {
  for (const OffChipMemory& memory : hardware.off_chip) {
    if (std::ranges::count(memory.operands, true) == 0) {
      throw InputError("{}: the off-chip memory '{}' needs 'holds', as in off_chip.{}.holds=weights", hardware.name,
                       memory.name, memory.name);
    }
    if (memory.name == kLink || memory.name == kWeightLink || memory.name == "array" ||
        std::ranges::count(hardware.memories, memory.name, &Memory::name) > 0) {
      throw InputError("{}: reports give the name '{}' to another part; rename the off-chip memory", hardware.name,
                       memory.name);
    }
    for (const Operand operand : kOperands) {
      for (const OffChipMemory* other = hardware.off_chip.data(); other != &memory; ++other) {
        if (!holds(memory, operand) || !holds(*other, operand)) continue;
        throw InputError("{}: '{}' and '{}' both hold {} off chip; change a 'holds', or drop one with '{}: null'",
                         hardware.name, other->name, memory.name, kOperandNames[slot(operand)], other->name);
      }
    }
  }
}

}  // namespace ledge
