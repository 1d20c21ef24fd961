#include "compiler/search/mapper.hpp"

#include <cmath>
#include <set>
#include <utility>

#include "analysis/evaluation.hpp"
#include "compiler/mapping/lower_bound.hpp"
#include "program/verify/verify.hpp"
#include "tests/compiler/tiled.hpp"
#include "tests/files.hpp"

namespace ledge::test {
namespace {

constexpr std::array kObjectives{Objective::latency, Objective::energy, Objective::energy_delay, Objective::traffic};

/// Prices every tiling, with no bound and no memo.
class BruteForce {
 public:
  BruteForce(const TiledLayer& layer, const Hardware& hardware) : layer_(layer), hardware_(hardware) {
    const auto choices = [](std::int64_t ways) { return ways == 1 ? 1U : 5U; };
    for (unsigned down = 0; down < choices(hardware.grid.rows); ++down) {
      for (unsigned across = 0; across < choices(hardware.grid.columns); ++across) {
        tiling_.spread = Spread{kLoops[down], kLoops[across]};
        try_tiles(0);
      }
    }
  }

  /// Of every tiling that fits, by objective.
  std::array<std::vector<Score>, kObjectives.size()> scores;

 private:
  void try_tiles(std::size_t depth) {
    if (depth == kLoopCount) return try_orders();
    const std::int64_t extent = extent_of(layer_.nest, kLoops[depth]);
    // The kernel's columns are cut only within one of its rows.
    const bool whole = kLoops[depth] == Loop::kernel_columns && tiling_.tile[slot(Loop::kernel_rows)] > 1;
    for (std::int64_t size = whole ? extent : 1; size <= extent; ++size) {
      tiling_.tile[depth] = size;
      try_tiles(depth + 1);
    }
  }

  /// The kernel's loops follow the channels.
  void try_orders() {
    std::vector<Loop> loops(kLoops.begin(), kLoops.end() - 2);
    const auto cut = std::stable_partition(loops.begin(), loops.end(), [&](Loop loop) {
      return loop != Loop::channels && tiling_.tile[slot(loop)] == extent_of(layer_.nest, loop);
    });
    do {
      std::vector<Loop> order = loops;
      order.insert(std::ranges::find(order, Loop::channels) + 1, {Loop::kernel_rows, Loop::kernel_columns});
      std::ranges::copy(order, tiling_.order.begin());
      for (unsigned held = 0; held < 8; ++held) {
        tiling_.hold = {(held & 1U) != 0, (held & 2U) != 0, (held & 4U) != 0};
        price();
      }
    } while (std::next_permutation(cut, loops.end()));
  }

  void price() {
    const CostedTiling costed(layer_, hardware_, tiling_);
    const auto [inputs, weights, outputs] = costed.buffer_bytes;
    if (inputs + weights > hardware_.memories[0].size_bytes || outputs > hardware_.memories[1].size_bytes) return;
    for (std::size_t i = 0; i < scores.size(); ++i) scores[i].push_back(score_of(costed, hardware_, kObjectives[i]));
  }

  const TiledLayer& layer_;
  const Hardware& hardware_;
  Tiling tiling_ = plain_tiling(hardware_);
};

TEST(Mapper, EqualsExhaustiveSearchOnSmallLayers) {
  Dice dice(4);
  Mapper mapper;
  int cut_layers = 0;
  int cut_kernels = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const Hardware hardware = trial % 2 == 0 ? dice.chip() : dice.real_chip();
    const TiledLayer layer = lone_layer(dice.nest(hardware.grid.cores() > 1 ? 2 : 3), hardware, dice.roll(0, 4) > 0);
    const BruteForce brute(layer, hardware);
    for (std::size_t i = 0; i < kObjectives.size(); ++i) {
      SCOPED_TRACE(fmt::format("trial {}, objective {}", trial, i));
      mapper.start(hardware, kObjectives[i]);
      const MappedLayer mapped = mapper.map(layer, hardware.memories[0].size_bytes);
      ASSERT_TRUE(mapped.fits);
      const CostedTiling costed(layer, hardware, mapped.tiling);
      const Score taken = score_of(costed, hardware, kObjectives[i]);
      const double best = std::ranges::min(brute.scores[i]).objective;
      ASSERT_DOUBLE_EQ(mapped.score.objective, best);
      cut_layers += costed.pipeline.tiles > 1 ? 1 : 0;
      cut_kernels += product_over<&TiledLoop::trips>(costed.nest.loops(), kKernelLoops) > 1 ? 1 : 0;
      if (kObjectives[i] != Objective::latency) {
        ASSERT_DOUBLE_EQ(taken.objective, best);
        continue;
      }
      // Of the tilings within 1% of the fastest, none moves fewer bytes.
      ASSERT_LE(taken.objective, 1.01 * best);
      for (const Score other : brute.scores[i])
        ASSERT_FALSE(other.objective <= 1.01 * best && other.tie_break < taken.tie_break);
    }
  }
  EXPECT_GT(cut_layers, 60);
  EXPECT_GT(cut_kernels, 5);
}

TEST(Mapper, CutsAKernelThatFitsNoOtherWay) {
  const Hardware hardware = array_with({"memories.scratchpad.size=256"});
  const TiledLayer layer = lone_layer({1, 1, 54, 54, 64, 3, 224, 224, 11, 11, 4, 4}, hardware);
  Mapper mapper;
  mapper.start(hardware, Objective::latency);
  const MappedLayer mapped = mapper.map(layer, 256);
  ASSERT_TRUE(mapped.fits);
  EXPECT_LT(mapped.tiling.tile[slot(Loop::kernel_rows)], 11);
}

TEST(Mapper, LosesLittleToItsLadderOnLargeLayers) {
  const std::array<Nest, 4> nests{{{1, 1, 56, 56, 256, 64, 56, 56},
                                   {1, 1, 28, 28, 128, 128, 28, 28, 3, 3, 1, 1, 1, 1, 1, 1},
                                   {1, 1, 14, 14, 256, 512, 28, 28, 1, 1, 2, 2},
                                   {1, 1, 7, 7, 512, 512, 7, 7, 3, 3, 1, 1, 1, 1, 1, 1}}};
  Mapper mapper;
  for (const char* preset : {"systolic-32x32", "gemmini", "nvdla"}) {
    const Hardware hardware = array_with({}, preset);
    const auto cycles = [&](const Nest& nest, const LayerMapping& pins) {
      mapper.start(hardware, Objective::latency);
      const MappedLayer mapped =
          mapper.map(lone_layer(nest, hardware), hardware.memory_for(Operand::inputs).size_bytes, pins);
      return mapped.fits ? mapped.score.objective : HUGE_VAL;
    };
    for (const Nest& nest : nests) {
      std::set<std::int64_t> sides;
      for (std::int64_t trips = 1; trips <= nest.rows; ++trips) sides.insert(ceil_div(nest.rows, trips));
      double best = HUGE_VAL;
      for (const std::int64_t rows : sides) {
        for (const std::int64_t columns : sides) {
          for (std::int64_t filters = 16; filters <= nest.filters; filters += 16) {
            best = std::min(best, cycles(nest, {.tiled = true, .tile = {0, 0, rows, columns, filters, 0}}));
          }
        }
      }
      EXPECT_NEAR(cycles(nest, kNothingPinned) / best, 1, 0.02) << preset << ' ' << nest.rows;
    }
  }
}

TEST(Mapper, GivesTheSameScoreWhateverItWasAskedBefore) {
  const Hardware hardware = array_with({});
  const TiledLayer layer = lone_layer({1, 1, 28, 28, 128, 128, 28, 28, 3, 3, 1, 1, 1, 1, 1, 1}, hardware);
  Mapper asked;
  asked.start(hardware, Objective::latency);
  for (const Bytes room : {9000, 400'000, 2000, 60'000, 20'000, 130'000}) {
    Mapper fresh;
    fresh.start(hardware, Objective::latency);
    const MappedLayer mapped = asked.map(layer, room);
    EXPECT_EQ(mapped.score, fresh.map(layer, room).score);
    EXPECT_LE(mapped.room_bytes, room);
  }
}

TEST(Mapper, KeepsWhatIsPinnedAndSearchesTheRest) {
  const Hardware hardware = array_with({});
  const TiledLayer layer = lone_layer({1, 1, 56, 56, 96, 64, 56, 56}, hardware);
  LayerMapping pins{.tiled = true, .order = {Loop::filters, Loop::rows}};
  pins.tile[slot(Loop::filters)] = 40;
  Mapper mapper;
  mapper.start(hardware, Objective::latency);
  const MappedLayer mapped = mapper.map(layer, 512 << 10, pins);
  ASSERT_TRUE(mapped.fits);
  const LoopOrder& order = mapped.tiling.order;
  EXPECT_EQ(mapped.tiling.tile[slot(Loop::filters)], 40);
  EXPECT_LT(std::ranges::find(order, Loop::filters), std::ranges::find(order, Loop::rows));
  EXPECT_GT(mapped.score, mapper.map(layer, 512 << 10).score);
}

Evaluation run(const Model& model, const Hardware& hardware, Objective objective = Objective::latency) {
  return evaluate(model, {}, hardware, {.compile = {.objective = objective}});
}

TEST(TiledPlan, TrafficIsNeverBelowTheCompulsoryNorRisesWithSram) {
  for (const char* name : {"resnet50", "mobilenet_v2", "unet", "transformer"}) {
    const Model model = load_model(name);
    for (const char* dataflow : {"weight_stationary", "output_stationary", "input_stationary"}) {
      Bytes before = std::numeric_limits<Bytes>::max();
      Bytes compulsory = 0;
      for (Bytes kib = 2; kib <= 16384; kib *= 2) {
        const Hardware hardware =
            array_with({fmt::format("array.dataflow={}", dataflow), fmt::format("memories.scratchpad.size={} KiB", kib),
                        fmt::format("memories.accumulator.size={} KiB", kib)});
        const Evaluation result = run(model, hardware, Objective::traffic);
        const Bytes traffic = result.summary().off_chip_bytes;
        compulsory = 0;
        for (const LowerBound& bound : lower_bounds(result.program, hardware)) compulsory += bound.off_chip_bytes;
        EXPECT_GE(traffic, compulsory) << name << ' ' << dataflow << ' ' << kib;
        EXPECT_LE(traffic, before) << name << ' ' << dataflow << ' ' << kib;
        EXPECT_THAT(verify(result.program, hardware), testing::IsEmpty());
        before = traffic;
      }
      EXPECT_EQ(before, compulsory) << name;
    }
  }
}

// Here many layouts of the residuals cost nearly the same, and a plan that drops the wrong one moves more.
TEST(TiledPlan, TrafficDoesNotRiseWithTheAccumulatorAlone) {
  const Model model = load_model("resnet50");
  Bytes before = std::numeric_limits<Bytes>::max();
  for (Bytes kib = 8; kib <= 256; kib *= 2) {
    const Hardware hardware = array_with({fmt::format("memories.accumulator.size={} KiB", kib)});
    const Bytes traffic = run(model, hardware, Objective::traffic).summary().off_chip_bytes;
    EXPECT_LE(traffic, std::exchange(before, traffic)) << kib;
  }
}

TEST(TiledPlan, WithRoomMovesOnlyWeightsInputAndOutput) {
  const Model model = parse_model("x.yaml", R"(
input: 1x16x16x8
layers:
  - {op: conv, name: a, filters: 8, kernel: 3}
  - {op: conv, filters: 8}
  - {op: add, from: [a, -1]}
  - {op: flatten}
  - {op: dense, units: 10}
)");
  const Hardware roomy = array_with({});
  const Summary kept = run(model, roomy, Objective::traffic).summary();
  constexpr int kBiasBytes = 4 * (8 + 8 + 10);
  EXPECT_EQ(kept.off_chip_bytes, 2048 + 576 + 64 + 20480 + kBiasBytes + 10);
  EXPECT_EQ(kept.amounts[Account::spill], 0);

  const Hardware forgetful = array_with({"keep_activations=false"});
  const Summary spilled = run(model, forgetful, Objective::traffic).summary();
  EXPECT_EQ(spilled.off_chip_bytes - kept.off_chip_bytes, 7 * 2048);
  EXPECT_EQ(spilled.amounts[Account::spill], 3 * 2048);
}

TEST(TiledPlan, EachObjectiveWinsItsOwnMeasure) {
  const Model model = load_model("mobilenet_v2");
  const Hardware hardware = array_with({"memories.scratchpad.size=64 KiB"});
  const Summary quick = run(model, hardware, Objective::latency).summary();
  const Summary frugal = run(model, hardware, Objective::energy).summary();
  const Summary both = run(model, hardware, Objective::energy_delay).summary();
  const auto cycles = [](const Summary& summary) { return static_cast<double>(summary.amounts[Account::cycles]); };
  EXPECT_LT(cycles(quick), std::min(cycles(frugal), cycles(both)));
  EXPECT_LT(frugal.energy_pj, std::min(quick.energy_pj, both.energy_pj));
  EXPECT_LT(cycles(both) * both.energy_pj,
            std::min(cycles(quick) * quick.energy_pj, cycles(frugal) * frugal.energy_pj));
}

TEST(TiledPlan, MoreTilesShareTheWork) {
  const Model model = load_model("resnet50");
  const Hardware one = array_with({"array.kind=dot_product", "link.bandwidth=0"});
  const Hardware four = array_with({"array.kind=dot_product", "link.bandwidth=0", "grid.rows=2", "grid.columns=2"});
  EXPECT_NEAR(static_cast<double>(run(model, one).estimate.compute_cycles) /
                  static_cast<double>(run(model, four).estimate.compute_cycles),
              4, 0.15);
}

TEST(TiledPlan, NamesTheMemoryThatIsTooSmall) {
  const Model model = load_model("resnet50");
  const Hardware hardware = array_with({"memories.scratchpad.size=40"});
  EXPECT_THAT([&] { run(model, hardware); }, refuses("'stem'", "which has 40 B", "memories.scratchpad.size"));
}

}  // namespace
}  // namespace ledge::test
