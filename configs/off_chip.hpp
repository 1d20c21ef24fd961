// What lies beyond the chip: the link, and any further memories that have a channel of their own.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "support/units.hpp"

namespace ledge {

struct Field;

// The meaning of each member stands beside its key in configs/off_chip_fields.cpp.

struct Link {
  double bytes_per_second = 0;
  double output_bytes_per_second = 0;
  double weight_bytes_per_second = 0;
  double latency_seconds = 0;
  Bytes burst_bytes = 64;
  double output_cycles_per_byte = 0;

  /// The rate away from the chip.
  double outbound_bytes_per_second() const {
    return output_bytes_per_second > 0 ? output_bytes_per_second : bytes_per_second;
  }

  bool operator==(const Link&) const = default;
};

/// It takes the operands that it holds off the link.
struct OffChipMemory {
  std::string name;
  std::array<bool, 3> operands{};
  double bytes_per_second = 0;
  double latency_seconds = 0;
  Bytes burst_bytes = 64;
  double byte_pj = 0;

  bool operator==(const OffChipMemory&) const = default;
};

std::vector<Field> link_fields(Link& link);
/// The keys under `off_chip.NAME`.
std::vector<Field> off_chip_fields(OffChipMemory& memory);

}  // namespace ledge
