#pragma once

#include <vector>

#include "compiler/mapping/mapping.hpp"
#include "program/cost/tiling_cost.hpp"

namespace ledge {

/// Whether `array_options` may give a layer anything but its own `array`.
bool has_array_options(const Hardware& hardware, const LayerMapping& pins);

/// The ways to run a layer: on the lanes or the array, and in each dataflow that the array has.
std::vector<ArrayLoops> array_options(const TiledLayer& layer, const Hardware& hardware, const LayerMapping& pins);

/// The loops that cores may share among themselves.
inline LoopSet spreadable_loops(const TiledLayer& layer, const Hardware& hardware) {
  const bool sums_move = layer.weighted() && hardware.grid.sum_bytes_per_second > 0;
  return sums_move ? ~kKernelLoops : ~kReductionLoops;
}

/// Which of a flexible array's dataflows these loops are.
Dataflow dataflow_of(const ArrayLoops& loops);

}  // namespace ledge
