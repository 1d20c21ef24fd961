#include "compiler/mapping/lower_bound.hpp"

#include <cmath>

#include "compiler/passes/tiled_layer.hpp"
#include "compiler/search/array_options.hpp"
#include "program/cost/tiling_cost.hpp"
#include "program/stages/stage_bands.hpp"
#include "program/stages/step_loops.hpp"

namespace ledge {
namespace {

double uncut_compute(const Nest& nest, const ArrayLoops& array, const ByOperand<OperandUse>& uses,
                     const std::optional<Spread>& spread, const Hardware& hardware) {
  return array_work(TiledNest(nest, {.spread = spread}, hardware.grid).loops(), array, uses, hardware).cycles;
}

double least_compute(const TiledLayer& layer, const Hardware& hardware) {
  double least = HUGE_VAL;
  const LoopSet loops = spreadable_loops(layer, hardware);
  for (const ArrayLoops& array : array_options(layer, hardware, kNothingPinned)) {
    for (const Loop down : loops) {
      for (const Loop across : loops) {
        // At best, the instances share the work evenly.
        const double cycles = uncut_compute(layer.nest, array, layer.uses, Spread{down, across}, hardware);
        least = std::min(least, std::floor(cycles / array.parts[0] / array.parts[1]));
      }
    }
  }
  return least;
}

/// For a step of an attention. They are the innermost axis of its scores, which the first product makes.
std::int64_t keys_of(const Program& program, const Step& step) {
  const Activation& input = program.activations[program.inputs_of(step)[0]];
  const bool reads_scores = input.producer >= 0 && program.steps[input.producer].mask.tokens > 0;
  return (reads_scores ? input : program.activations[program.outputs_of(step)[0]]).shape.inner(0);
}

}  // namespace

std::vector<LowerBound> lower_bounds(const Program& program, const Hardware& hardware) {
  std::vector<LowerBound> bounds(program.steps.size());
  const LinkTiming link(hardware);
  // The program as it would be with endless room.
  Program roomy = program;
  for (Activation& activation : roomy.activations) {
    if (activation.residence != Residence::off_chip) activation.residence = Residence::on_chip;
  }
  bool after_product = false;
  for (std::size_t id = 0; id < bounds.size(); ++id) {
    const Step& step = roomy.steps[id];
    if (step.bands.count == 0) continue;
    if (program.freedom != Freedom::tiles) {
      const Nest nest = step.nest.transposed ? by_input_pixels(step.nest) : step.nest;
      bounds[id].compute =
          checked_round(uncut_compute(nest, step.array, step.uses, program.tiling_of(step).spread, hardware));
      continue;
    }
    const TiledLayer layer = tiled_layer(roomy, step, hardware);
    const TilePipeline uncut = CostedTiling(layer, hardware, Tiling{}).pipeline;
    const auto [inputs, weights, outputs] = uncut.link_bytes();
    const double wire = link.wire_cycles(uncut);
    after_product = step.kind == StepKind::matrix || (after_product && is_elementwise(step.op));
    const double shown = least_visible(step.mask, step.mask.tokens == 0 ? 1 : keys_of(roomy, step));
    const double compute = after_product && !step.multiplies() ? 0 : least_compute(layer, hardware) * shown;
    // A window leaves the oldest keys unread.
    const double read = step.mask.window > 0 && step.multiplies() ? shown : 1;
    bounds[id] = {checked_round(std::floor(compute)), checked_round(std::floor(wire * read)),
                  checked_round(inputs) + checked_round(weights * read) + checked_round(outputs)};
    for (const std::span<const ActivationId> operands : {roomy.inputs_of(step), roomy.outputs_of(step)}) {
      for (const ActivationId operand : operands) roomy.activations[operand].residence = Residence::on_chip;
    }
  }
  return bounds;
}

}  // namespace ledge
