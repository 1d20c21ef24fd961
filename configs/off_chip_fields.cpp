// The keys of the link and of the off-chip memories.
#include "configs/effects.hpp"
#include "configs/off_chip.hpp"

namespace ledge {

using namespace effect;

std::vector<Field> link_fields(Link& link) {
  return {
      quantity_field("link.bandwidth", link.bytes_per_second, Unit::bytes_per_second,
                     "The rate to and from off-chip memory, DRAM or the host's; 0 is unlimited.", always),
      quantity_field("link.output_bandwidth", link.output_bytes_per_second, Unit::bytes_per_second,
                     "The rate away from the chip, if it differs; 0 is the same.", always),
      quantity_field("link.weight_bandwidth", link.weight_bytes_per_second, Unit::bytes_per_second,
                     "Under fixed_folds, where each operand has its own link, the weights' rate; 0 is the same.",
                     under_folds),
      quantity_field("link.output_cycles_per_byte", link.output_cycles_per_byte, Unit::none,
                     "What the chip spends to hand each outgoing byte to the link.", always),
      quantity_field("link.latency", link.latency_seconds, Unit::seconds, "From a request to its first byte.", always),
      bytes_field("link.burst", link.burst_bytes, 1, "The least that one off-chip access moves.", of_burst),
  };
}

}  // namespace ledge
