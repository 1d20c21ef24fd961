#pragma once

#include "compiler/search/adopt_plan.hpp"

namespace ledge {

/// Records why a stage of a search or a mapping runs as it does. Its bands must be written. `room` is what the kept
/// tensors leave it.
void record_stage_decisions(const PlannedStage& stage, Bytes room, const Hardware& hardware, Program& program);

}  // namespace ledge
