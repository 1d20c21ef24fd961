#include "compiler/mapping/level_pins.hpp"

#include "compiler/search/array_options.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

void check_levels(const LayerMapping& pins, const Step& step, const Hardware& hardware) {
  std::vector<std::string_view> names;
  for (const Memory& memory : hardware.memories) names.push_back(memory.name);
  std::vector<const Memory*> named;
  for (const LevelMapping& level : pins.levels) {
    const auto found = find_name(level.memory, names);
    if (!found)
      throw InputError("{}: {} has no memory '{}'; it has {}", level.place, hardware.name, level.memory, join(names));
    const Memory& memory = hardware.memories[*found];
    if (memory.level == first_level(hardware, {}).memory_level) {
      throw InputError(
          "{}: '{}' is the outermost memory, whose tile is the layer's own; move these keys out of 'levels'",
          level.place, memory.name);
    }
    if (const auto twin = std::ranges::find(named, memory.level, &Memory::level); twin != named.end()) {
      throw InputError("{}: '{}' and '{}' are one level, with one tile; keep one entry", level.place, (*twin)->name,
                       memory.name);
    }
    if (memory.instances > 1 && !step.multiplies()) {
      throw InputError("{}: '{}' runs on the vector lanes, which do not use '{}'; leave it out", level.place, pins.name,
                       memory.name);
    }
    named.push_back(&memory);
  }
}

/// What the level's memories could hold, and do not.
ByOperand<bool> passing_by(const Level& level, const Hardware& hardware) {
  ByOperand<bool> passing{};
  for (const Memory& memory : hardware.memories) {
    for (const Operand operand : kOperands) {
      if (memory.level == level.memory_level && memory.holds(operand)) passing[slot(operand)] = !level.holds(operand);
    }
  }
  return passing;
}

}  // namespace

void check_level_pins(const LayerMapping& pins, const Step& step, const Hardware& hardware) {
  const auto refuse_if = [&](bool wrong, std::string_view why) {
    if (wrong) throw InputError("{}: {}", pins.place, why);
  };
  const Array& array = hardware.array;
  const bool splits_sums = pins.spread && std::ranges::count(*pins.spread, Loop::channels) > 0;
  refuse_if(
      splits_sums && hardware.grid.sum_bytes_per_second == 0,
      "these cores do not add up each other's sums; set grid.sum_bandwidth, or spread a loop other than channels");
  refuse_if(splits_sums && !step.multiplies(), "cores split the channels only of a product; spread another loop");
  refuse_if(pins.dataflow && (array.dataflow != Dataflow::flexible || array.names_loops()),
            "this array has one dataflow; drop 'dataflow', or set array.dataflow: flexible");
  const bool may_move = step.kind == StepKind::depthwise && array.depthwise != Depthwise::lanes;
  refuse_if(pins.on_array && !may_move && *pins.on_array != (step.kind == StepKind::matrix),
            "only a depthwise layer has a choice, where array.depthwise gives it one; drop 'runs_on'");
  refuse_if(pins.cells && step.kind != StepKind::matrix && !may_move,
            "this layer runs on the vector lanes; drop 'on_rows' and 'on_columns'");
  refuse_if(pins.cells && array.kind != ArrayKind::dot_product,
            "a systolic array folds the loops of its dataflow; drop 'on_rows' and 'on_columns', or set array.kind: "
            "dot_product");
  check_levels(pins, step, hardware);
}

void pin_levels(const Program& program, const Step& step, const Hardware& hardware, LayerMapping& pins) {
  const Array& array = hardware.array;
  if (step.kind == StepKind::depthwise && array.depthwise != Depthwise::lanes) pins.on_array = step.array.on_array;
  if (step.array.on_array && array.dataflow == Dataflow::flexible && !array.names_loops())
    pins.dataflow = dataflow_of(step.array);
  const std::span<const Level> levels = program.levels_of(step);
  pins.passes_by = passing_by(levels.front(), hardware);
  for (const Level& level : levels.subspan(1)) {
    if (level.memory_level == kCellLevel) {
      pins.cells = level.split;
      continue;
    }
    const Memory& memory = *std::ranges::find(hardware.memories, level.memory_level, &Memory::level);
    LevelMapping& pinned =
        pins.levels.emplace_back(LevelMapping{.memory = memory.name, .passes_by = passing_by(level, hardware)});
    if (memory.instances > 1) pinned.split = level.split;
    for (const Loop loop : level.tiling.order) {
      const auto is_long = [loop](const Band& band) { return extent_of(band.nest, loop) > 1; };
      if (std::ranges::none_of(program.bands_of(step), is_long)) continue;
      pinned.tile[slot(loop)] = level.tiling.tile[slot(loop)];
      pinned.order.push_back(loop);
    }
  }
}

}  // namespace ledge
