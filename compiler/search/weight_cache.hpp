#pragma once

#include "compiler/search/tiled_plan.hpp"

namespace ledge {

/// Plans the program with the weights that save the most staying on chip between inferences, at the top of their
/// memory. It tries several divisions of that memory between them and the activations, and keeps the best.
std::optional<Score> plan_with_cached_weights(const Job& job, const Pins& pins, Mapper& mapper, IfNothingFits otherwise,
                                              Program& program);

}  // namespace ledge
