// Seeded tensors, and what the steps make of them when each runs whole. It knows nothing of tiles, bands or buffers.
#pragma once

#include "sim/data/plan.hpp"

namespace ledge::machine {

using Values = std::vector<std::uint8_t>;

struct Reference {
  Reference(const Program& program, const DataPlan& plan);

  /// Empty for an attention's probabilities, which depend on how far its softmax has run.
  const Values& of(const TensorView& view, Operand operand) const {
    return view.tensor == kNoActivation ? constants[view.reader][slot(operand)] : activations[view.tensor];
  }

  std::vector<Values> activations;
  std::vector<std::int64_t> seeded;  ///< By activation: how many of its first elements no step that runs makes.
  std::vector<std::array<Values, 2>> constants;  ///< By step and factor, in the order of its loops.
};

}  // namespace ledge::machine
