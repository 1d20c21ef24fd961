// Which way a step's data takes to and from the chip.
#pragma once

#include "configs/channels.hpp"
#include "program/program.hpp"

namespace ledge {

/// Whether the second factor of a step's product is an activation, as in attention.
inline bool has_computed_weights(const Step& step) { return step.multiplies() && step.parameter_bytes == 0; }

/// The channel that carries one of a step's transfers.
inline const Channel& channel_of(const Transfer& transfer, const Step& step, const Channels& channels) {
  return channels.of(transfer.is_store() ? Operand::outputs : transfer.operand, has_computed_weights(step));
}

}  // namespace ledge
