#pragma once

#include "compiler/job.hpp"
#include "program/cost/tiling_cost.hpp"

namespace ledge {

/// Stores each product's constant weights in the sparsest of the array's patterns that holds them.
void assign_sparsity(const Job& job, Program& program);

/// The share of a step's reduction that is left. A last block that is short may be full.
double density_of(const Step& step);

/// Shortens the layer's reduction, and shrinks its weights, as the step's pattern does.
void skip_zero_weights(const Step& step, TiledLayer& layer);

}  // namespace ledge
