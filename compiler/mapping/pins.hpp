#pragma once

#include "compiler/job.hpp"
#include "compiler/mapping/mapping.hpp"
#include "program/verify/violation.hpp"

namespace ledge {

/// A stage that the user asked to fuse or to band, and that can be.
struct PinnedStage {
  Range steps;
  const StageMapping* mapping = nullptr;
};

/// The user's mapping, matched with the steps of a program. It points into `CompileOptions::mapping`.
struct Pins {
  std::vector<const LayerMapping*> by_step;  ///< Null where nothing is pinned; empty without a mapping.
  std::vector<PinnedStage> stages;           ///< In the order of their steps.
  std::vector<Violation> violations;         ///< Of the stages that cannot be fused; their layers run one by one.

  const LayerMapping& of(StepId step) const {
    return by_step.empty() || by_step[step] == nullptr ? kNothingPinned : *by_step[step];
  }
};

/// Throws InputError for a layer that the program lacks or cannot tile.
Pins match_mapping(const Job& job, const Program& program);

}  // namespace ledge
