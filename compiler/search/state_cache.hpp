#pragma once

#include <functional>

#include "compiler/search/tiled_plan.hpp"

namespace ledge {

/// Plans a program for the job's hardware, as `plan_tiles` does.
using PlanFunction = std::function<std::optional<Score>(const Job&, IfNothingFits, Program&)>;

/// Decides whether the KV cache stays on chip, and has `plan` fit all else into the memory that is left.
void plan_with_state(const Job& job, const PlanFunction& plan, Program& program);

}  // namespace ledge
