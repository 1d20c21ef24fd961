#include "compiler/passes/widths.hpp"

#include <algorithm>

#include "program/cost/array_work.hpp"
#include "program/stages/step_loops.hpp"

namespace ledge {
namespace {

constexpr int kWidestFollowed = 16;

DataType type_of(const Job& job, TensorId id) {
  const Tensor& tensor = job.graph().tensors[id];
  return tensor.stored_as.value_or(tensor.type);
}

std::uint8_t width_of(const Job& job, DataType type, std::optional<DataType> flag, Operand operand) {
  const OperandBits& bits = job.hardware.bits;
  const bool searches = job.hardware.mapping == MappingPolicy::search;
  const bool quantized = job.options.assume_quantized && (is_float(type) || type == DataType::bfloat16);
  std::int64_t width = ByOperand<std::int64_t>{bits.inputs, bits.weights, bits.outputs}[slot(operand)];
  if (searches && flag) {
    width = element_bits(*flag);
  } else if (searches && !bits.given[slot(operand)] && !quantized && element_bits(type) <= kWidestFollowed) {
    width = element_bits(type);
  }
  return static_cast<std::uint8_t>(width);
}

void set_width(const Job& job, Activation& activation) {
  const DataType type = type_of(job, activation.tensor);
  const TensorTypes& flags = job.options.types;
  const std::optional<DataType> flag = activation.state ? flags.kv_cache : flags.activations;
  activation.bits = width_of(job, type, flag, Operand::inputs);
  activation.written_bits = activation.state ? activation.bits : width_of(job, type, flag, Operand::outputs);
  // Such hardware leaves wider tensors to the host, as they are.
  if (job.hardware.partition.quantized_only && element_bits(type) > kWidestFollowed) return;
  activation.bytes = packed_bytes(activation.shape.elements(), activation.bits);
}

/// A product's constant factor, which is usually its weights.
TensorId constant_factor(const Job& job, const Operator& op) {
  if (!job.computed(operand(op, 1))) return operand(op, 1);
  return job.computed(data_operand(op)) ? kNoTensor : data_operand(op);
}

/// Whether its constant operands hold data, as opposed to axes, sizes or bounds.
bool reads_constants(OpKind kind) {
  return is_broadcasting(kind) || is_concatenation(kind) || traits_of(kind).passes > 1 || kind == OpKind::rope ||
         kind == OpKind::batch_normalization;
}

void count_operands(const Job& job, const Program& program, Step& step) {
  const Operator& op = job.op(step.layer);
  const std::int64_t outputs = program.activations[program.outputs_of(step)[0]].shape.elements();
  const bool looks_up = traits_of(op.kind).shape == ShapeRule::gather;
  for (std::size_t index = 0; index < op.inputs.size(); ++index) {
    const TensorId id = op.inputs[index];
    const bool is_table = looks_up && index == (op.kind == OpKind::embedding_lookup ? 1 : 0);
    if (id == kNoTensor || job.computed(id) || (!is_table && !reads_constants(op.kind))) continue;
    // Of a table, only the rows that are asked for are read. A scalar is part of the command.
    const std::int64_t elements = is_table ? outputs : job.shape(id).elements();
    const std::int64_t bits = width_of(job, type_of(job, id), job.options.types.activations, Operand::inputs);
    if (elements > 1) step.constant_bytes = checked_add(step.constant_bytes, packed_bytes(elements, bits));
  }
  if (step.constant_bytes == 0) return;
  const double element_bytes = real(input_bits(program, step)) / 8;
  step.constant_share = real(step.constant_bytes) / element_bytes / real(tiled_nest(program, step).inputs());
}

void count_bias(const Job& job, Step& step) {
  const Operator& op = job.op(step.layer);
  const TensorId bias = has_weights(op.kind) ? operand(op, traits_of(op.kind).bias_operand) : kNoTensor;
  if (step.parameter_bytes == 0 || bias == kNoTensor || job.computed(bias)) return;
  // It is the first value of a sum, and no wider than one.
  const std::int64_t bits = std::min<std::int64_t>(element_bits(type_of(job, bias)), job.hardware.bits.accumulators);
  const Bytes bytes = packed_bytes(job.shape(bias).elements(), bits);
  step.constant_share = real(bytes) * 8 / step.weight_bits / real(step.nest.weights());
  step.parameter_bytes = checked_add(step.parameter_bytes, bytes);
}

}  // namespace

void assign_widths(const Job& job, Program& program) {
  for (Activation& activation : program.activations) set_width(job, activation);
  for (Step& step : program.steps) {
    if (step.op == OpKind::embedding_lookup && step.inputs.count > 0) {
      // Token numbers are no activations to quantize.
      Activation& ids = program.activations[program.inputs_of(step)[0]];
      ids.bits = static_cast<std::uint8_t>(element_bits(type_of(job, ids.tensor)));
      ids.bytes = packed_bytes(ids.shape.elements(), ids.bits);
    }
    if (!step.multiplies()) continue;
    const TensorId factor = constant_factor(job, job.op(step.layer));
    const DataType type = factor == kNoTensor ? DataType::int8 : type_of(job, factor);
    step.weight_bits = width_of(job, type, job.options.types.weights, Operand::weights);
    if (step.parameter_bytes > 0) step.parameter_bytes = packed_bytes(step.nest.weights(), step.weight_bits);
  }
}

std::uint8_t input_bits(const Program& program, const Step& step) {
  std::uint8_t bits = 0;
  for (const ActivationId id : program.inputs_of(step)) bits = std::max(bits, program.activations[id].bits);
  return bits > 0 ? bits : program.activations[program.outputs_of(step)[0]].bits;
}

void count_constants(const Job& job, Program& program) {
  for (Step& step : program.steps) {
    if (!is_tiled(program, step)) continue;
    if (!step.multiplies()) {
      count_operands(job, program, step);
      program.ledger.book(step.layer, Rule::constant_operand, Account::streamed_parameters, step.constant_bytes);
      continue;
    }
    count_bias(job, step);
    const Operator& op = job.op(step.layer);
    // Whichever experts this inference uses, the next may use others.
    const bool routed = op.kind == OpKind::batch_matmul && op.attributes.like != kNoTensor;
    const Bytes experts = routed ? packed_bytes(job.shape(op.inputs[1]).elements(), step.weight_bits) : 0;
    const Bytes one = routed ? checked_round(real(experts) * step.weight_share) : step.parameter_bytes;
    step.stored_bytes = checked_mul(one, step.repeats);
  }
}

}  // namespace ledge
