// The mapper on random hierarchies of memory.
#include <numeric>

#include "analysis/evaluation.hpp"
#include "compiler/search/array_options.hpp"
#include "compiler/search/mapper.hpp"
#include "program/cost/memory_counts.hpp"
#include "tests/compiler/hierarchy.hpp"
#include "tests/files.hpp"

namespace ledge::test {
namespace {

/// Prices every tile, order, held operand and split of every level, with no bound.
class EveryTiling {
 public:
  EveryTiling(const TiledLayer& layer, const Hardware& hardware)
      : layer_(layer), hardware_(hardware), levels_(uncut_levels(layer, hardware, kNothingPinned)) {
    levels_.front().tiling = plain_tiling(hardware);
    for (const Loop loop : kLoops) {
      if (extent_of(layer.nest, loop) > 1) long_loops_.push_back(loop);
    }
    cut(0, 0, extents_of(layer.nest));
  }

  double cycles = HUGE_VAL;
  double energy_pj = HUGE_VAL;

 private:
  /// `piece` is what an instance of the level before holds, and becomes this level's loop by loop.
  void cut(std::size_t index, std::size_t depth, ByLoop<std::int64_t> piece) {
    if (depth == long_loops_.size()) return order(index, piece);
    const Loop loop = long_loops_[depth];
    const std::int64_t extent = piece[slot(loop)];
    Level& level = levels_[index];
    const std::size_t side = layer_.array.on_rows.has(loop) ? 0 : 1;
    const bool may_split = index > 0 && (layer_.array.on_rows | layer_.array.on_columns).has(loop);
    for (std::int64_t tile = 1; tile <= extent; ++tile) {
      for (std::int32_t ways = 1; ways <= (may_split ? std::min<std::int64_t>(tile, layer_.array.parts[side]) : 1);
           ++ways) {
        level.tiling.tile[slot(loop)] = tile;
        level.split.sides[side][slot(loop)] = ways;
        piece[slot(loop)] = ceil_div(tile, ways);
        cut(index, depth + 1, piece);
      }
    }
  }

  bool fits(std::size_t index, const ByLoop<std::int64_t>& piece) const {
    for (const std::size_t side : {0, 1}) {
      const auto& ways = levels_[index].split.sides[side];
      if (std::reduce(ways.begin(), ways.end(), 1, std::multiplies{}) > layer_.array.parts[side]) return false;
    }
    const Memory& memory = hardware_.memories[index];
    double bytes = 0;
    for (const Operand operand : kOperands) {
      if (memory.holds(operand)) bytes += inner_buffer_bytes(layer_, piece, operand, memory, {});
    }
    return index == 0 || bytes <= real(memory.size_bytes);
  }

  void order(std::size_t index, const ByLoop<std::int64_t>& piece) {
    if (!fits(index, piece)) return;
    std::vector<Loop> loops = long_loops_;
    do {
      // At the first level the kernel's loops follow the channels.
      const auto kernel = std::ranges::find(loops, Loop::kernel_columns);
      const auto channels = std::ranges::find(loops, Loop::channels);
      if (index == 0 && kernel != loops.end() && channels != loops.end() && kernel != channels + 1) continue;
      LoopOrder& all = levels_[index].tiling.order;
      all = kLoops;
      std::stable_partition(all.begin(), all.end(), [&](Loop loop) { return extent_of(layer_.nest, loop) == 1; });
      std::ranges::copy(loops, all.end() - loops.size());
      if (index + 1 < levels_.size()) {
        cut(index + 1, 0, piece);
      } else {
        price();
      }
    } while (std::ranges::next_permutation(loops).found);
  }

  void price() {
    for (unsigned held = 0; held < 8; ++held) {
      levels_.front().tiling.hold = {(held & 1U) != 0, (held & 2U) != 0, (held & 4U) != 0};
      const CostedTiling costed(layer_, hardware_, levels_);
      if (std::reduce(costed.buffer_bytes.begin(), costed.buffer_bytes.end()) > hardware_.memories[0].size_bytes)
        continue;
      cycles = std::min(cycles, score_of(costed, hardware_, Objective::latency).objective);
      energy_pj = std::min(energy_pj, costed.energy(energy_).total_pj());
    }
  }

  const TiledLayer& layer_;
  const Hardware& hardware_;
  const EnergyModel energy_{hardware_};
  Levels levels_;
  std::vector<Loop> long_loops_;
};

/// Three of its loops are longer than 1.
Nest tiny_nest(Dice& dice, std::int32_t longest) {
  Nest nest{.columns = dice.roll(2, longest)};
  const std::int32_t left_out = dice.roll(0, 2);
  if (left_out != 0) nest.filters = dice.roll(2, longest);
  if (left_out != 1) nest.channels = dice.roll(2, longest);
  if (left_out != 2) nest.kernel_columns = dice.roll(2, std::min(longest, 3));
  nest.input_columns = nest.columns + nest.kernel_columns - 1;
  return nest;
}

TEST(Levels, TheMapperEqualsExhaustiveSearchOnSmallLayers) {
  Dice dice(12);
  int inner_cuts = 0;
  int splits = 0;
  for (int trial = 0; trial < 42; ++trial) {
    SCOPED_TRACE(trial);
    const int inner = trial % 6 == 0 ? 2 : 1;
    Hardware hardware = hierarchy(dice, inner, inner == 1);
    for (Memory& memory : hardware.memories) memory.size_bytes = std::max<Bytes>(memory.size_bytes / 2, 12);
    TiledLayer layer = lone_layer(tiny_nest(dice, inner == 1 ? 4 : 2), hardware);
    layer.array = array_options(layer, hardware, kNothingPinned).front();
    const EveryTiling every(layer, hardware);
    for (const auto& [objective, best] :
         {std::pair{Objective::latency, every.cycles}, {Objective::energy, every.energy_pj}}) {
      Mapper mapper;
      mapper.start(hardware, objective);
      const MappedLayer mapped = mapper.map(layer, hardware.memories[0].size_bytes);
      ASSERT_TRUE(mapped.fits);
      const double taken = score_of(layer, mapped, hardware, objective).objective;
      EXPECT_LE(taken, 1.01 * best) << slot(objective);
      EXPECT_GE(taken, best * (1 - 1e-9)) << slot(objective);
      const NestedLoops loops(layer.nest, mapped.levels, hardware.grid);
      inner_cuts += std::ranges::any_of(kLoops, [&](Loop loop) { return loops.at(1, loop).trips > 1; }) ? 1 : 0;
      splits += mapped.levels[1].split != Split{} ? 1 : 0;
    }
  }
  EXPECT_GT(inner_cuts, 20);
  EXPECT_GT(splits, 6);
}

Model random_model(Dice& dice) {
  return parse_model(
      "net.yaml", fmt::format("input: 1x{}x{}x{}\nlayers: [{{op: conv, filters: {}, kernel: {}, stride: {}}}, {{op: "
                              "depthwise, kernel: 3}}, {{op: conv, filters: {}, kernel: 1}}]",
                              dice.roll(5, 20), dice.roll(5, 20), dice.roll(2, 12), dice.roll(3, 20), dice.roll(1, 3),
                              dice.roll(1, 2), dice.roll(3, 20)));
}

Hardware random_system(Dice& dice) {
  Hardware hardware = hierarchy(dice, dice.roll(0, 3), true);
  for (Memory& memory : hardware.memories) memory.size_bytes *= memory.level * memory.level;
  if (dice.roll(0, 3) == 0) hardware.grid = {1, 2, dice.roll(0, 2) * 1e9};
  if (dice.roll(0, 3) == 0) hardware.array.dataflow = Dataflow::flexible;
  hardware.array.depthwise = static_cast<Depthwise>(dice.roll(0, 2));
  return hardware;
}

TEST(Levels, NoLevelMovesMoreThanItsBandwidthAllows) {
  Dice dice(5);
  int at_limit = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const Hardware hardware = random_system(dice);
    const Model model = random_model(dice);
    const Evaluation evaluation = evaluate(model, {}, hardware);
    const ByOperand<std::int64_t> bits{hardware.bits.inputs, hardware.bits.weights, hardware.bits.accumulators};
    MemoryBytes moved{};
    for (const std::vector<MemoryCount>& layer : memory_counts(evaluation.program, hardware)) {
      for (const MemoryCount& count : layer) {
        if (count.memory != kOffChip)
          moved[count.memory] += (count.reads + count.fills + count.updates) * real(bits[slot(count.operand)]) / 8;
      }
    }
    const double seconds = real(evaluation.estimate.total_cycles()) / hardware.clock_hz;
    EXPECT_LE(real(evaluation.estimate.used.off_chip_bytes), hardware.link.bytes_per_second * seconds) << trial;
    for (const Memory& memory : hardware.memories) {
      const double most = memory.bytes_per_second * seconds * real(memory.instances * hardware.grid.cores());
      if (most == 0) continue;
      EXPECT_LE(moved[hardware.index_of(memory)], most) << trial << ' ' << memory.name;
      at_limit += moved[hardware.index_of(memory)] > 0.8 * most ? 1 : 0;
    }
  }
  EXPECT_GT(at_limit, 8);
}

TEST(Levels, MoreBandwidthIsNeverSlower) {
  Dice dice(6);
  int faster = 0;
  for (int trial = 0; trial < 30; ++trial) {
    Hardware hardware = random_system(dice);
    const Model model = random_model(dice);
    double before = real(evaluate(model, {}, hardware).estimate.total_cycles());
    for (std::size_t part = 0; part <= hardware.memories.size(); ++part) {
      (part < hardware.memories.size() ? hardware.memories[part].bytes_per_second : hardware.link.bytes_per_second) *=
          2;
      const double after = real(evaluate(model, {}, hardware).estimate.total_cycles());
      EXPECT_LE(after, 1.01 * before) << trial << ' ' << part;
      faster += after < 0.95 * before ? 1 : 0;
      before = after;
    }
  }
  EXPECT_GT(faster, 15);
}

}  // namespace
}  // namespace ledge::test
