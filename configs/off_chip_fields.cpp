// The keys of the link and of the off-chip memories.
#include <algorithm>

#include "configs/channels.hpp"
#include "configs/effects.hpp"
#include "configs/off_chip.hpp"

namespace ledge {
namespace {

using namespace effect;

bool on_link(const KeyScope& scope, Operand operand) { return off_chip_holder(scope.hardware, operand) == nullptr; }

Effect with_link(const KeyScope& scope) {
  return none_if(std::ranges::none_of(kOperands, [&](Operand operand) { return on_link(scope, operand); }),
                 "memories under `off_chip` hold every operand");
}

Effect of_link_bandwidth(const KeyScope& scope) {
  const bool weights_use_it = on_link(scope, Operand::weights) && scope.hardware.link.weight_bytes_per_second == 0;
  return none_if(!weights_use_it && !on_link(scope, Operand::inputs) && !on_link(scope, Operand::outputs),
                 "every operand has another channel");
}

Effect with_outputs_on_link(const KeyScope& scope) {
  return none_if(!on_link(scope, Operand::outputs), "a memory under `off_chip` holds the outputs");
}

Effect with_channels(const KeyScope& scope) {
  return none_if(scope.hardware.has_vendor_compiler(), "`mapping: spatial_split` has one link");
}

Effect of_weight_bandwidth(const KeyScope& scope) {
  return both(with_channels(scope),
              none_if(!on_link(scope, Operand::weights), "a memory under `off_chip` holds the weights"));
}

Effect of_link_burst(const KeyScope& scope) { return both(with_link(scope), of_burst(scope)); }

Effect of_memory_burst(const KeyScope& scope) {
  const bool limited = scope.off_chip->bytes_per_second > 0 || splits_requests(scope);
  return both(with_channels(scope),
              none_if(!limited && scope.off_chip->burst_bytes > 1, "the memory's bandwidth is unlimited"));
}

}  // namespace

std::vector<Field> link_fields(Link& link) {
  return {
      quantity_field("link.bandwidth", link.bytes_per_second, Unit::bytes_per_second,
                     "The rate to and from off-chip memory, DRAM or the host's; 0 is unlimited.", of_link_bandwidth),
      quantity_field("link.output_bandwidth", link.output_bytes_per_second, Unit::bytes_per_second,
                     "The rate away from the chip, if it differs; 0 is the same.", with_outputs_on_link),
      quantity_field("link.weight_bandwidth", link.weight_bytes_per_second, Unit::bytes_per_second,
                     "Gives the weights a channel of their own at this rate, otherwise like the link; 0 is none.",
                     of_weight_bandwidth),
      quantity_field("link.output_cycles_per_byte", link.output_cycles_per_byte, Unit::none,
                     "What the chip spends to hand each outgoing byte to the link.", with_outputs_on_link),
      quantity_field("link.latency", link.latency_seconds, Unit::seconds, "From a request to its first byte.",
                     with_link),
      bytes_field("link.burst", link.burst_bytes, 1, "The least that one off-chip access moves.", of_link_burst),
  };
}

std::vector<Field> off_chip_fields(OffChipMemory& memory) {
  const auto holds = [&memory](std::size_t operand) -> bool& { return memory.operands[operand]; };
  return {
      choices_field("holds", holds, kOperandNames, "The operands that take this memory's channel, and not the link.",
                    with_channels),
      quantity_field("bandwidth", memory.bytes_per_second, Unit::bytes_per_second,
                     "The rate to and from it; 0 is unlimited.", with_channels),
      quantity_field("latency", memory.latency_seconds, Unit::seconds, "From a request to its first byte.",
                     with_channels),
      bytes_field("burst", memory.burst_bytes, 1, "The least that one access moves.", of_memory_burst),
      quantity_field("energy", memory.byte_pj, Unit::picojoules, "Of one byte; 0 is technology.off_chip_energy.",
                     with_channels),
  };
}

}  // namespace ledge
