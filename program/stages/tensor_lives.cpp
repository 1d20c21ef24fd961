#include "program/stages/tensor_lives.hpp"

#include <algorithm>
#include <numeric>

namespace ledge {

TensorLives::TensorLives(const Program& program)
    : root(program.activations.size()), death(root.size()), leaves(root.size()) {
  std::iota(root.begin(), root.end(), 0);
  for (StepId id = 0; id < std::ssize(program.steps); ++id) {
    const Step& step = program.steps[id];
    for (const ActivationId output : program.outputs_of(step)) {
      const Activation& made = program.activations[output];
      if (step.kind == StepKind::view && step.inputs.count > 0) root[output] = root[program.inputs_of(step)[0]];
      death[root[output]] = id;
      if (made.last_use == std::ssize(program.steps) || made.state) leaves[root[output]] = true;
    }
    for (const ActivationId input : program.inputs_of(step)) {
      const StepId producer = program.activations[root[input]].producer;
      death[root[input]] = id;
      if (producer >= 0 && program.steps[producer].subgraph != step.subgraph) leaves[root[input]] = true;
    }
  }
}

}  // namespace ledge
