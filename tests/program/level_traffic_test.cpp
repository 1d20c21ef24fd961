// The closed forms for levels of memory, against a run of the loops that tracks every element.
#include "program/cost/level_traffic.hpp"

#include <map>
#include <set>

#include "program/window.hpp"
#include "tests/compiler/tiled.hpp"
#include "tests/files.hpp"

namespace ledge::test {
namespace {

using Box = ByLoop<Interval>;
using Elements = std::set<std::array<std::int64_t, 3>>;

/// Of a nest with one row, no batch and no groups.
Elements elements_of(const Box& box, Operand operand) {
  Elements all;
  const auto& [n, g, p, q, k, c, r, s] = box;
  for (std::int64_t column = q.first; column < q.end; ++column) {
    for (std::int64_t filter = k.first; filter < k.end; ++filter) {
      for (std::int64_t channel = c.first; channel < c.end; ++channel) {
        for (std::int64_t tap = s.first; tap < s.end; ++tap) {
          all.insert(ByOperand<Elements::value_type>{
              {{column + tap, channel}, {filter, channel, tap}, {column, filter}}}[slot(operand)]);
        }
      }
    }
  }
  return all;
}

/// Runs two levels, of which the second has instances, and counts what comes into that one.
class LoopRun {
 public:
  LoopRun(const Nest& nest, std::span<const Level> levels, Operand operand) : levels_(levels), operand_(operand) {
    Box whole;
    for (const Loop loop : kLoops) whole[slot(loop)] = {0, extent_of(nest, loop)};
    run(0, 0, whole);
  }

  double fills = 0;     ///< Over all instances.
  double sent = 0;      ///< With equal tiles that arrive together counted once.
  double distinct = 0;  ///< That each instance ever holds.

 private:
  void run(std::size_t level, std::size_t depth, Box box) {
    if (depth == kLoopCount && level == 0) return run(1, 0, box);
    if (depth == kLoopCount) {
      arriving_.clear();
      return split(0, 0, box);
    }
    const std::size_t loop = slot(levels_[level].tiling.order[depth]);
    const Interval all = box[loop];
    for (std::int64_t first = all.first; first < all.end; first += levels_[level].tiling.tile[loop]) {
      box[loop] = {first, std::min(first + levels_[level].tiling.tile[loop], all.end)};
      run(level, depth + 1, box);
    }
  }

  void split(std::size_t loop, std::int64_t instance, Box box) {
    if (loop == kLoopCount) return take(instance, elements_of(box, operand_));
    const Interval all = box[loop];
    const std::int64_t ways = levels_[1].split.ways(kLoops[loop]);
    for (std::int64_t way = 0; way < ways; ++way) {
      box[loop] = {all.first + way * all.size() / ways, all.first + (way + 1) * all.size() / ways};
      split(loop + 1, instance * ways + way, box);
    }
  }

  void take(std::int64_t instance, const Elements& tile) {
    if (held_[instance] == tile) return;
    held_[instance] = tile;
    const auto size = static_cast<double>(tile.size());
    fills += size;
    if (arriving_.insert(tile).second) sent += size;
    if (seen_[instance].insert(tile).second) distinct += size;
  }

  std::span<const Level> levels_;
  Operand operand_;
  std::map<std::int64_t, Elements> held_;
  std::map<std::int64_t, std::set<Elements>> seen_;
  std::set<Elements> arriving_;
};

constexpr ByOperand<OperandUse> kOneOfEach{{{1}, {1}, {1}}};
constexpr ArrayLoops kOneCell{.on_array = true};

Hardware two_levels() {
  return array_with({"memories.l2.size=1 MiB", "memories.l2.level=2", "memories.l2.holds=inputs+weights+outputs",
                     "memories.accumulator=null", "memories.scratchpad.holds=inputs+weights+outputs"});
}

std::vector<Level> levels_of(const Hardware& hardware) {
  const MemoryId inner = hardware.index_of(hardware.memory_for(Operand::inputs));
  std::vector<Level> levels{first_level(hardware, {}), {1, {}, {inner, inner, inner}}};
  for (Level& level : levels) level.tiling.tile.fill(1);
  return levels;
}

TEST(LevelTraffic, EqualsARunOfTheLoops) {
  const Hardware hardware = two_levels();
  Dice dice(3);
  int multicasts = 0;
  for (int trial = 0; trial < 150; ++trial) {
    SCOPED_TRACE(trial);
    std::vector<Level> levels = levels_of(hardware);
    ByLoop<std::int32_t> extents{};
    for (const Loop loop : {Loop::columns, Loop::filters, Loop::channels, Loop::kernel_columns}) {
      const std::size_t i = slot(loop);
      // A window that two loops in time move may by chance not move at all, which the closed form does not see.
      const std::int32_t most = loop == Loop::kernel_columns ? 1 : 2;
      levels[1].split.sides[0][i] = dice.roll(1, 2);
      levels[1].tiling.tile[i] = std::int64_t{dice.roll(1, 2)} * levels[1].split.sides[0][i];
      levels[0].tiling.tile[i] = levels[1].tiling.tile[i] * dice.roll(1, most);
      extents[i] = static_cast<std::int32_t>(levels[0].tiling.tile[i]) * dice.roll(1, most);
    }
    for (Level& level : levels) {
      for (std::size_t i = 0; i < kLoopCount; ++i)
        std::swap(level.tiling.order[i], level.tiling.order[dice.roll(0, 7)]);
    }
    const auto& [n, g, p, q, k, c, r, s] = extents;
    const Nest nest{.columns = q, .filters = k, .channels = c, .input_columns = q + s - 1, .kernel_columns = s};
    const LevelTraffic traffic(nest, levels, kOneCell, kOneOfEach, hardware);
    for (const Operand operand : kOperands) {
      const LoopRun run(nest, levels, operand);
      const Holding& outer = traffic.holdings(operand)[0];
      const Holding& inner = traffic.holdings(operand)[1];
      const bool sums = operand == Operand::outputs;
      EXPECT_NEAR(inner.fills, run.fills - (sums ? run.distinct : 0), 1e-6) << slot(operand);
      EXPECT_NEAR(sums ? outer.updates : outer.reads, run.sent, 1e-6) << slot(operand);
      EXPECT_NEAR(sums ? inner.updates : inner.reads, real(nest.macs()), 1e-6) << slot(operand);
      multicasts += run.sent < run.fills ? 1 : 0;
    }
  }
  EXPECT_GT(multicasts, 100);
}

TEST(LevelTraffic, AWindowSlidesOnlyAlongTheInnermostLoop) {
  Hardware hardware = two_levels();
  for (Memory& memory : hardware.memories) memory.sliding_window = true;
  std::vector<Level> levels = levels_of(hardware);
  levels[0].tiling.tile = {};
  levels[1].tiling.tile[slot(Loop::kernel_columns)] = 3;
  const Nest nest{.columns = 16, .filters = 2, .input_columns = 18, .kernel_columns = 3};
  const auto fills = [&] {
    return LevelTraffic(nest, levels, kOneCell, kOneOfEach, hardware).holdings(Operand::inputs)[1].fills;
  };
  EXPECT_DOUBLE_EQ(fills(), 16 * 3);
  std::swap(levels[1].tiling.order[slot(Loop::columns)], levels[1].tiling.order[slot(Loop::filters)]);
  EXPECT_DOUBLE_EQ(fills(), 2 * 18);
}

TEST(LevelTraffic, FoldsEachShortTileOnItsOwn) {
  const Hardware hardware = two_levels();
  std::vector<Level> levels = levels_of(hardware);
  levels[0].tiling.tile[slot(Loop::filters)] = 100;
  levels[1].tiling.tile[slot(Loop::filters)] = 60;
  const ArrayLoops columns{.on_array = true, .on_columns = kFilterLoops};
  // 60, 40, 60, 40 and 10 filters on 32 columns.
  EXPECT_DOUBLE_EQ(LevelTraffic({.filters = 210}, levels, columns, kOneOfEach, hardware).work().cycles,
                   2 + 2 + 2 + 2 + 1);
}

TEST(LevelTraffic, OneFoldStaysInTheArrayWhileTilesStreamThroughIt) {
  const Hardware hardware = two_levels();
  std::vector<Level> levels = levels_of(hardware);
  levels[0].tiling.tile = {};
  levels[1].tiling.tile = {1, 1, 4, 1, 32, 32, 1, 1};
  const Nest nest{.rows = 100, .filters = 64, .channels = 32, .input_rows = 100};
  const ArrayLoops array = loops_on_array(hardware.array);
  const auto cycles = [&] { return LevelTraffic(nest, levels, array, kOneOfEach, hardware).work().cycles; };
  EXPECT_DOUBLE_EQ(cycles(), 2 * 25 * (4 + 94));
  std::swap(levels[1].tiling.order[slot(Loop::rows)], levels[1].tiling.order[slot(Loop::filters)]);
  EXPECT_DOUBLE_EQ(cycles(), 2 * (100 + 94));
}

}  // namespace
}  // namespace ledge::test
