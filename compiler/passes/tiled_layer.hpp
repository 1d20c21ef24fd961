#pragma once

#include "program/cost/tiling_cost.hpp"
#include "program/program.hpp"

namespace ledge {

/// A step as the cost of its tilings sees it, by where its activations now reside.
TiledLayer tiled_layer(const Program& program, const Step& step, const Hardware& hardware);

/// A layer with a window or weights that gives each vector lane a group.
inline constexpr ArrayLoops kGroupsOnLanes{.on_columns = {Loop::groups}, .streamed = kPixelLoops | kReductionLoops};

}  // namespace ledge
