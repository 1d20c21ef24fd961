#include "compiler/mapping/emit_mapping.hpp"

#include <algorithm>

#include "compiler/mapping/level_pins.hpp"
#include "compiler/passes/step_loops.hpp"
#include "program/cost/tiling_cost.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

void pin_tiles(const Program& program, const Step& step, std::int64_t band_rows, const Hardware& hardware,
               LayerMapping& pins) {
  const Tiling& tiling = program.tiling_of(step);
  const Nest whole_nest = tiled_nest(program, step);
  const TiledNest nest(inner_band(whole_nest, band_rows), tiling, hardware.grid);
  pins.tiled = true;
  pins.single_buffer = tiling.single_buffer;
  for (const Loop loop : tiling.order) {
    const bool cut = nest[loop].trips > 1;
    if (kKernelLoops.has(loop) ? cut : extent_of(whole_nest, loop) > 1)
      pins.tile[slot(loop)] = checked_round(nest[loop].tile);
    if (cut) pins.order.push_back(loop);
  }
  if (hardware.grid.cores() > 1) pins.spread = tiling.spread;
  if (step.multiplies()) pins.hold = {tiling.hold[0], tiling.hold[1]};
  if (product_over<&TiledLoop::trips>(nest.loops(), kReductionLoops) > 1) {
    pins.sums_on_chip = reuse_of(nest.loops(), tiling).passes[slot(Operand::outputs)] == 1;
  }
  pin_levels(program, step, hardware, pins);
  pins.keep_output = program.activations[program.outputs_of(step)[0]].bytes_per_core > 0;
}

/// By step, with nothing but the addresses of its buffers.
std::vector<LayerMapping> pinned_addresses(const Program& program) {
  std::vector<LayerMapping> layers(program.steps.size());
  for (const Buffer& buffer : program.buffers) {
    if (buffer.address == kNoAddress) continue;
    if (buffer.contents == Contents::tiles) layers[buffer.owner].offsets[slot(buffer.operand)] = buffer.address;
    if (buffer.contents == Contents::activation)
      layers[program.activations[buffer.owner].producer].kept_offset = buffer.address;
  }
  return layers;
}

/// By step: the last use of any spilled activation that is made before it.
std::vector<StepId> spilled_until(const Program& program) {
  std::vector<StepId> until(program.steps.size() + 1, -1);
  for (const Activation& activation : program.activations) {
    if (activation.residence != Residence::spilled) continue;
    until[activation.producer + 1] = std::max(until[activation.producer + 1], activation.last_use);
  }
  for (std::size_t id = 1; id < until.size(); ++id) until[id] = std::max(until[id], until[id - 1]);
  return until;
}

/// Names are matched loosely, so one that another in its stage could pass for goes by its index.
std::string name_in(const StageMapping& stage, const Graph& graph, LayerId layer) {
  const std::string& name = graph.operators[layer].name;
  const auto alike = [&](const LayerMapping& other) { return same_name(other.name, name); };
  constexpr std::size_t kLongestName = 200;  // YAML limits the length of a key.
  const bool plain = !name.empty() && name.size() <= kLongestName && name[0] != '#' && name == trim(name) &&
                     std::ranges::all_of(name, [](char c) { return c >= ' ' && c <= '~'; });
  return plain && !is_stage_key(name) && std::ranges::none_of(stage.layers, alike) ? name : fmt::format("#{}", layer);
}

/// Whether a mapping can state the bands: they are of one size, and within its limits.
bool has_plain_bands(const Program& program, const Stage& stage) {
  const std::int64_t down = stage.bands / stage.bands_across;
  if (stage.band_rows == 0 || stage.steps.count > static_cast<std::int32_t>(kMostStageLayers) || down > kMostBands)
    return false;
  const Nest& last = program.steps[stage.steps.end() - 1].nest;
  const auto is_even = [](std::int64_t extent, std::int64_t parts) {
    return ceil_div(extent, ceil_div(extent, parts)) == parts;
  };
  return is_even(last.rows, down) && is_even(last.columns, stage.bands_across);
}

}  // namespace

Mapping mapping_of(const Program& program, const Graph& graph, const Hardware& hardware) {
  if (program.freedom == Freedom::nothing) {
    throw InputError("{} folds every layer in one fixed way, so it has no mapping; add --set mapping=search",
                     hardware.name);
  }
  const bool tiled = program.freedom == Freedom::tiles;
  std::vector<LayerMapping> layers = pinned_addresses(program);
  const std::vector<StepId> spills = spilled_until(program);
  Mapping mapping;
  for (const Stage& stage : program.stages) {
    const Step& last = program.steps[stage.steps.end() - 1];
    // A mapping cannot say that a tensor is spilled around a chain.
    const bool plain = has_plain_bands(program, stage) && spills[stage.steps.first] < stage.steps.end();
    if (tiled ? !is_tiled(program, last) : !plain) continue;
    StageMapping& pinned = mapping.stages.emplace_back();
    pinned.band_rows = stage.band_rows;
    if (stage.bands_across > 1) pinned.band_columns = ceil_div(last.nest.columns, stage.bands_across);
    const std::vector<std::int64_t> tallest = tiled ? tallest_bands(program, stage) : std::vector<std::int64_t>();
    for (StepId id = stage.steps.first; id < stage.steps.end(); ++id) {
      const Step& step = program.steps[id];
      LayerMapping& layer = layers[id];
      layer.name = name_in(pinned, graph, step.layer);
      layer.halo = program.tiling_of(step).halo;
      if (tiled) pin_tiles(program, step, tallest[id - stage.steps.first], hardware, layer);
      pinned.layers.push_back(std::move(layer));
    }
  }
  return mapping;
}

}  // namespace ledge
