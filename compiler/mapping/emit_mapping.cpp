#include "compiler/mapping/emit_mapping.hpp"

#include <algorithm>

#include "program/tile_cost.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

void pin_tiles(const Program& program, const Step& step, std::int64_t band_rows, const Hardware& hardware,
               LayerMapping& pins) {
  TiledLayer layer = tiled_layer(program, step, hardware);
  const Tiling& tiling = step.tiling;
  const Nest whole = layer.nest;
  if (band_rows > 0) layer = inner_band(layer, band_rows);
  const CostedTiling costed(layer, hardware, tiling);
  pins.tiled = true;
  for (const Loop loop : tiling.order) {
    const Cut& cut = costed.loop_cuts[slot(loop)];
    if (extent_of(whole, loop) > 1) pins.tile[slot(loop)] = cut.tile;
    if (cut.trips > 1) pins.order.push_back(loop);
  }
  if (hardware.grid.tiles() > 1) pins.spread = tiling.spread;
  if (layer.weighted()) pins.hold = {tiling.hold[0], tiling.hold[1]};
  if (costed.loop_cuts[slot(Loop::channels)].trips > 1)
    pins.sums_on_chip = costed.reuse.passes[slot(Operand::outputs)] == 1;
  for (const Operand operand : kOperands) {
    if (costed.buffer_bytes[slot(operand)] > 0) pins.offsets[slot(operand)] = tiling.offsets[slot(operand)];
  }
  const Buffer& output = program.buffers[program.outputs_of(step)[0]];
  pins.keep_output = output.bytes_per_tile > 0;
  if (output.bytes_per_tile > 0) pins.kept_offset = output.offset;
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

/// Whether a mapping can state the chain: its bands are of one size, and fit with no slicing or spilling around them.
bool is_plain_chain(const Program& program, const Stage& stage, const Hardware& hardware) {
  const std::int64_t down = stage.bands / stage.bands_across;
  if (stage.band_rows == 0 || stage.steps.count > static_cast<std::int32_t>(kMostStageLayers) || down > kMostBands)
    return false;
  const Nest& last = program.steps[stage.steps.end() - 1].nest;
  const auto is_even = [](std::int64_t extent, std::int64_t parts) {
    return ceil_div(extent, ceil_div(extent, parts)) == parts;
  };
  const auto spilled_around = [&](const Buffer& buffer) {
    return buffer.residence == Residence::spilled && buffer.producer < stage.steps.first &&
           buffer.last_use >= stage.steps.end();
  };
  const auto peaks = std::span(program.activation_bytes_per_tile).subspan(stage.steps.first, stage.steps.count);
  return is_even(last.rows, down) && is_even(last.columns, stage.bands_across) &&
         std::ranges::none_of(program.buffers, spilled_around) &&
         std::ranges::max(peaks) < hardware.memory_for(Operand::inputs).size_bytes;
}

}  // namespace

Mapping mapping_of(const Program& program, const Graph& graph, const Hardware& hardware) {
  if (hardware.mapping == MappingPolicy::fixed_folds) {
    throw InputError("{} folds every layer in one fixed way, so it has no mapping; add --set mapping=search",
                     hardware.name);
  }
  const bool tiled = hardware.mapping == MappingPolicy::search;
  Mapping mapping;
  for (const Stage& stage : program.stages) {
    const Step& last = program.steps[stage.steps.end() - 1];
    if (tiled ? !is_tiled(program, last) : !is_plain_chain(program, stage, hardware)) continue;
    StageMapping& pinned = mapping.stages.emplace_back();
    pinned.band_rows = stage.band_rows;
    if (stage.bands_across > 1) pinned.band_columns = ceil_div(last.nest.columns, stage.bands_across);
    const std::vector<std::int64_t> tallest =
        tiled && stage.bands > 1 ? tallest_bands(program, stage) : std::vector<std::int64_t>(stage.steps.count);
    for (StepId id = stage.steps.first; id < stage.steps.end(); ++id) {
      const Step& step = program.steps[id];
      LayerMapping layer{.name = name_in(pinned, graph, step.layer), .halo = step.tiling.halo};
      if (tiled) pin_tiles(program, step, tallest[id - stage.steps.first], hardware, layer);
      pinned.layers.push_back(std::move(layer));
    }
  }
  return mapping;
}

}  // namespace ledge
