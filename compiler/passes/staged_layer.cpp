#include "compiler/passes/staged_layer.hpp"

#include <algorithm>
#include <utility>

#include "compiler/passes/tiled_layer.hpp"
#include "program/slots.hpp"

namespace ledge {
namespace {

/// With the inputs that the stage makes on chip, and `result` as its output.
TiledLayer layer_within(Program& program, const TensorLives& lives, StepId first, const Step& step, ActivationId result,
                        const Hardware& hardware) {
  std::vector<std::pair<ActivationId, Residence>> changed;
  for (const ActivationId id : program.inputs_of(step)) {
    Activation& input = program.activations[id];
    if (program.activations[lives.root[id]].producer < first || input.state) continue;
    changed.emplace_back(id, std::exchange(input.residence, Residence::banded));
  }
  std::swap(program.operands[step.outputs.first], result);
  const TiledLayer layer = tiled_layer(program, step, hardware);
  program.operands[step.outputs.first] = result;
  for (; !changed.empty(); changed.pop_back())
    program.activations[changed.back().first].residence = changed.back().second;
  return layer;
}

/// `starts_sums` is for an addition, whose other operand can stand in for the zeros that the sums start from.
void carry_side_inputs(TiledLayer& rider, bool starts_sums, TiledLayer& host) {
  const double bits = rider.supplies[kIn].off_chip * real(rider.nest.inputs()) * real(rider.uses[kIn].stored_bits) /
                      real(host.nest.outputs());
  host.supplies[kOut].off_chip += bits / real(host.uses[kOut].stored_bits);
  if (!starts_sums) host.supplies[kOut].buffered += bits / real(host.uses[kOut].bits);
  rider.supplies = {};
}

}  // namespace

std::vector<StagedLayer> staged_layers(Program& program, const TensorLives& lives, Range steps, const StageShape& shape,
                                       const Hardware& hardware) {
  const std::vector<Member>& members = shape.members;
  const auto step_of = [&](std::size_t i) -> const Step& { return program.steps[steps.first + members[i].offset]; };
  std::vector<StagedLayer> all(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Member& member = members[i];
    const Step& step = step_of(i);
    std::size_t last_rider = i;
    while (last_rider + 1 < members.size() && members[last_rider + 1].rides) ++last_rider;
    StagedLayer& staged = all[i];
    TiledLayer& layer = staged.layer;
    layer = layer_within(program, lives, steps.first, step, program.outputs_of(step_of(last_rider))[0], hardware);
    layer.nest = member.nest;
    staged.stored_share = layer.supplies[kOut].off_chip;
    const Activation& output = program.activations[program.outputs_of(step)[0]];
    staged.needs_band = member.last_reader && i == last_rider && output.residence != Residence::on_chip;
    staged.band_bits = output.bits;
    if (layer.supplies[kWeights].off_chip > 0) {
      const double elements = real(layer.nest.weights()) * layer.supplies[kWeights].off_chip;
      staged.weight_bytes = checked_round(whole(elements * real(layer.uses[kWeights].bits) / 8));
    }
    const std::size_t host = shape.host_of(i);
    all[host].copies_band = staged.needs_band && member.escapes;
    if (member.rides) carry_side_inputs(layer, step.op == OpKind::add && i == host + 1, all[host].layer);
  }
  return all;
}

bool reads_held_in_place(const Hardware& hardware) {
  return hardware.outer_memory_for(Operand::weights).shared || hardware.grid.cores() == 1;
}

TiledLayer in_bands(const StagedLayer& staged, const Nest& nest, double loaded_weights, bool finishes) {
  TiledLayer layer = staged.layer;
  layer.nest = nest;
  layer.supplies[kWeights].off_chip *= loaded_weights;
  if (!finishes) layer.supplies[kOut].off_chip = 0;
  return layer;
}

}  // namespace ledge
