#include "compiler/search/splits.hpp"

#include "configs/hierarchy.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

constexpr std::size_t kMostSplits = 16;

/// Some splits, and what they leave of each loop to run in time.
struct Spreading {
  Levels levels;
  ByLoop<std::int64_t> left;

  double steps() const {
    double product = 1;
    for (const std::int64_t extent : left) product *= real(extent);
    return product;
  }
};

/// Lays loops on one side of one level.
struct SideFiller {
  std::size_t level;
  std::size_t side;
  bool in_full;
  std::vector<Spreading>& found;

  Spreading with(Spreading spreading, Loop loop, std::int64_t ways) const {
    spreading.levels[level].split.sides[side][slot(loop)] = static_cast<std::int32_t>(ways);
    spreading.left[slot(loop)] = ceil_div(spreading.left[slot(loop)], ways);
    return spreading;
  }

  /// The fewest ways that leave as little of the loop as `room` ways do.
  static std::int64_t evened(std::int64_t extent, std::int64_t room) {
    return ceil_div(extent, ceil_div(extent, std::min(extent, room)));
  }

  void run(const Spreading& start, LoopSet loops, std::int64_t room) const {
    // A side that has one of the kernel's two loops holds it whole, which is what makes an array row-stationary.
    const LoopSet kernel = loops & kKernelLoops;
    if (kernel.empty() || kernel == kKernelLoops) return fill(start, loops, room);
    const std::int64_t ways = evened(start.left[slot(*kernel)], room);
    fill(with(start, *kernel, ways), loops & ~kernel, room / ways);
  }

  void fill(const Spreading& start, LoopSet loops, std::int64_t room) const {
    while (!loops.empty() && start.left[slot(*loops)] == 1) ++loops;
    if (loops.empty() || room == 1) return found.push_back(start);
    const Loop loop = *loops;
    ++loops;
    const std::int64_t extent = start.left[slot(loop)];
    for (std::int64_t most = room; most > 0;) {
      const std::int64_t ways = in_full ? std::min(extent, most) : evened(extent, most);
      fill(with(start, loop, ways), loops, room / ways);
      if (loops.empty() && !in_full) return;
      // On a long side, steps of a third still reach every power of two.
      most = in_full || ways <= 16 ? ways - 1
                                   : std::max<std::int64_t>(ways * 2 / 3, std::bit_floor(std::uint64_t(ways - 1)));
    }
  }
};

std::array<std::int64_t, 2> mesh_of(const Level& level, const Hardware& hardware) {
  const auto memory = std::ranges::find(hardware.memories, level.memory_level, &Memory::level);
  return instance_mesh(memory == hardware.memories.end() ? 1 : memory->instances, hardware.array);
}

void pass_by(const ByOperand<bool>& operands, Level& level) {
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (operands[i]) level.memories[i] = kPassesBy;
  }
}

}  // namespace

const LevelMapping* pins_for(const Level& level, const Hardware& hardware, const LayerMapping& pins) {
  for (const LevelMapping& pinned : pins.levels) {
    for (const Memory& memory : hardware.memories) {
      if (memory.level == level.memory_level && same_name(memory.name, pinned.memory)) return &pinned;
    }
  }
  return nullptr;
}

Levels uncut_levels(const TiledLayer& layer, const Hardware& hardware, const LayerMapping& pins) {
  Levels levels{first_level(hardware, {})};
  pass_by(pins.passes_by, levels.front());
  const auto innermost = std::ranges::min_element(hardware.memories, {}, &Memory::level);
  for (std::int64_t number = levels.front().memory_level - 1; number >= innermost->level; --number) {
    Level level{number};
    for (const Memory& memory : hardware.memories) {
      if (memory.level != number || (memory.instances > 1 && !layer.array.on_array)) continue;
      for (const Operand operand : kOperands) {
        if (memory.holds(operand)) level.memories[slot(operand)] = hardware.index_of(memory);
      }
    }
    if (level == Level{number}) continue;
    if (const LevelMapping* const pinned = pins_for(level, hardware, pins)) pass_by(pinned->passes_by, level);
    levels.push_back(level);
  }
  if (pins.cells && layer.array.on_array) levels.push_back({kCellLevel});
  return levels;
}

std::vector<Levels> split_levels(const Levels& levels, const ByLoop<std::int64_t>& extents, const ArrayLoops& array,
                                 const Hardware& hardware, const LayerMapping& pins, bool in_full) {
  std::vector<Spreading> all{{levels, extents}};
  std::array<std::int64_t, 2> outer{1, 1};
  for (std::size_t index = 1; index < levels.size(); ++index) {
    const LevelMapping* const pinned = pins_for(levels[index], hardware, pins);
    const std::optional<Split> given = levels[index].memory_level == kCellLevel ? pins.cells
                                       : pinned != nullptr                      ? pinned->split
                                                                                : std::nullopt;
    const std::array<std::int64_t, 2> mesh = mesh_of(levels[index], hardware);
    for (const std::size_t side : {0, 1}) {
      std::vector<Spreading> next;
      const SideFiller filler{index, side, in_full, next};
      for (Spreading& start : all) {
        if (!given) {
          filler.run(start, side == 0 ? array.on_rows : array.on_columns, mesh[side] / outer[side]);
          continue;
        }
        for (const Loop loop : kLoops) start = filler.with(start, loop, given->sides[side][slot(loop)]);
        next.push_back(start);
      }
      std::ranges::stable_sort(next, {}, &Spreading::steps);
      if (!in_full && next.size() > kMostSplits) next.resize(kMostSplits);
      all = std::move(next);
    }
    outer = mesh;
  }
  std::vector<Levels> split;
  split.reserve(all.size());
  for (Spreading& spreading : all) split.push_back(std::move(spreading.levels));
  return split;
}

}  // namespace ledge
