#include <algorithm>

#include "configs/hierarchy.hpp"
#include "program/verify/checks.hpp"

namespace ledge::verifier {
namespace {

/// How far apart the first and the last input lie that a piece reads along one axis, or how many it reads if fewer.
std::int64_t inputs_read(std::int64_t outputs, std::int64_t taps, std::int64_t stride, std::int64_t dilation,
                         bool with_gaps) {
  const std::int64_t window = dilation * (taps - 1) + 1;
  return with_gaps || window >= stride ? stride * (outputs - 1) + window : outputs * window;
}

double piece_elements(const Nest& nest, const ByLoop<std::int64_t>& piece, Operand operand, const Memory& memory) {
  const auto size = [&](Loop loop) { return piece[slot(loop)]; };
  const LoopSet plain =
      operand == Operand::inputs ? LoopSet{Loop::batch, Loop::groups, Loop::channels} : loops_indexing(operand);
  double elements = 1;
  for (const Loop loop : plain) elements *= static_cast<double>(size(loop));
  if (operand != Operand::inputs) return elements;
  const std::int64_t rows =
      inputs_read(size(Loop::rows), size(Loop::kernel_rows), nest.row_stride, nest.row_dilation, memory.sliding_window);
  const std::int64_t columns = inputs_read(size(Loop::columns), size(Loop::kernel_columns), nest.column_stride,
                                           nest.column_dilation, memory.sliding_window);
  return elements * static_cast<double>(std::min(rows, nest.input_rows) * std::min(columns, nest.input_columns));
}

class LevelCheck {
 public:
  LevelCheck(const Program& program, const Step& step, std::span<const Buffer* const> buffers, const Hardware& hardware,
             std::vector<Violation>& found)
      : levels_(program.levels_of(step)), step_(step), buffers_(buffers), hardware_(hardware), found_(found) {}

  void check_splits() const {
    std::array<std::int64_t, 2> outer{1, 1};
    for (const Level& level : levels_.subspan(1)) {
      const auto memory = std::ranges::find(hardware_.memories, level.memory_level, &Memory::level);
      const bool cells = memory == hardware_.memories.end();
      const Array& array = hardware_.array;
      const std::array<std::int64_t, 2> mesh =
          instance_mesh(cells ? array.rows * array.columns : memory->instances, array);
      for (const std::size_t side : {0, 1}) {
        std::int64_t ways = 1;
        for (const std::int32_t factor : level.split.sides[side]) ways = checked_mul(ways, factor);
        if (ways <= mesh[side] / outer[side]) continue;
        Violation& fault = found_.emplace_back(Violation{
            .fault = Fault::fan_out, .layer = step_.layer, .needed = ways, .available = mesh[side] / outer[side]});
        if (!cells) fault.memory = memory - hardware_.memories.begin();
      }
      outer = mesh;
    }
  }

  void check_buffers(const Nest& nest) const {
    ByLoop<std::int64_t> piece = extents_of(nest);
    for (const Level& level : levels_) {
      const bool first = &level == levels_.data();
      for (const Loop loop : kLoops) {
        std::int64_t& size = piece[slot(loop)];
        if (level.tiling.tile[slot(loop)] > 0) size = std::min(size, level.tiling.tile[slot(loop)]);
        size = ceil_div(size, first ? level.tiling.ways(loop, hardware_.grid) : level.split.ways(loop));
      }
      for (const Operand operand : kOperands) {
        if (!first && level.holds(operand)) check_buffer(nest, piece, operand, level.memories[slot(operand)]);
      }
    }
  }

 private:
  void check_buffer(const Nest& nest, const ByLoop<std::int64_t>& piece, Operand operand, MemoryId id) const {
    const Memory& memory = hardware_.memories[id];
    const OperandUse& use = step_.uses[slot(operand)];
    const bool spare = memory.buffers > 1 && !(memory.sliding_window && operand == Operand::inputs);
    const auto needed = static_cast<Bytes>(piece_elements(nest, piece, operand, memory) * use.share *
                                           static_cast<double>(use.bits) / 8) *
                        (spare ? 2 : 1);
    Bytes there = 0;
    for (const Buffer* buffer : buffers_) {
      if (buffer->contents == Contents::inner_tiles && buffer->memory == id && buffer->operand == operand)
        there += buffer->bytes;
    }
    if (there < needed)
      found_.push_back(
          {Fault::undersized, step_.layer, {}, static_cast<std::size_t>(id), {kNoTensor, operand}, {}, needed, there});
  }

  std::span<const Level> levels_;
  const Step& step_;
  std::span<const Buffer* const> buffers_;
  const Hardware& hardware_;
  std::vector<Violation>& found_;
};

}  // namespace

void check_levels(const Program& program, const Hardware& hardware, std::vector<Violation>& found) {
  const auto buffers = by_step(program, program.buffers, &Buffer::first);
  for (std::size_t id = 0; id < program.steps.size(); ++id) {
    const Step& step = program.steps[id];
    if (step.levels.count < 2) continue;
    const LevelCheck check(program, step, buffers[id], hardware, found);
    check.check_splits();
    for (const Band& band : program.bands_of(step)) {
      if (band.nest.rows > 0) check.check_buffers(band.nest);
    }
  }
}

}  // namespace ledge::verifier
