#include "program/lower_bound.hpp"

#include <cmath>

#include "program/split_price.hpp"
#include "program/tile_cost.hpp"

namespace ledge {
namespace {

double least_compute(const TiledLayer& layer, const Hardware& hardware) {
  double least = HUGE_VAL;
  for (const Loop down : kLoops) {
    for (const Loop across : kLoops) {
      if (down == Loop::channels || across == Loop::channels) continue;
      least = std::min(least, CostedTiling(layer, hardware, {.spread = {down, across}}).pieces.compute);
    }
  }
  return least;
}

double seconds_for(double bytes, double bytes_per_second) {
  return bytes_per_second > 0 ? bytes / bytes_per_second : 0;
}

}  // namespace

std::vector<LowerBound> lower_bounds(const Program& program, const Hardware& hardware) {
  std::vector<LowerBound> bounds(program.steps.size());
  // The program as it would be with endless room.
  Program roomy = program;
  for (Buffer& buffer : roomy.buffers) {
    if (buffer.residence != Residence::off_chip) buffer.residence = Residence::on_chip;
  }
  for (std::size_t id = 0; id < bounds.size(); ++id) {
    Step& step = roomy.steps[id];
    step.tiling = {};
    if (hardware.mapping == MappingPolicy::spatial_split) {
      if (step.kind != StepKind::host) bounds[id].cycles = price_split_step({}, step, hardware).compute;
      continue;
    }
    if (!is_tiled(roomy, step)) continue;
    const TiledLayer layer = tiled_layer(roomy, step, hardware);
    const CostedTiling whole(layer, hardware, step.tiling);
    const auto [inputs, weights, outputs] = whole.cost.link_bytes(whole.pieces, whole.reuse);
    const double seconds = seconds_for(inputs + weights, hardware.link.bytes_per_second) +
                           seconds_for(outputs, hardware.link.outbound_bytes_per_second());
    bounds[id] = {checked_round(std::max(least_compute(layer, hardware), std::floor(seconds * hardware.clock_hz))),
                  checked_round(inputs) + checked_round(weights) + checked_round(outputs)};
    for (const std::span<const BufferId> operands : {roomy.inputs_of(step), roomy.outputs_of(step)}) {
      for (const BufferId operand : operands) roomy.buffers[operand].residence = Residence::on_chip;
    }
  }
  return bounds;
}

}  // namespace ledge
