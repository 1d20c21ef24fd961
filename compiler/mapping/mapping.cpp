#include "compiler/mapping/mapping.hpp"

#include <algorithm>

#include "configs/fields.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"
#include "support/unicode.hpp"
#include "support/yaml.hpp"

namespace ledge {
namespace {

constexpr auto kStageKeys = std::to_array<std::string_view>(
    {"layers", "band_rows", "band_columns", "bands", "band_groups", "band_batch", "band_keys", "band_halos"});
constexpr std::array<std::string_view, 2> kHalos{"recomputed", "kept"};
constexpr std::array<std::string_view, 2> kPlaces{"off_chip", "on_chip"};
constexpr std::array<std::string_view, 2> kUnits{"lanes", "array"};
constexpr std::int64_t kMostHalo = 1 << 20;

// What compilers call the loops of a matrix product.
constexpr std::array<std::string_view, 3> kProductNames{"M", "N", "K"};
constexpr std::array kProductLoops{Loop::rows, Loop::filters, Loop::channels};

std::optional<Loop> product_loop(std::string_view name, const YamlNode& node, LayerMapping& layer) {
  const auto found = find_name(name, kProductNames);
  if (!found) return std::nullopt;
  if (layer.product_place.empty()) layer.product_place = node.place();
  return kProductLoops[*found];
}

Loop read_loop(const YamlNode& item, LayerMapping& layer) {
  const std::optional<Loop> loop = product_loop(item.text(), item, layer);
  return loop ? *loop : kLoops[item.choice(kLoopNames)];
}

void read_by_loop(const YamlNode* node, bool allow_all, ByLoop<std::int64_t>& values, LayerMapping& layer) {
  if (node == nullptr) return;
  std::vector<std::string_view> keys(kLoopNames.begin(), kLoopNames.end());
  for (const YamlNode& entry : node->entries()) {
    if (find_name(entry.key, kProductNames)) keys.push_back(entry.key);
  }
  node->allow_keys(keys);
  for (const YamlNode& entry : node->entries()) {
    const Loop loop =
        product_loop(entry.key, entry, layer).value_or(kLoops[find_name(entry.key, kLoopNames).value_or(0)]);
    if (values[slot(loop)] != 0) {
      entry.fail(fmt::format("{} is given twice, under both of its names; keep one", kLoopNames[slot(loop)]));
    }
    const bool all = allow_all && same_name(entry.text(), "all");
    values[slot(loop)] = all ? limits::kTensorElements : entry.integer(1, limits::kTensorElements);
  }
}

void read_tiles(const YamlNode& node, LayerMapping& layer) {
  read_by_loop(node.find("tile"), true, layer.tile, layer);
  for (const auto& [key, values] : {std::pair{"step", &layer.step}, std::pair{"count", &layer.count}}) {
    read_by_loop(node.find(key), false, *values, layer);
    for (const Loop loop : kLoops) {
      if ((*values)[slot(loop)] == 0 || layer.tile[slot(loop)] != 0) continue;
      node.at(key).fail(fmt::format("give the size of the tiles of {} too, under 'tile'", kLoopNames[slot(loop)]));
    }
  }
  if (const YamlNode* const halo = node.find("halo")) {
    halo->allow_keys({"rows", "columns"});
    for (const YamlNode& axis : halo->entries()) {
      layer.halo[same_name(axis.key, "rows") ? 0 : 1] = static_cast<std::int32_t>(axis.integer(0, kMostHalo));
    }
  }
}

std::vector<Loop> read_order(const YamlNode& node, LayerMapping& layer) {
  std::vector<Loop> loops;
  const YamlNode* const order = node.find("order");
  if (order == nullptr) return loops;
  for (const YamlNode& item : order->items()) {
    const Loop loop = read_loop(item, layer);
    if (std::ranges::count(loops, loop) > 0) order->fail(fmt::format("'{}' is listed twice", item.text()));
    loops.push_back(loop);
  }
  return loops;
}

std::optional<Split> read_split(const YamlNode& node, LayerMapping& layer) {
  constexpr std::int64_t kMostWays = 1 << 16;
  std::optional<Split> split;
  for (const std::size_t side : {0, 1}) {
    const YamlNode* const entry = node.find(side == 0 ? "on_rows" : "on_columns");
    if (entry == nullptr) continue;
    if (!split) split.emplace();
    ByLoop<std::int64_t> ways{};
    read_by_loop(entry, false, ways, layer);
    std::int64_t all = 1;
    for (std::size_t i = 0; i < kLoopCount; ++i) {
      ways[i] = std::clamp<std::int64_t>(ways[i], 1, kMostWays + 1);
      all *= ways[i];
      if (all > kMostWays)
        entry->fail(fmt::format("no side of an array is longer than {}; split fewer ways", kMostWays));
      split->sides[side][i] = static_cast<std::int32_t>(ways[i]);
    }
  }
  return split;
}

ByOperand<bool> read_operands(const YamlNode* list) {
  ByOperand<bool> listed{};
  if (list == nullptr) return listed;
  for (const YamlNode& item : list->items()) listed[item.choice(kOperandNames)] = true;
  return listed;
}

void read_levels(const YamlNode& node, LayerMapping& layer) {
  layer.passes_by = read_operands(node.find("pass_by"));
  layer.cells = read_split(node, layer);
  if (const YamlNode* const flow = node.find("dataflow")) {
    layer.dataflow =
        static_cast<Dataflow>(flow->choice(std::span(kDataflowNames).first(slot(Dataflow::input_stationary) + 1)));
  }
  if (const YamlNode* const unit = node.find("runs_on")) layer.on_array = unit->choice(kUnits) == 1;
  const YamlNode* const levels = node.find("levels");
  if (levels == nullptr) return;
  for (const YamlNode& entry : levels->entries()) {
    entry.allow_keys({"tile", "order", "on_rows", "on_columns", "pass_by"});
    LevelMapping level{valid_utf8(entry.key),
                       entry.place(),
                       {},
                       read_order(entry, layer),
                       read_split(entry, layer),
                       read_operands(entry.find("pass_by"))};
    read_by_loop(entry.find("tile"), true, level.tile, layer);
    layer.levels.push_back(std::move(level));
  }
}

void read_loop_lists(const YamlNode& node, LayerMapping& layer) {
  layer.order = read_order(node, layer);
  if (const YamlNode* const spread = node.find("spread")) {
    const std::span<const YamlNode> items = spread->items();
    if (items.empty() || items.size() > 2)
      spread->fail("name one loop, or one for the grid's rows and one for its columns");
    layer.spread = {read_loop(items.front(), layer), read_loop(items.back(), layer)};
    if (std::ranges::any_of(*layer.spread, [](Loop loop) { return kKernelLoops.has(loop); })) {
      spread->fail("cores do not share a kernel; spread another loop");
    }
  }
}

void read_buffers(const YamlNode& node, LayerMapping& layer) {
  if (const YamlNode* const hold = node.find("hold")) {
    std::array<bool, 2> held{};
    for (const YamlNode& item : hold->items()) held[item.choice(std::span(kOperandNames).first(2))] = true;
    layer.hold = held;
  }
  layer.single_buffer = read_operands(node.find("single_buffer"));
  if (const YamlNode* const across = node.find("across_bands")) {
    for (const YamlNode& item : across->items()) item.choice(std::span(kOperandNames).subspan(1, 1));
    layer.holds_across_bands = !across->items().empty();
  }
  if (const YamlNode* const sums = node.find("partial_sums")) layer.sums_on_chip = sums->choice(kPlaces) == 1;
  if (const YamlNode* const output = node.find("output")) layer.keep_output = output->choice(kPlaces) == 1;
  const YamlNode* const offsets = node.find("offsets");
  if (offsets == nullptr) return;
  offsets->allow_keys({"inputs", "weights", "outputs", "kept"});
  for (const YamlNode& entry : offsets->entries()) {
    const double offset = entry.quantity(Unit::bytes);
    if (offset > 1e15 || offset != static_cast<double>(checked_round(offset))) {
      entry.fail("an offset is a whole number of bytes, up to 1e15");
    }
    const auto operand = find_name(entry.key, kOperandNames);
    (operand ? layer.offsets[*operand] : layer.kept_offset) = checked_round(offset);
  }
  if (layer.kept_offset && !layer.keep_output) layer.keep_output = true;
}

void read_layer(const YamlNode& node, LayerMapping& layer) {
  node.allow_keys({"tile", "step", "count", "halo", "order", "spread", "hold", "single_buffer", "partial_sums",
                   "output", "offsets", "across_bands", "pass_by", "levels", "on_rows", "on_columns", "dataflow",
                   "runs_on"});
  layer.place = node.place();
  layer.tiled = node.entries().size() > (node.find("halo") == nullptr ? 0 : 1);
  const auto is_given = [&](std::string_view key) { return node.find(key) != nullptr; };
  layer.pins_loops = std::ssize(node.entries()) > std::ranges::count_if(std::array{"output", "offsets"}, is_given);
  read_tiles(node, layer);
  read_loop_lists(node, layer);
  read_buffers(node, layer);
  read_levels(node, layer);
}

StageMapping read_stage(const YamlNode& node) {
  StageMapping stage{.place = node.place()};
  const YamlNode& layers = node.at("layers");
  if (layers.items().empty() || layers.items().size() > kMostStageLayers) {
    layers.fail(fmt::format("a stage has from 1 to {} layers", kMostStageLayers));
  }
  std::vector<std::string_view> keys(kStageKeys.begin(), kStageKeys.end());
  for (const YamlNode& name : layers.items()) {
    stage.layers.push_back({.name = valid_utf8(name.text()), .place = name.place()});
    keys.push_back(name.text());
  }
  node.allow_keys(keys);
  for (const YamlNode& entry : node.entries()) {
    if (is_stage_key(entry.key)) continue;
    auto layer = std::ranges::find(stage.layers, valid_utf8(entry.key), &LayerMapping::name);
    if (layer == stage.layers.end())
      layer = stage.layers.begin() + (find_name(entry.key, keys).value_or(0) - kStageKeys.size());
    read_layer(entry, *layer);
  }
  if (const YamlNode* const rows = node.find("band_rows")) stage.band_rows = rows->integer(1, limits::kTensorElements);
  for (const auto& [key, value] : {std::pair{"bands", &stage.bands}, std::pair{"band_columns", &stage.band_columns}}) {
    const YamlNode* const entry = node.find(key);
    if (entry == nullptr) continue;
    *value = entry->integer(1, value == &stage.bands ? kMostBands : limits::kExtent);
    if (stage.band_rows == 0) entry->fail("give 'band_rows' too");
  }
  for (const auto& [key, value] : {std::pair{"band_groups", &stage.band_groups},
                                   {"band_batch", &stage.band_batch},
                                   {"band_keys", &stage.band_keys}}) {
    if (const YamlNode* const entry = node.find(key)) *value = entry->integer(1, limits::kTensorElements);
  }
  if (const YamlNode* const halos = node.find("band_halos")) stage.keeps_halos = halos->choice(kHalos) == 1;
  return stage;
}

}  // namespace

Mapping parse_mapping(const TextFile& file) {
  const YamlNode root = parse_yaml(file, kMappingFormatVersion);
  root.allow_keys({"format_version", "stages"});
  Mapping mapping;
  for (const YamlNode& stage : root.at("stages").items()) mapping.stages.push_back(read_stage(stage));
  return mapping;
}

bool is_stage_key(std::string_view name) { return find_name(name, kStageKeys).has_value(); }

}  // namespace ledge
