// The time that the memories on chip take to move what `LevelTraffic` counts.
#pragma once

#include "program/cost/energy.hpp"
#include "program/cost/level_traffic.hpp"

namespace ledge {

/// All that each memory reads and writes, over all its instances.
MemoryBytes memory_bytes(const LevelTraffic& traffic, const Hardware& hardware);

/// Adds the energy of `activity`, which is `times` runs of `traffic`.
void add_energy(const Activity& activity, const LevelTraffic& traffic, double times, const Hardware& hardware,
                const EnergyModel& model, Energy& energy);

struct LevelTime {
  double core_sum_cycles = 0;  ///< In which cores that share a reduction pass their sums on.
  double blocked_cycles = 0;   ///< In which the array waits for an inner memory that has no spare copy of its tile.
  double busiest_cycles = 0;   ///< Of the memory that is busy longest. They run beside all else.
  MemoryId blocker = kOffChip;
  MemoryId busiest = kOffChip;
};

LevelTime level_time(const LevelTraffic& traffic, const Hardware& hardware);

/// How many tiles the link sees: the first level's, or the innermost where that one has nothing to turn over.
double pipeline_tiles(const LevelTraffic& traffic);

/// Whether a tile of `operand` moves only while the array stands still. A window slides on as it is used.
inline bool blocks_array(const Memory& memory, Operand operand) {
  return memory.buffers == 1 && !(memory.sliding_window && operand == Operand::inputs);
}

/// Whether an operand's way leads through other memories than one, of the first level.
inline bool has_inner_levels(std::span<const Level> levels) {
  return levels.size() > 1 || std::ranges::count(levels.front().memories, kPassesBy) > 0;
}

/// Whether the formulas for one level of tiles would miss something, and `LevelTraffic` is needed.
bool needs_level_traffic(std::span<const Level> levels, const Hardware& hardware);

}  // namespace ledge
