#pragma once

#include "compiler/job.hpp"
#include "program/stages/tensor_lives.hpp"

namespace ledge {

/// Lets each step load its first tiles while the step before it ends, where the data is ready by then, that step does
/// not use their addresses, and time is saved. The rest of the program must be final.
void start_loads_early(const Job& job, const TensorLives& lives, Program& program);

}  // namespace ledge
