#include "analysis/priced_widths.hpp"

#include <algorithm>

namespace ledge {

std::vector<OtherWidth> other_widths(const Evaluation& evaluation) {
  const Graph& graph = evaluation.graph();
  const Program& program = evaluation.program;
  std::vector<OtherWidth> found;
  if (evaluation.hardware->has_vendor_compiler()) return found;
  for (const Step& step : program.steps) {
    if (step.bands.count == 0) continue;
    const auto check = [&](TensorUse use, TensorId id, int bits) {
      const DataType type = graph.tensors[id].stored_as.value_or(graph.tensors[id].type);
      const auto same = [&](const OtherWidth& w) { return w.use == use && w.type == type && w.priced_bits == bits; };
      if (element_bits(type) != bits && std::ranges::none_of(found, same))
        found.push_back({use, type, bits, step.layer});
    };
    const TensorId weights = operand(graph.operators[step.layer], 1);
    if (step.parameter_bytes > 0 && weights != kNoTensor) check(TensorUse::weights, weights, step.weight_bits);
    for (const auto operands : {program.inputs_of(step), program.outputs_of(step)}) {
      for (const ActivationId id : operands) {
        const Activation& activation = program.activations[id];
        const bool only_leaves = activation.last_use == std::ssize(program.steps);
        check(activation.state ? TensorUse::kv_cache : TensorUse::activations, activation.tensor,
              only_leaves ? activation.written_bits : activation.bits);
      }
    }
  }
  std::ranges::stable_sort(found, {}, &OtherWidth::use);
  return found;
}

}  // namespace ledge
