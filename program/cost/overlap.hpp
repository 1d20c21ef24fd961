// The time that a step saves by loading its first tiles while the step before it ends.
#pragma once

#include <optional>

#include "program/cost/link.hpp"
#include "program/program.hpp"

namespace ledge {

/// The steps that compute last before one starts. They differ for the first step of a stage that has several bands.
struct StepsBefore {
  StepId first_band = 0;
  StepId later_bands = 0;
};

/// Nothing if the step is the first of its call to compute.
std::optional<StepsBefore> steps_before(const Program& program, StepId id);

/// The first tile of an operand in the step's first band; 0 if it is not loaded tile by tile.
Bytes early_bytes(const Program& program, const Step& step, Operand operand);

/// What `Step::early` takes off the step's stalls, over all its bands.
Cycles hidden_cycles(const Program& program, const Hardware& hardware, const LinkTiming& link, const Step& step);

}  // namespace ledge
