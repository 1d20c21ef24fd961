#pragma once

#include "tests/compiler/tiled.hpp"

namespace ledge::test {

/// A small chip with `inner` levels under its outermost one. Memories hold, slide, buffer and limit at random.
inline Hardware hierarchy(Dice& dice, int inner, bool with_instances) {
  Hardware hardware = dice.chip();
  hardware.grid = {};
  hardware.link.burst_bytes = 1;
  hardware.memories.clear();
  std::int64_t instances = 1;
  for (int level = inner + 1; level > 0; --level) {
    Memory& memory = hardware.memories.emplace_back(Memory{.name = fmt::format("l{}", level), .level = level});
    const bool outermost = level == inner + 1;
    memory.size_bytes = outermost ? dice.roll(60, 200) : dice.roll(12, 24 * level);
    for (bool& holds : memory.operands) holds = dice.roll(0, 3) > 0;
    memory.operands[dice.roll(0, 2)] = true;
    if (with_instances && !outermost && dice.roll(0, 1) == 0)
      instances = hardware.array.columns * (instances > 1 || dice.roll(0, 1) == 0 ? hardware.array.rows : 1);
    memory.instances = instances;
    memory.bytes_per_second = dice.roll(0, 8) * 1e9;
    memory.sliding_window = dice.roll(0, 2) == 0;
    memory.buffers = dice.roll(0, 2) == 0 ? 1 : 2;
  }
  for (const Operand operand : kOperands) {
    if (!hardware.memory_for(operand).holds(operand)) hardware.memories.front().operands[slot(operand)] = true;
  }
  check_hardware(hardware);
  return hardware;
}

}  // namespace ledge::test
