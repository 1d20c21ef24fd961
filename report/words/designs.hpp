#pragma once

#include "sweeps/result.hpp"
#include "sweeps/sweep.hpp"

namespace ledge {

/// Sentences on how a sweep with call rates judged its designs.
std::vector<std::string> design_notes(const Sweep& sweep, const SweepResult& result);

}  // namespace ledge
