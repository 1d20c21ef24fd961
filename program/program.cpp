#include "program/program.hpp"

namespace ledge {

void Program::clear() {
  placements.clear();
  stages.clear();
  steps.clear();
  operands.clear();
  activations.clear();
  bands.clear();
  cuts.clear();
  boxes.clear();
  levels.clear();
  buffers.clear();
  transfers.clear();
  requests.clear();
  subgraphs = 0;
  link_per_operand = false;
  freedom = Freedom::nothing;
  decisions.clear();
  ledger.clear();
  verdict = {};
  parameter_cache.reset();
  activation_peak_per_core = 0;
  activation_bytes_per_core.clear();
}

std::vector<ActivationId> live_activations(const Program& program, StepId step) {
  std::vector<ActivationId> live;
  for (ActivationId id = 0; id < std::ssize(program.activations); ++id) {
    const Activation& activation = program.activations[id];
    if (activation.bytes_per_core > 0 && activation.producer <= step && step <= activation.last_use) live.push_back(id);
  }
  return live;
}

}  // namespace ledge
