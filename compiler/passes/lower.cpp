#include "compiler/passes/lower.hpp"

namespace ledge {
namespace {

StepKind kind_of(OpKind op) {
  switch (traits_of(op).work) {
    case WorkKind::matrix: return StepKind::matrix;
    case WorkKind::depthwise: return StepKind::depthwise;
    case WorkKind::copy: return StepKind::copy;
    case WorkKind::view: return StepKind::view;
    case WorkKind::vector: break;
  }
  return StepKind::vector;
}

Bytes activation_bytes(const Job& job, TensorId tensor) {
  const std::int64_t elements = job.shape(tensor).elements();
  if (!job.hardware.partition.quantized_only) return packed_bytes(elements, job.hardware.bits.inputs);
  const DataType type = job.graph().tensors[tensor].type;
  return job.options.assume_quantized && is_float(type) ? elements : checked_mul(elements, element_bytes(type));
}

/// One token's experts are as many as the model says. How several tokens share theirs depends on the data.
void record_routing(const Job& job, LayerId layer, Program& program) {
  const Shape& scores = job.shape(job.op(layer).inputs[1]);
  program.decisions.push_back({layer, Rule::expert_routing, Choice::whole, scores[0] * scores[1] > 1, kNoTensor,
                               job.shape(job.op(layer).outputs[0])[0], scores[2]});
}

}  // namespace

ActivationId Lowering::activation_for(const Job& job, TensorId tensor, Program& program) {
  if (activation_of_[tensor] == kNoActivation) {
    activation_of_[tensor] = static_cast<ActivationId>(program.activations.size());
    Activation& activation = program.activations.emplace_back();
    activation.tensor = tensor;
    activation.shape = job.shape(tensor);
    activation.bytes = activation_bytes(job, tensor);
    activation.state = job.graph().tensors[tensor].cache;
  }
  return activation_of_[tensor];
}

void Lowering::run(const Job& job, std::span<const Turn> turns, Program& program) {
  activation_of_.assign(job.graph().tensors.size(), kNoActivation);
  std::int32_t phase = 0;
  for (const Turn& turn : turns) {
    const Operator& op = job.op(turn.layer);
    const auto id = static_cast<StepId>(program.steps.size());
    const bool on_host = turn.phase % 2 == 0;
    if (!on_host && turn.phase != phase) ++program.subgraphs;
    phase = turn.phase;

    Step& step = program.steps.emplace_back();
    step.layer = turn.layer;
    step.op = op.kind;
    step.kind = on_host ? StepKind::host : kind_of(op.kind);
    step.subgraph = on_host ? -1 : program.subgraphs - 1;
    step.nest = job.sized.nests[turn.layer];
    step.transposes_data = op.attributes.transpose_a;
    if ((step.kind == StepKind::matrix || step.kind == StepKind::depthwise) && !job.computed(operand(op, 1))) {
      step.parameter_bytes = packed_bytes(step.nest.weights(), job.hardware.bits.weights);
    }

    step.repeats = op.repeats;
    if (op.attributes.causal)
      step.mask = {job.shape(op.outputs[0]).inner(1) / op.attributes.heads, op.attributes.window};
    if (op.kind == OpKind::expert_dispatch && op.rule != nullptr) record_routing(job, turn.layer, program);

    const bool appends = op.kind == OpKind::cache_append && job.graph().tensors[op.inputs[0]].cache;
    const auto add_operands = [&](const std::vector<TensorId>& tensors) {
      Range range{static_cast<std::int32_t>(program.operands.size()), 0};
      for (const TensorId tensor : tensors) {
        // The tokens that a cache holds already lie where its new rows join them.
        if (!job.computed(tensor) || (appends && tensor == op.inputs[0])) continue;
        program.operands.push_back(activation_for(job, tensor, program));
        program.activations[program.operands.back()].last_use = id;
        ++range.count;
      }
      return range;
    };
    step.inputs = add_operands(op.inputs);
    step.outputs = add_operands(op.outputs);
    for (const ActivationId output : program.outputs_of(step)) program.activations[output].producer = id;
    program.stages.push_back({.steps = {id, 1}});
  }
  for (const TensorId output : job.graph().outputs) {
    if (activation_of_[output] == kNoActivation) continue;
    program.activations[activation_of_[output]].last_use = static_cast<StepId>(program.steps.size());
  }
}

}  // namespace ledge
