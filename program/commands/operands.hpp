// Which tensors a step's loops read and write.
#pragma once

#include <vector>

#include "program/commands/box.hpp"
#include "program/stages/stage_shape.hpp"

namespace ledge::machine {

/// A tensor as one step's loops see it. Its elements lie in the order in which the loops name them.
struct TensorView {
  ActivationId tensor = kNoActivation;  ///< Never a view of another. `kNoActivation` is the step's constant factor.
  StepId reader = 0;
  Extents extents{};
  /// Of the loops. Along a shorter axis of the tensor they read each element several times, as a broadcast or a resize
  /// does, and their outputs past its end are dropped.
  Extents space{};
  std::int64_t first = 0;  ///< The elements before it, such as the old rows of a cache.
  std::int64_t bits = 8;
  bool off_chip = false;  ///< Whether the step's loads or stores move it.

  /// Where the loops find what they read at `position`.
  std::int64_t locate(std::size_t axis, std::int64_t position) const {
    return extents[axis] >= space[axis] ? position : position * extents[axis] / space[axis];
  }
};

/// Those of a step together with the steps that ride on it.
struct StepOperands {
  StepId step = 0;
  StepId last_rider = 0;  ///< The step itself, if it has none.
  /// What the loads of each queue bring: for outputs, what riders read besides the product's results.
  ByOperand<std::vector<TensorView>> sources;
  TensorView result;  ///< The last rider's first output.
};

/// By member. A rider's is empty.
std::vector<StepOperands> operands_of(const Program& program, const TensorLives& lives, const Stage& stage,
                                      const StageShape& shape);

/// The extents of what a nest reads or writes.
Extents space_of(const Nest& nest, Operand operand);

}  // namespace ledge::machine
