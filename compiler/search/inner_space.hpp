// The tilings of the inner levels that the mapper tries under each tile of the first. They are chosen for the whole
// layer, and a smaller tile clips them. None depends on a bandwidth, so more bandwidth never takes a choice away.
#pragma once

#include "compiler/search/splits.hpp"
#include "program/cost/level_time.hpp"

namespace ledge {

/// One tiling of the inner levels, and the least that it can cost under any tiling of the first.
struct InnerTiling {
  Levels levels;
  double compute_cycles = 0;
  double on_chip_cycles = 0;  ///< Those, or the busiest memory's.
  /// How long the first level's memory for each operand is busy with the levels inside it.
  ByOperand<double> serving_cycles{};
  bool presses_memories = false;  ///< Whether their traffic may well decide the time, and not the array.
  double on_chip_pj = 0;
  ByOperand<double> over_link{};  ///< As in `LevelTraffic`.
};

/// Tilings that differ only in their orders, and for which one ladder of the first level's tiles is tried.
struct InnerFamily {
  std::vector<InnerTiling> tilings;  ///< The fastest first.
  // Each is 0 where it says nothing, as for a tiny layer, whose one family has every tiling.
  ByLoop<std::int64_t> tile{};      ///< Of the second level. The first's are multiples of it.
  ByLoop<std::int64_t> on_array{};  ///< The most that the array takes without a break.
  bool may_be_clipped = true;       ///< Whether the first level is so tight that it must also try smaller tiles.
};

struct InnerSpace {
  std::vector<InnerFamily> families;  ///< The fastest first.
  bool fits = true;                   ///< If not, it has only the smallest tiling that the pins allow.

  const Levels& fastest() const { return families.front().tilings.front().levels; }
};

/// Whether a layer is small enough to try every tile at every level.
inline bool is_tiny(const Nest& nest) {
  constexpr std::int64_t kMostMacs = 128;
  return nest.macs() <= kMostMacs;
}

InnerSpace inner_space(const TiledLayer& layer, const Hardware& hardware, const LayerMapping& pins);

/// Of a memory that has one instance, over all cores; 0 if it has no limit.
inline double cycles_per_byte(const Memory& memory, const Hardware& hardware) {
  const double rate = memory.bytes_per_cycle(hardware.clock_hz) * real(memory.shared ? 1 : hardware.grid.cores());
  return rate > 0 ? 1 / rate : 0;
}

/// What one instance of `memory` needs for pieces of these sizes.
double inner_buffer_bytes(const TiledLayer& layer, const ByLoop<std::int64_t>& piece, Operand operand,
                          const Memory& memory, const Grid& grid);

/// How many tiles that is. A window slides on in place.
inline std::int64_t inner_copies(const Memory& memory, Operand operand) {
  return memory.sliding_window && operand == Operand::inputs ? 1 : memory.buffers;
}

}  // namespace ledge
