#pragma once

#include <span>

#include "compiler/passes/staged_layer.hpp"

namespace ledge {

/// Gives each member of a stage its bands, and the transfers that its tiling implies. The tilings must be final.
void write_steps(const Stage& stage, const StageShape& shape, std::span<const StagedLayer> layers,
                 const Hardware& hardware, Program& program);

}  // namespace ledge
