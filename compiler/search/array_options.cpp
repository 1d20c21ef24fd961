#include "compiler/search/array_options.hpp"

#include "configs/hierarchy.hpp"

namespace ledge {
namespace {

std::int64_t most_instances(const Hardware& hardware) {
  return std::ranges::max_element(hardware.memories, {}, &Memory::instances)->instances;
}

std::vector<DataflowLoops> dataflows(const Array& array, const LayerMapping& pins) {
  if (array.dataflow != Dataflow::flexible || array.names_loops()) return {array.flow()};
  if (pins.dataflow) return {kDataflows[slot(*pins.dataflow)]};
  return {kDataflows.begin(), kDataflows.begin() + slot(Dataflow::input_stationary) + 1};
}

/// With an input for each of them, groups can lie where the filters do.
DataflowLoops with_groups_as_filters(DataflowLoops flow) {
  for (LoopSet* set : {&flow.on_rows, &flow.on_columns}) {
    const bool placed = (flow.on_rows | flow.on_columns | flow.streamed).has(Loop::groups);
    if (set->has(Loop::filters) && !placed) *set = *set | LoopSet{Loop::groups};
  }
  return flow;
}

}  // namespace

bool has_array_options(const Hardware& hardware, const LayerMapping& pins) {
  const Array& array = hardware.array;
  return array.dataflow == Dataflow::flexible || array.depthwise != Depthwise::lanes || pins.cells ||
         most_instances(hardware) > 1;
}

std::vector<ArrayLoops> array_options(const TiledLayer& layer, const Hardware& hardware, const LayerMapping& pins) {
  const bool depthwise = layer.weighted() && !layer.array.on_array;
  std::vector<ArrayLoops> options;
  if (!layer.array.on_array) {
    const bool may_move = depthwise && hardware.array.depthwise != Depthwise::lanes;
    if (!may_move || !pins.on_array.value_or(pins.cells.has_value())) options.push_back(layer.array);
    if (!may_move || pins.on_array == false) return options;
  }
  Array part = hardware.array;
  const auto [down, across] = instance_mesh(pins.cells ? part.rows * part.columns : most_instances(hardware), part);
  part.rows /= down;
  part.columns /= across;
  for (const DataflowLoops& flow : dataflows(part, pins)) {
    const bool side_by_side = depthwise && part.depthwise == Depthwise::side_by_side;
    ArrayLoops& loops = options.emplace_back(loops_on_array(part, side_by_side ? with_groups_as_filters(flow) : flow));
    loops.parts = {static_cast<std::int32_t>(down), static_cast<std::int32_t>(across)};
    loops.tile_issue_cycles = layer.array.tile_issue_cycles;
    loops.start_cycles = layer.array.start_cycles;
    loops.density = layer.array.density;
  }
  return options;
}

Dataflow dataflow_of(const ArrayLoops& loops) {
  if (loops.sums_in_place()) return Dataflow::output_stationary;
  return loops.on_columns.has(Loop::filters) ? Dataflow::weight_stationary : Dataflow::input_stationary;
}

}  // namespace ledge
