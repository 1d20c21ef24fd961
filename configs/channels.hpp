// Which way each operand takes to and from off-chip memory.
#pragma once

#include <cstdint>
#include <string_view>

#include "configs/hardware.hpp"

namespace ledge {

/// The link, or the connection to one off-chip memory. It moves one thing at a time; different ones run side by side.
struct Channel {
  std::string_view name;
  const OffChipMemory* memory = nullptr;  ///< Null where the keys under `link` describe it.
  std::uint8_t id = 0;                    ///< The slot of the first operand that takes it.
  double load_bytes_per_second = 0;       ///< 0 is unlimited.
  double store_bytes_per_second = 0;
  double latency_seconds = 0;
  Bytes burst_bytes = 1;
  double byte_pj = 0;

  double bytes_per_second(bool store) const { return store ? store_bytes_per_second : load_bytes_per_second; }
};

/// The hardware must outlive it.
class Channels {
 public:
  /// With `link_per_operand`, no two operands wait for each other, whichever memory they share.
  explicit Channels(const Hardware& hardware, bool link_per_operand = false);

  const Channel& operator[](Operand operand) const { return channels_[slot(operand)]; }
  /// That of the second factor of a product. One that is computed at run time lies with the other activations.
  const Channel& of_weights(bool computed) const {
    return (*this)[computed && !link_per_operand_ ? Operand::inputs : Operand::weights];
  }
  const Channel& of(Operand operand, bool computed_weights) const {
    return operand == Operand::weights ? of_weights(computed_weights) : (*this)[operand];
  }

 private:
  ByOperand<Channel> channels_;
  bool link_per_operand_;
};

/// The off-chip memory that takes the operand off the link, if one does.
const OffChipMemory* off_chip_holder(const Hardware& hardware, Operand operand);

/// Throws InputError unless each off-chip memory has a name and operands of its own.
void check_off_chip(const Hardware& hardware);

}  // namespace ledge
