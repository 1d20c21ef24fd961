#pragma once

#include "program/cost/level_time.hpp"
#include "program/cost/link.hpp"

namespace ledge {

/// The least that a band takes for its busiest memory, which has little to do until the first tiles have come.
inline double memory_bound_cycles(const LevelTime& time, const TilePipeline& pipeline, const Channels& channels,
                                  const Hardware& hardware) {
  if (time.busiest == kOffChip) return 0;
  const Memory& memory = hardware.memories[time.busiest];
  const double filling_cycles_per_byte = 1 / memory.bytes_per_cycle(hardware.clock_hz);
  double idle = 0;
  for (const Operand operand : {Operand::inputs, Operand::weights}) {
    const double rate = channels.of(operand, pipeline.computed_weights).load_bytes_per_second / hardware.clock_hz;
    if (rate == 0) continue;
    idle = std::max(idle, pipeline.flows[slot(operand)].exposed_bytes * (1 / rate - filling_cycles_per_byte));
  }
  return time.busiest_cycles + std::floor(idle);
}

}  // namespace ledge
