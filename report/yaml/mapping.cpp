#include <fmt/format.h>

#include "compiler/mapping/emit_mapping.hpp"
#include "configs/fields.hpp"
#include "report/estimate.hpp"
#include "report/mapping.hpp"
#include "support/yaml.hpp"

namespace ledge {
namespace {

using Items = std::vector<std::string>;

std::string as_list(const Items& items) { return fmt::format("[{}]", fmt::join(items, ", ")); }
std::string as_map(const Items& items) { return fmt::format("{{{}}}", fmt::join(items, ", ")); }

std::string loop_list(std::span<const Loop> loops) {
  Items names;
  for (const Loop loop : loops) names.emplace_back(kLoopNames[slot(loop)]);
  return as_list(names);
}

/// The loops whose figure is above `least`.
template <typename Count>
Items counts_by_loop(const ByLoop<Count>& counts, Count least) {
  Items items;
  for (const Loop loop : kLoops) {
    if (counts[slot(loop)] > least) items.push_back(fmt::format("{}: {}", kLoopNames[slot(loop)], counts[slot(loop)]));
  }
  return items;
}

Items operand_names(const ByOperand<bool>& chosen) {
  Items names;
  for (const Operand operand : kOperands) {
    if (chosen[slot(operand)]) names.emplace_back(kOperandNames[slot(operand)]);
  }
  return names;
}

/// The keys that the first level shares with the inner ones.
std::string level_yaml(const LevelMapping& level, std::size_t indent) {
  std::string text;
  const auto add = [&](std::string_view key, std::string_view value) {
    text += fmt::format("{:{}}{}: {}\n", "", indent, key, value);
  };
  if (const Items tiles = counts_by_loop<std::int64_t>(level.tile, 0); !tiles.empty()) add("tile", as_map(tiles));
  if (!level.order.empty()) add("order", loop_list(level.order));
  if (level.split) {
    add("on_rows", as_map(counts_by_loop(level.split->sides[0], 1)));
    add("on_columns", as_map(counts_by_loop(level.split->sides[1], 1)));
  }
  if (const Items passing = operand_names(level.passes_by); !passing.empty()) add("pass_by", as_list(passing));
  return text;
}

std::string inner_levels_yaml(const LayerMapping& layer) {
  std::string text;
  for (const LevelMapping& level : layer.levels) {
    const std::string keys = level_yaml(level, 10);
    if (!keys.empty()) text += fmt::format("        {}:\n{}", yaml_scalar(level.memory), keys);
  }
  return text.empty() ? "" : "      levels:\n" + text;
}

std::string layer_yaml(const LayerMapping& layer) {
  std::string text = level_yaml({{}, {}, layer.tile, layer.order, layer.cells, layer.passes_by}, 6);
  const auto add = [&](std::string_view key, std::string_view value) {
    text += fmt::format("      {}: {}\n", key, value);
  };
  if (layer.dataflow) add("dataflow", kDataflowNames[slot(*layer.dataflow)]);
  if (layer.on_array) add("runs_on", *layer.on_array ? "array" : "lanes");
  if (layer.spread) add("spread", loop_list(*layer.spread));
  Items halos;
  Items held;
  for (std::size_t i = 0; i < 2; ++i) {
    if (layer.halo[i] != kKernelHalo)
      halos.push_back(fmt::format("{}: {}", i == 0 ? "rows" : "columns", layer.halo[i]));
    if (layer.hold && (*layer.hold)[i]) held.emplace_back(kOperandNames[i]);
  }
  if (!halos.empty()) add("halo", as_map(halos));
  if (layer.hold) add("hold", as_list(held));
  if (const Items single = operand_names(layer.single_buffer); !single.empty()) add("single_buffer", as_list(single));
  if (layer.holds_across_bands) add("across_bands", *layer.holds_across_bands ? "[weights]" : "[]");
  if (layer.sums_on_chip) add("partial_sums", *layer.sums_on_chip ? "on_chip" : "off_chip");
  if (layer.keep_output) add("output", *layer.keep_output ? "on_chip" : "off_chip");
  Items offsets;
  for (std::size_t i = 0; i < layer.offsets.size(); ++i) {
    if (const std::optional<Bytes>& offset = layer.offsets[i])
      offsets.push_back(fmt::format("{}: {}", kOperandNames[i], *offset));
  }
  if (layer.kept_offset) offsets.push_back(fmt::format("kept: {}", *layer.kept_offset));
  if (!offsets.empty()) add("offsets", as_map(offsets));
  text += inner_levels_yaml(layer);
  return text.empty() ? "" : fmt::format("    {}:\n{}", yaml_scalar(layer.name), text);
}

}  // namespace

std::string mapping_yaml(const Evaluation& evaluation) {
  const Mapping mapping = mapping_of(evaluation.program, evaluation.graph(), *evaluation.hardware);
  std::string text = fmt::format(
      "# {}\n# Whatever you delete, the mapper chooses again. After changing a tile, delete its layer's offsets.\n"
      "format_version: {}\nstages:{}\n",
      evaluation_title(evaluation), kMappingFormatVersion, mapping.stages.empty() ? " []" : "");
  for (const StageMapping& stage : mapping.stages) {
    Items names;
    for (const LayerMapping& layer : stage.layers) names.push_back(yaml_scalar(layer.name));
    text += fmt::format("  - layers: {}\n", as_list(names));
    for (const auto& [axis, size] : {std::pair{"rows", stage.band_rows},
                                     {"columns", stage.band_columns},
                                     {"batch", stage.band_batch},
                                     {"groups", stage.band_groups},
                                     {"keys", stage.band_keys}}) {
      if (size > 0) text += fmt::format("    band_{}: {}\n", axis, size);
    }
    if (stage.keeps_halos) text += fmt::format("    band_halos: {}\n", *stage.keeps_halos ? "kept" : "recomputed");
    for (const LayerMapping& layer : stage.layers) text += layer_yaml(layer);
  }
  return text;
}

}  // namespace ledge
