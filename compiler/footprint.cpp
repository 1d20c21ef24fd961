#include "compiler/footprint.hpp"

#include "compiler/relayout.hpp"

namespace ledge {
namespace {

/// The inputs along one axis that the fullest tile reads.
std::int64_t reach(std::int64_t outputs, std::int64_t tiles, std::int64_t stride, std::int64_t span) {
  return (ceil_div(outputs, tiles) - 1) * stride + span;
}

Bytes bytes_with_halo(const SplitJob& job, const Nest& nest, const Volume& input) {
  const Grid& grid = job.hardware.grid;
  const auto extent = [](std::int64_t own, std::int64_t read) { return std::max(own, read); };
  return checked_mul(
      extent(ceil_div(input.rows, grid.rows),
             reach(nest.rows, grid.rows, nest.row_stride, window_span(nest.kernel_rows, nest.row_dilation))),
      extent(ceil_div(input.columns, grid.columns), reach(nest.columns, grid.columns, nest.column_stride,
                                                          window_span(nest.kernel_columns, nest.column_dilation))),
      padded_channels(input.channels, job.hardware));
}

/// Padding grows each tile's share in place, so it cannot reach tiles that hold nothing.
Bytes padded_share(const SplitJob& job, const StepLayout& layout) {
  const Grid& grid = job.hardware.grid;
  return checked_mul(ceil_div(layout.output.rows, std::clamp<std::int64_t>(layout.input.rows, 1, grid.rows)),
                     ceil_div(layout.output.columns, std::clamp<std::int64_t>(layout.input.columns, 1, grid.columns)),
                     padded_channels(layout.output.channels, job.hardware));
}

Bytes total_share(const Program& program, std::span<const BufferId> buffers) {
  Bytes bytes = 0;
  for (const BufferId id : buffers) bytes = checked_add(bytes, program.buffers[id].bytes_per_tile);
  return bytes;
}

/// The inputs that end at this step and whose place its result takes.
Bytes overwritten_bytes(const Program& program, StepId id) {
  const Step& step = program.steps[id];
  const std::span<const BufferId> inputs = program.inputs_of(step);
  Bytes bytes = 0;
  for (auto input = inputs.begin(); input != inputs.end(); ++input) {
    const Buffer& buffer = program.buffers[*input];
    if (buffer.last_use == id && std::find(inputs.begin(), input, *input) == input) bytes += buffer.bytes_per_tile;
  }
  return std::min(bytes, total_share(program, program.outputs_of(step)));
}

}  // namespace

void size_buffers(const SplitJob& job) {
  Program& program = job.program;
  const auto hold = [&](Buffer& buffer) {
    if (buffer.residence == Residence::on_chip) return;
    buffer.residence = Residence::on_chip;
    buffer.bytes_per_tile = tile_bytes(volume_of(buffer.shape), job.hardware);
  };
  for (StepId id = 0; id < job.steps(); ++id) {
    if (!job.on_accelerator(id)) continue;
    const Step& step = program.steps[id];
    const StepLayout& layout = job.layouts[id];
    for (const BufferId input : program.inputs_of(step)) hold(program.buffers[input]);
    for (const BufferId output : program.outputs_of(step)) hold(program.buffers[output]);
    if (step.inputs.count == 0 || step.outputs.count == 0) continue;
    Buffer& input = program.buffers[program.inputs_of(step).front()];
    if (has_window(step, layout)) {
      input.bytes_per_tile = std::max(input.bytes_per_tile, bytes_with_halo(job, step.nest, layout.input));
    } else if (step.op == OpKind::pad) {
      program.buffers[program.outputs_of(step).front()].bytes_per_tile = padded_share(job, layout);
    }
  }
}

Bytes working_bytes(const SplitJob& job, StepId id) {
  const Program& program = job.program;
  const Step& step = program.steps[id];
  const StepLayout& layout = job.layouts[id];
  if (step.inputs.count == 0) return 0;
  const Bytes input = program.buffers[program.inputs_of(step).front()].bytes_per_tile;
  const std::int64_t word = job.hardware.array.rows;
  if (reduces_map(step, layout)) return input;
  if (step.kind == StepKind::view) return -overwritten_bytes(program, id);
  switch (step.op) {
    case OpKind::mul: {
      // One factor is widened to a word a value, the form of depthwise weights.
      if (step.inputs.count < 2) return 0;
      const Shape& other = program.buffers[program.inputs_of(step).back()].shape;
      return word * std::min(tile_bytes(layout.input, job.hardware), tile_bytes(volume_of(other), job.hardware));
    }
    case OpKind::prelu: return input;
    case OpKind::softmax: return 2 * input;
    case OpKind::transpose:
      // It passes through one tile, a half at a time.
      if (layout.fed_by_host || !changes_innermost_axis(job, step)) return 0;
      return std::max(padded_bytes(layout.input, job.hardware), padded_bytes(layout.output, job.hardware));
    case OpKind::pad:
    case OpKind::quantize:
    case OpKind::concatenation: return step.kind == StepKind::matrix ? 0 : -overwritten_bytes(program, id);
    default: return 0;
  }
}

Bytes staging_bytes(const Volume& volume) {
  constexpr Bytes kLeast = 768;
  // Rows arrive in turn, one while the other is handed out.
  return volume.rows == 1 ? kLeast : std::max(kLeast, checked_mul(2, volume.columns, volume.channels));
}

bool runs_in_bands(const Step& step, const StepLayout& layout) {
  if (step.kind == StepKind::host || layout.output.is_vector() || reduces_map(step, layout)) return false;
  if (has_window(step, layout) || is_resize(step.op) || step.op == OpKind::pad || step.op == OpKind::transpose_conv ||
      step.op == OpKind::space_to_depth) {
    return true;
  }
  if (step.op == OpKind::transpose || step.op == OpKind::unidirectional_sequence_lstm) return false;
  return step.kind != StepKind::view || layout.input.rows == layout.output.rows;
}

}  // namespace ledge
