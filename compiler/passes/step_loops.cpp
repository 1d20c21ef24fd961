#include "compiler/passes/step_loops.hpp"

#include <algorithm>

namespace ledge {
namespace {

/// A window over the whole map is a plain reduction, which can be cut.
bool has_own_nest(const Step& step) {
  return step.multiplies() || (is_pool(step.op) && step.nest.rows * step.nest.columns > 1);
}

}  // namespace

bool is_tiled(const Program& program, const Step& step) {
  if (step.kind == StepKind::host || step.kind == StepKind::view || step.outputs.count == 0) return false;
  if (has_own_nest(step)) return step.nest.outputs() > 0 && step.nest.inputs() > 0;
  return program.activations[program.outputs_of(step)[0]].bytes > 0;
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

void band_rows(const Program& program, const Stage& stage, std::int64_t band, std::vector<Interval>& rows) {
  rows.assign(stage.steps.count, {});
  for (StepId id = stage.steps.end() - 1; id >= stage.steps.first; --id) {
    const Step& step = program.steps[id];
    const Window window = row_window(tiled_nest(program, step)).with_halo(program.tiling_of(step).halo[0]);
    Interval& own = rows[id - stage.steps.first];
    if (id == stage.steps.end() - 1) {
      const std::int64_t height = stage.band_rows == 0 ? window.outputs : stage.band_rows;
      own = {std::min(band * height, window.outputs), std::min((band + 1) * height, window.outputs)};
    }
    if (own.size() == 0) continue;
    const Interval read = window.span(own);
    for (const ActivationId input : program.inputs_of(step)) {
      const StepId producer = program.activations[input].producer;
      if (producer < stage.steps.first || read.size() == 0) continue;
      Interval& made = rows[producer - stage.steps.first];
      made = made.size() == 0 ? read : Interval{std::min(made.first, read.first), std::max(made.end, read.end)};
    }
  }
}

std::vector<std::int64_t> tallest_bands(const Program& program, const Stage& stage) {
  if (stage.bands == 1) return std::vector<std::int64_t>(stage.steps.count);
  std::vector<std::int64_t> tallest(stage.steps.count, 1);
  std::vector<Interval> rows;
  for (std::int64_t band = 0; band < stage.bands; ++band) {
    band_rows(program, stage, band, rows);
    for (std::size_t i = 0; i < rows.size(); ++i) tallest[i] = std::max(tallest[i], rows[i].size());
  }
  return tallest;
}

Nest with_rows(Nest nest, Interval rows, std::int32_t halo) {
  const Window window = row_window(nest);
  const std::int64_t start = rows.first * window.stride - window.pad;
  const std::int64_t reach = rows.size() * window.stride + std::max<std::int64_t>(window.extent - 1, halo);
  nest.rows = rows.size();
  nest.pad_top = static_cast<std::int32_t>(std::max<std::int64_t>(-start, 0));
  nest.input_rows =
      std::clamp<std::int64_t>(nest.input_rows - std::max<std::int64_t>(start, 0), 0, std::max<std::int64_t>(reach, 0));
  return nest;
}

Nest inner_band(Nest nest, std::int64_t rows) {
  if (rows == 0) return nest;
  nest.rows = rows;
  nest.pad_top = 0;
  nest.input_rows = std::max(nest.input_rows, rows * nest.row_stride + row_window(nest).extent - 1);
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
