#include "compiler/passes/riders.hpp"

#include <algorithm>

#include "compiler/passes/tiled_layer.hpp"
#include "program/stages/stage_shape.hpp"
#include "program/stages/step_loops.hpp"

namespace ledge {
namespace {

double uncut_cycles(const Program& program, const Step& step, const Hardware& hardware) {
  const TiledLayer layer = tiled_layer(program, step, hardware);
  // One core's, since the riders' work is shared out with the product's.
  const TiledNest nest(layer.nest, {}, Grid{});
  return array_work(nest.loops(), layer.array, layer.uses, hardware).streaming_cycles;
}

bool can_carry(const Program& program, const Step& step) {
  return step.kind == StepKind::matrix && !is_recurrent(step.op) && step.outputs.count == 1 && is_tiled(program, step);
}

/// Whether the step works on the result of `host` or of its riders, element by element.
bool follows(const Program& program, StepId host, StepId id) {
  const Step& step = program.steps[id];
  const Step& product = program.steps[host];
  if (step.kind != StepKind::vector || !is_elementwise(step.op) || step.outputs.count != 1) return false;
  if (step.subgraph != product.subgraph || step.repeats != product.repeats) return false;
  const Shape& shape = program.activations[program.outputs_of(product)[0]].shape;
  return program.activations[program.outputs_of(step)[0]].shape == shape &&
         std::ranges::any_of(program.inputs_of(step),
                             [&](ActivationId input) { return program.activations[input].producer >= host; });
}

/// A step whose own tiles are pinned, or whose input is given a place, runs by itself.
bool is_allowed(const Pins& pins, StepId id, bool by_search) {
  const LayerMapping& own = pins.of(id);
  const LayerMapping& before = pins.of(id - 1);
  if (&own == &kNothingPinned && &before == &kNothingPinned) return by_search;
  const auto holds_both = [id](const PinnedStage& stage) { return stage.steps.first < id && id < stage.steps.end(); };
  return std::ranges::any_of(pins.stages, holds_both) && !own.pins_loops && !before.keep_output;
}

}  // namespace

void find_riders(const Job& job, const Pins& pins, const TensorLives& lives, bool by_search, Program& program) {
  const auto steps = static_cast<StepId>(program.steps.size());
  for (StepId host = 0; host + 1 < steps; ++host) {
    if (!can_carry(program, program.steps[host]) || !follows(program, host, host + 1)) continue;
    const double available = uncut_cycles(program, program.steps[host], job.hardware);
    double needed = 0;
    StepId read_until = host;
    StepId settled = host;
    for (StepId id = host + 1; id < std::min<StepId>(steps, host + kMostMembers); ++id) {
      const ActivationId passed = program.outputs_of(program.steps[id - 1])[0];
      if (!follows(program, host, id) || !is_allowed(pins, id, by_search) || lives.leaves[passed]) break;
      needed += uncut_cycles(program, program.steps[id], job.hardware);
      if (needed > available) break;
      read_until = std::max(read_until, lives.death[passed]);
      for (; read_until <= id && settled < id; ++settled) {
        Step& rider = program.steps[settled + 1];
        rider.rides = true;
        program.decisions.push_back({rider.layer, Rule::riding, Choice::fused, false, kNoTensor, checked_round(needed),
                                     checked_round(available)});
      }
    }
  }
}

}  // namespace ledge
