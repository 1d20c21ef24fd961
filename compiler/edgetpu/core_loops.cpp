#include "compiler/edgetpu/core_loops.hpp"

#include "program/cost/tiling_cost.hpp"
#include "program/stages/step_loops.hpp"

namespace ledge {
namespace {

/// An input word is broadcast to all lanes, each of which has a filter. The kernel's taps run in time.
constexpr ArrayLoops kFiltersOnLanes{.on_array = true,
                                     .on_rows = {Loop::channels},
                                     .on_columns = kFilterLoops,
                                     .streamed = kPixelLoops | kKernelLoops,
                                     .keeps_sums = true};

constexpr ArrayLoops kDepthOnLanes{.on_columns = {Loop::groups, Loop::filters, Loop::channels},
                                   .streamed = kPixelLoops | kKernelLoops,
                                   .keeps_sums = true};

constexpr Tiling kOverTheGrid{.spread = Spread{Loop::rows, Loop::columns}, .uses_every_core = true};

/// All bands are taken to be as large as the largest.
void narrow_to_band(const StepLayout& layout, Nest& nest) {
  const auto narrow = [](std::int64_t band, std::int64_t& outputs, std::int64_t& inputs) {
    if (band == 0 || band >= outputs) return;
    inputs = ceil_div(checked_mul(inputs, band), outputs);
    outputs = band;
  };
  narrow(layout.band_rows, nest.rows, nest.input_rows);
  narrow(layout.band_columns, nest.columns, nest.input_columns);
}

void lay_out_step(const SplitJob& job, const Stage& stage, StepId id) {
  Program& program = job.program;
  Step& step = program.steps[id];
  step.bands = {static_cast<std::int32_t>(program.bands.size()), 1};
  Band& band = program.bands.emplace_back();
  band.count = stage.bands;
  Nest& nest = band.nest = step.nest;
  narrow_to_band(job.layouts[id], nest);
  step.array = step.kind == StepKind::matrix ? kFiltersOnLanes : kDepthOnLanes;
  // One pixel cannot be split, so its outputs are.
  if (nest.rows == 1 && nest.columns == 1) step.array.dealt = DealtFolds::column_folds;
  const OperandBits& bits = job.hardware.bits;
  step.uses = {{{1, bits.inputs, bits.inputs},
                {step.multiplies() ? 1.0 : 0.0, bits.weights, bits.weights},
                {1, bits.outputs, bits.outputs}}};
  if (!nest.transposed) return;
  const std::int64_t outputs = nest.outputs();
  nest = by_input_pixels(nest);
  if (nest.outputs() > 0) step.uses[slot(Operand::outputs)].share = real(outputs) / real(nest.outputs());
}

}  // namespace

void lay_out_loops(const SplitJob& job, const Pins& pins) {
  Program& program = job.program;
  const Range levels = add_levels(kOverTheGrid, job.hardware, program);
  for (const Stage& stage : program.stages) {
    for (StepId id = stage.steps.first; id < stage.steps.end(); ++id) {
      Step& step = program.steps[id];
      if (step.kind == StepKind::host || step.kind == StepKind::view) continue;
      lay_out_step(job, stage, id);
      step.levels = levels;
      if (pins.of(id).halo == kOverTheGrid.halo) continue;
      Tiling with_halo = kOverTheGrid;
      with_halo.halo = pins.of(id).halo;
      step.levels = add_levels(with_halo, job.hardware, program);
    }
  }
}

}  // namespace ledge
