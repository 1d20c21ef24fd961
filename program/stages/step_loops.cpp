#include "program/stages/step_loops.hpp"

#include <algorithm>

namespace ledge {

bool has_own_nest(const Step& step) {
  return step.multiplies() || (is_pool(step.op) && step.nest.rows * step.nest.columns > 1);
}

bool is_tiled(const Program& program, const Step& step) {
  if (step.kind == StepKind::host || step.kind == StepKind::view || step.outputs.count == 0) return false;
  if (has_own_nest(step)) return step.nest.outputs() > 0 && step.nest.inputs() > 0;
  return program.activations[program.outputs_of(step)[0]].bytes > 0;
}

std::array<ActivationId, 2> factors_of(const Program& program, const Step& step) {
  const std::span<const ActivationId> inputs = program.inputs_of(step);
  const ActivationId first = inputs.empty() ? kNoActivation : inputs[0];
  if (step.parameter_bytes > 0) return {first, kNoActivation};
  const ActivationId second = inputs.size() > 1 ? inputs[1] : kNoActivation;
  if (inputs.size() == 1 || traits_of(step.op).data_operand > 0) return {second, first};
  return {first, second};
}

Nest by_phases(const Nest& transposed) {
  Nest nest = transposed;
  const auto rewrite = [](const Window& window, std::int64_t& outputs, std::int32_t& kernel, std::int32_t& pad) {
    const std::int64_t skipped = window.pad / window.stride;
    outputs = (window.outputs - 1 + window.pad) / window.stride - skipped + 1;
    kernel = static_cast<std::int32_t>(ceil_div(window.extent, window.stride));
    pad = static_cast<std::int32_t>(kernel - 1 - skipped);
  };
  rewrite(row_window(transposed), nest.rows, nest.kernel_rows, nest.pad_top);
  rewrite(column_window(transposed), nest.columns, nest.kernel_columns, nest.pad_left);
  nest.filters = checked_mul(nest.filters, nest.row_stride, nest.column_stride);
  nest.row_stride = nest.column_stride = nest.row_dilation = nest.column_dilation = 1;
  nest.transposed = false;
  return nest;
}

Nest tiled_nest(const Program& program, const Step& step) {
  if (has_own_nest(step)) return step.nest.transposed ? by_phases(step.nest) : step.nest;
  // Only the new rows of a cache are written.
  const Activation& output = program.activations[program.outputs_of(step)[0]];
  const Shape& shape = output.state ? program.activations[program.inputs_of(step)[0]].shape : output.shape;
  Nest nest{.groups = shape.inner(0)};
  if (shape.rank() == 4) {
    nest.batch = shape[0];
    nest.columns = nest.input_columns = shape[2];
  }
  nest.rows = nest.input_rows = shape.elements() / nest.outputs();
  if ((is_pool(step.op) || is_reduction(step.op)) && step.inputs.count > 0) {
    const std::int64_t inputs = program.activations[program.inputs_of(step)[0]].shape.elements();
    nest.channels = std::max<std::int64_t>(inputs / shape.elements(), 1);
  }
  return nest;
}

Range add_levels(const Tiling& tiling, const Hardware& hardware, Program& program) {
  Level level{hardware.memory_for(Operand::inputs).level, tiling};
  for (const Operand operand : kOperands)
    level.memories[slot(operand)] = hardware.index_of(hardware.memory_for(operand));
  program.levels.push_back(level);
  return {static_cast<std::int32_t>(program.levels.size()) - 1, 1};
}

}  // namespace ledge
