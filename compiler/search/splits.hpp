// Which levels a step has, and how its loops may be split among their instances.
#pragma once

#include <vector>

#include "compiler/mapping/mapping.hpp"
#include "program/cost/tiling_cost.hpp"

namespace ledge {

/// A step's levels, outermost first.
using Levels = std::vector<Level>;

/// With nothing cut or split. The vector lanes lie outside the array, and so outside any memory that has instances.
Levels uncut_levels(const TiledLayer& layer, const Hardware& hardware, const LayerMapping& pins);

/// What the mapping says of an inner level, if anything.
const LevelMapping* pins_for(const Level& level, const Hardware& hardware, const LayerMapping& pins);

/// `levels` with each split that is worth trying: all of them `in_full`, and otherwise the few that idle least.
std::vector<Levels> split_levels(const Levels& levels, const ByLoop<std::int64_t>& extents, const ArrayLoops& array,
                                 const Hardware& hardware, const LayerMapping& pins, bool in_full);

}  // namespace ledge
