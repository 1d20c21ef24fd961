#include "compiler/passes/tiled_layer.hpp"

#include <algorithm>

#include "compiler/passes/sparsity.hpp"
#include "compiler/passes/widths.hpp"
#include "program/stages/step_loops.hpp"

namespace ledge {
namespace {

bool off_chip(const Activation& activation) {
  return activation.residence == Residence::off_chip || activation.residence == Residence::spilled;
}

/// Whether the array can read a kept activation where it lies: in the operand's own memory, in reach of every core.
bool reads_in_place(const Hardware& hardware, Operand operand) {
  const Memory& memory = hardware.outer_memory_for(Operand::inputs);
  return memory.holds(operand) && (memory.shared || hardware.grid.cores() == 1);
}

void set_bits(Operand operand, std::int64_t bits, TiledLayer& layer) {
  layer.uses[slot(operand)].bits = layer.uses[slot(operand)].stored_bits = bits;
}

/// `source` is null for a constant.
void add_source(const Activation* source, double share, Operand operand, const Hardware& hardware, TiledLayer& layer) {
  Supply& supply = layer.supplies[slot(operand)];
  const bool loaded = source == nullptr || off_chip(*source);
  layer.uses[slot(operand)].share += share;
  if (loaded) supply.off_chip += share;
  if (loaded || !reads_in_place(hardware, operand)) supply.buffered += share;
}

void add_product_sources(const Program& program, const Step& step, const Hardware& hardware, TiledLayer& layer) {
  const auto [first, second] = factors_of(program, step);
  const Activation* data = first == kNoActivation ? nullptr : &program.activations[first];
  const Activation* weights = second == kNoActivation ? nullptr : &program.activations[second];
  set_bits(Operand::inputs, data != nullptr ? data->bits : step.weight_bits, layer);
  set_bits(Operand::weights, weights != nullptr ? weights->bits : step.weight_bits, layer);
  add_source(data, 1, Operand::inputs, hardware, layer);
  if (!step.cached) return add_source(weights, 1, Operand::weights, hardware, layer);
  layer.uses[slot(Operand::weights)].share = 1;
  // Each core holds a part of the cached weights, and fetches its tiles from the others.
  const bool in_place = hardware.outer_memory_for(Operand::weights).shared || hardware.grid.cores() == 1;
  layer.supplies[slot(Operand::weights)].buffered = in_place ? 0 : 1;
}

}  // namespace

TiledLayer tiled_layer(const Program& program, const Step& step, const Hardware& hardware) {
  TiledLayer layer{.nest = tiled_nest(program, step), .array = kFlatOnLanes};
  if (step.multiplies() || layer.nest.kernel_taps() > 1) layer.array = kGroupsOnLanes;
  if (step.kind == StepKind::matrix) layer.array = loops_on_array(hardware.array);
  layer.array.tile_issue_cycles =
      convolves(step) ? hardware.issue.convolution_tile_cycles : hardware.issue.product_tile_cycles;
  layer.array.start_cycles = hardware.issue.layer_cycles;
  layer.offset_bytes = convolves(step) ? hardware.dma.convolution_offset_bytes : 0;
  layer.computed_weights = has_computed_weights(step);
  layer.array.passes = traits_of(step.op).passes;

  if (step.multiplies()) {
    add_product_sources(program, step, hardware, layer);
  } else {
    const std::uint8_t bits = input_bits(program, step);
    set_bits(Operand::inputs, bits, layer);
    const bool selects = traits_of(step.op).has(OpTraits::kSelects);
    for (const ActivationId id : program.inputs_of(step)) {
      const Activation& input = program.activations[id];
      const double share = real(input.shape.elements()) / real(layer.nest.inputs()) * (real(input.bits) / bits);
      add_source(&input, selects ? std::min(share, 1.0) : share, Operand::inputs, hardware, layer);
    }
    layer.uses[slot(Operand::inputs)].share *= layer.array.passes;
  }
  double& written = layer.uses[slot(Operand::outputs)].share;
  Supply& outputs = layer.supplies[slot(Operand::outputs)];
  for (const ActivationId id : program.outputs_of(step)) {
    const Activation& output = program.activations[id];
    const double share = output.state ? 1 : real(output.shape.elements()) / real(layer.nest.outputs());
    written += share;
    if (off_chip(output)) outputs.off_chip += share;
  }
  const Activation& result = program.activations[program.outputs_of(step)[0]];
  const bool sums = step.multiplies() || layer.nest.channels > 1;
  layer.uses[slot(Operand::outputs)].bits = sums ? hardware.bits.accumulators : result.written_bits;
  layer.uses[slot(Operand::outputs)].stored_bits = outputs.off_chip > 0 ? result.written_bits : result.bits;
  // The phases of a transposed convolution overhang its edges, and are cropped only as they leave.
  written = outputs.buffered = std::max(written, 1.0);
  skip_zero_weights(step, layer);
  if (!step.cached)
    layer.supplies[slot(step.multiplies() ? Operand::weights : Operand::inputs)].off_chip += step.constant_share;
  return layer;
}

}  // namespace ledge
