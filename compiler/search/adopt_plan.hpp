#pragma once

#include "compiler/mapping/pins.hpp"
#include "compiler/search/stage_plan.hpp"

namespace ledge {

struct PlannedStage {
  Range steps;
  const StageSetting* setting = nullptr;
  const MappedLayer* mapped = nullptr;  ///< For a step that runs whole, with its riders.
  const StagePlan* plan = nullptr;      ///< For any other stage.
  Bytes base = 0;                       ///< What the plan's addresses count from, in the inputs' memory.
};

/// Writes a plan into the program: its stages, buffers, tilings, transfers and decisions. Steps that are in none of
/// `stages` have nothing to tile. `kept` is by activation. Throws InputError if, without a mapping, a step's smallest
/// tiles do not fit.
void adopt_plan(const Job& job, const Pins& pins, const TensorLives& lives, std::span<const PlannedStage> stages,
                std::span<const std::optional<Block>> kept, Program& program);

}  // namespace ledge
