#include "compiler/mapping/emit_mapping.hpp"

#include <algorithm>

#include "compiler/mapping/level_pins.hpp"
#include "program/cost/tiling_cost.hpp"
#include "program/stages/stage_bands.hpp"
#include "program/stages/step_loops.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

void pin_tiles(const Program& program, const Step& step, const Nest& whole_nest, const Nest& band,
               const Hardware& hardware, LayerMapping& pins) {
  const Tiling& tiling = program.tiling_of(step);
  const TiledNest nest(band, tiling, hardware.grid);
  pins.tiled = true;
  pins.single_buffer = tiling.single_buffer;
  for (const Loop loop : tiling.order) {
    const bool cut = nest[loop].trips > 1;
    if (kKernelLoops.has(loop) ? cut : extent_of(whole_nest, loop) > 1)
      pins.tile[slot(loop)] = checked_round(nest[loop].tile);
    if (cut) pins.order.push_back(loop);
  }
  if (hardware.grid.cores() > 1) pins.spread = tiling.spread;
  if (step.multiplies()) pins.hold = {tiling.hold[0], tiling.hold[1] && !step.holds_weights};
  if (step.holds_weights) pins.holds_across_bands = true;
  if (product_over<&TiledLoop::trips>(nest.loops(), kReductionLoops) > 1) {
    pins.sums_on_chip = reuse_of(nest.loops(), tiling).passes[slot(Operand::outputs)] == 1;
  }
  pin_levels(program, step, hardware, pins);
}

/// By step, with nothing but the addresses of its buffers.
std::vector<LayerMapping> pinned_addresses(const Program& program) {
  std::vector<LayerMapping> layers(program.steps.size());
  for (const Buffer& buffer : program.buffers) {
    if (buffer.address == kNoAddress) continue;
    if (buffer.contents == Contents::tiles) layers[buffer.owner].offsets[slot(buffer.operand)] = buffer.address;
    if (buffer.contents == Contents::activation && !program.activations[buffer.owner].state)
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

void pin_bands(const Program& program, const Stage& stage, const StageShape& shape, StageMapping& pinned) {
  if (stage.cut < 0 && shape.members.size() == 1) return;
  const BandCut& cut = program.cut_of(stage);
  pinned.band_rows = cut.cuts(BandAxis::rows) ? stage.band_rows : shape.last()[BandAxis::rows].extent();
  pinned.band_columns = cut.size[slot(BandAxis::columns)];
  pinned.band_batch = cut.size[slot(BandAxis::batch)];
  pinned.band_groups = cut.size[slot(BandAxis::groups)];
  pinned.band_keys = cut.size[slot(BandAxis::keys)];
  if (cut.keeps_halos) pinned.keeps_halos = true;
}

/// `layers` is by step.
StageMapping stage_on_array(const Program& program, const Stage& stage, const StageShape& shape, const Graph& graph,
                            const Hardware& hardware, std::span<const LayerMapping> layers) {
  StageMapping pinned;
  pin_bands(program, stage, shape, pinned);
  const std::vector<Nest> bands = largest_nests(program, stage, shape);
  for (std::size_t i = 0; i < bands.size(); ++i) {
    const StepId id = stage.steps.first + shape.members[i].offset;
    const Step& step = program.steps[id];
    LayerMapping layer = layers[id];
    layer.name = name_in(pinned, graph, step.layer);
    layer.halo = program.tiling_of(step).halo;
    if (!step.rides) pin_tiles(program, step, shape.members[i].nest, bands[i], hardware, layer);
    // The result that a rider takes over has no place.
    if (i + 1 == bands.size() || !shape.members[i + 1].rides) {
      const Residence residence = program.activations[program.outputs_of(step)[0]].residence;
      layer.keep_output = residence == Residence::on_chip || residence == Residence::banded;
    }
    pinned.layers.push_back(std::move(layer));
  }
  return pinned;
}

}  // namespace

Mapping mapping_of(const Program& program, const Graph& graph, const Hardware& hardware) {
  if (program.freedom == Freedom::nothing) {
    throw InputError("{} folds every layer in one fixed way, so it has no mapping; add --set mapping=search",
                     hardware.name);
  }
  const std::vector<LayerMapping> layers = pinned_addresses(program);
  const std::vector<StepId> spills = spilled_until(program);
  const TensorLives lives(program);
  Mapping mapping;
  for (const Stage& stage : program.stages) {
    const Step& last = program.steps[stage.steps.end() - 1];
    if (program.freedom == Freedom::tiles) {
      if (!is_tiled(program, last)) continue;
      const StageShape shape(program, lives, stage.steps);
      mapping.stages.push_back(stage_on_array(program, stage, shape, graph, hardware, layers));
      continue;
    }
    // A mapping cannot say that a tensor is spilled around a chain.
    if (!has_plain_bands(program, stage) || spills[stage.steps.first] >= stage.steps.end()) continue;
    StageMapping& pinned = mapping.stages.emplace_back();
    pinned.band_rows = stage.band_rows;
    if (stage.bands_across > 1) pinned.band_columns = ceil_div(last.nest.columns, stage.bands_across);
    for (StepId id = stage.steps.first; id < stage.steps.end(); ++id) {
      LayerMapping layer = layers[id];
      layer.name = name_in(pinned, graph, program.steps[id].layer);
      layer.halo = program.tiling_of(program.steps[id]).halo;
      pinned.layers.push_back(std::move(layer));
    }
  }
  return mapping;
}

}  // namespace ledge
