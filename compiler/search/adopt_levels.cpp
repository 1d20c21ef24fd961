#include "compiler/search/adopt_levels.hpp"

#include "compiler/search/array_options.hpp"
#include "support/error.hpp"

namespace ledge {
namespace {

std::vector<Buffer> inner_buffers(std::span<const Level> levels, const TiledLayer& layer, StepId id,
                                  const Hardware& hardware) {
  std::vector<Buffer> buffers;
  if (levels.size() < 2) return buffers;
  const NestedLoops loops(layer.nest, levels, hardware.grid);
  for (std::size_t index = 1; index < levels.size(); ++index) {
    ByLoop<std::int64_t> piece;
    for (const Loop loop : kLoops) piece[slot(loop)] = loops.at(index, loop).piece;
    for (const Operand operand : kOperands) {
      if (!levels[index].holds(operand) || layer.uses[slot(operand)].share == 0) continue;
      const MemoryId memory = levels[index].memories[slot(operand)];
      const Bytes bytes =
          checked_round(inner_buffer_bytes(layer, piece, operand, hardware.memories[memory], hardware.grid));
      buffers.push_back({Contents::inner_tiles, operand, memory,
                         static_cast<std::uint8_t>(layer.uses[slot(operand)].bits), id, id, id, bytes, kNoAddress,
                         inner_copies(hardware.memories[memory], operand)});
    }
  }
  // The tiles in an inner memory are packed together, and only their end is aligned.
  std::array<Bytes, kMostMemories> totals{};
  std::array<Buffer*, kMostMemories> last{};
  for (Buffer& buffer : buffers) {
    totals[buffer.memory] = checked_add(totals[buffer.memory], buffer.bytes);
    last[buffer.memory] = &buffer;
  }
  for (std::size_t memory = 0; memory < last.size(); ++memory) {
    if (last[memory] != nullptr)
      last[memory]->bytes += round_up(totals[memory], hardware.memories[memory].alignment_bytes) - totals[memory];
  }
  return buffers;
}

}  // namespace

void adopt_levels(const MappedLayer& mapped, const TiledLayer& layer, StepId id, const Hardware& hardware,
                  Program& program) {
  Step& step = program.steps[id];
  step.array = mapped.array;
  if (hardware.array.dataflow == Dataflow::flexible && !hardware.array.names_loops() && step.array.on_array) {
    program.decisions.push_back({.layer = step.layer,
                                 .rule = Rule::dataflow,
                                 .choice = Choice::tiled,
                                 .needed = static_cast<std::int64_t>(dataflow_of(step.array))});
  }
  if (mapped.levels.empty()) {
    program.levels[step.levels.first].tiling = mapped.tiling;
    return;
  }
  step.levels = {static_cast<std::int32_t>(program.levels.size()), static_cast<std::int32_t>(mapped.levels.size())};
  program.levels.insert(program.levels.end(), mapped.levels.begin(), mapped.levels.end());
  std::ranges::copy(inner_buffers(mapped.levels, layer, id, hardware), std::back_inserter(program.buffers));
}

void refuse_misfit(const MappedLayer& smallest, const TiledLayer& layer, std::string_view name,
                   const Hardware& hardware) {
  std::array<Bytes, kMostMemories> needed{};
  for (const Operand operand : kOperands)
    needed[hardware.index_of(hardware.outer_memory_for(operand))] += smallest.buffer_bytes[slot(operand)];
  for (const Buffer& buffer : inner_buffers(smallest.levels, layer, 0, hardware)) needed[buffer.memory] += buffer.bytes;
  const Memory& memory = *std::ranges::max_element(hardware.memories, {}, [&](const Memory& each) {
    return real(needed[hardware.index_of(each)]) / real(each.size_bytes);
  });
  throw InputError("{}: the smallest tiles of '{}' need {} B of '{}', which has {} B; raise memories.{}.size",
                   hardware.name, name, format_count(needed[hardware.index_of(memory)]), memory.name,
                   format_count(memory.size_bytes), memory.name);
}

}  // namespace ledge
