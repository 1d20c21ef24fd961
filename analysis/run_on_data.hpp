#pragma once

#include "analysis/evaluation.hpp"
#include "compiler/mapping/pins.hpp"

namespace ledge {

struct Execution {
  std::int64_t layers = 0;         ///< That the mapping names, and that were run.
  std::vector<LayerId> too_large;  ///< That were not.
  std::vector<Violation> violations;
};

/// Runs the stages that a mapping names on seeded data, with its own steps, counts and halos, and the others too where
/// that is cheap. A vendor's compiler keeps its addresses to itself, so there the bands and halos run on a plain array.
/// `known` is what the formulas have found: a stage that overfills a memory is not run.
Execution run_on_data(const Evaluation& given, const Pins& pins, const CompileOptions& options,
                      std::span<const Violation> known);

}  // namespace ledge
