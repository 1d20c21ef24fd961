#pragma once

#include <limits>
#include <vector>

#include "program/ids.hpp"
#include "support/loops.hpp"

namespace ledge::machine {

/// How a step departs from its program, for checking a user's mapping.
struct StepOptions {
  bool runs = true;  ///< The same for all steps of a stage.
  // By loop, as in `traversal_of`.
  ByLoop<std::int64_t> step{};
  ByLoop<std::int64_t> count{};
  std::int64_t row_bands =
      std::numeric_limits<std::int64_t>::max();  ///< How many trips down the rows it takes part in.
};

struct StreamOptions {
  bool every_repeat = false;       ///< Whether a block with `Step::repeats` runs that often, or once.
  bool first_inference = true;     ///< Whether what stays on chip between inferences is loaded first.
  std::vector<StepOptions> steps;  ///< Empty, or one for each.

  const StepOptions& of(StepId step) const {
    static constexpr StepOptions kAsProgrammed;
    return steps.empty() ? kAsProgrammed : steps[step];
  }
};

}  // namespace ledge::machine
