#include "program/loop_nest.hpp"

#include "configs/hierarchy.hpp"

namespace ledge {

Level first_level(const Hardware& hardware, const Tiling& tiling) {
  Level level{outermost_level(hardware) + 1, tiling};
  for (const Operand operand : kOperands) {
    if (!can_keep(hardware, operand)) continue;
    const Memory& memory = hardware.outer_memory_for(operand);
    level.memory_level = memory.level;
    level.memories[slot(operand)] = hardware.index_of(memory);
  }
  return level;
}

ArrayLoops loops_on_array(const Array& array, DataflowLoops flow) {
  const bool systolic = array.kind == ArrayKind::systolic;
  // A dot product adds down the rows, unless the file lays the loops out itself.
  if (!systolic && !array.names_loops() && (flow.on_rows & kReductionLoops).empty())
    flow = kDataflows[slot(Dataflow::weight_stationary)];
  ArrayLoops loops{true, flow.on_rows, flow.on_columns, flow.streamed};
  const LoopSet unpacked = std::array<LoopSet, 3>{{{}, {Loop::kernel_rows}, kKernelLoops}}[slot(array.packed_taps)];
  for (LoopSet* set : {&loops.on_rows, &loops.on_columns, &loops.streamed}) {
    if (set->has(Loop::channels)) *set = *set & ~unpacked;
  }
  loops.commands = {
      !array.packs_pixels && loops.streamed.has(Loop::rows), array.longest_command * array.rows,
      array.shortest_command_cycles + array.shortest_command_cycles_per_row * static_cast<double>(array.rows),
      array.command_overhead_cycles};
  if (!systolic) return loops;

  // The stationary operand is shifted in, or the sums out, row by row. The streamed one is skewed across both sides.
  const std::int64_t drain = array.drains_outputs ? array.rows : 0;
  const auto shift =
      static_cast<std::int32_t>(loops.sums_in_place() ? drain : ceil_div(array.rows, array.weight_rows_per_cycle));
  const auto skew = static_cast<std::int32_t>(array.rows + array.columns - 2);
  if (array.weight_buffers == 1) {
    loops.fold_overhead = shift + skew;
  } else {
    loops.shortest_fold = shift;
    loops.fill_cycles = skew;
  }
  return loops;
}

}  // namespace ledge
