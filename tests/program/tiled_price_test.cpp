#include "program/tiled_price.hpp"

#include <cmath>
#include <set>

#include "compiler/mapping/feature_map.hpp"
#include "program/array_cycles.hpp"
#include "tests/compiler/tiled.hpp"
#include "tests/files.hpp"

namespace ledge::test {
namespace {

Program one_step(const Nest& nest, StepKind kind, const Tiling& tiling) {
  Program program;
  program.buffers = {{.shape = {nest.inputs()}, .bytes = nest.inputs(), .last_use = 0},
                     {.shape = {nest.outputs()}, .bytes = nest.outputs(), .producer = 0, .last_use = 1}};
  program.operands = {0, 1};
  program.steps = {{.op = OpKind::conv_2d,
                    .kind = kind,
                    .nest = nest,
                    .tiling = tiling,
                    .inputs = {0, 1},
                    .outputs = {1, 1},
                    .parameter_bytes = 1}};
  program.stages = {{.steps = {0, 1}}};
  return program;
}

StepPrice price_of(const Program& program, const Hardware& hardware) {
  return price_step(program, program.stages[0], program.steps[0], hardware);
}

TEST(Window, CountsTheInputsThatTilesRead) {
  Dice dice(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const Window window{dice.roll(1, 12), dice.roll(1, 30), dice.roll(1, 7), dice.roll(1, 4), dice.roll(0, 6)};
    const std::int64_t tile = dice.roll(1, window.outputs);
    std::int64_t total = 0;
    for (std::int64_t first = 0; first < window.outputs; first += tile) {
      const Interval outputs{first, std::min(first + tile, window.outputs)};
      std::set<std::int64_t> read;
      for (std::int64_t output = outputs.first; output < outputs.end; ++output) {
        for (std::int64_t tap = 0; tap < window.extent; ++tap) {
          const std::int64_t input = output * window.stride + tap - window.pad;
          if (input >= 0 && input < window.inputs) read.insert(input);
        }
      }
      ASSERT_EQ(window.reads(outputs), std::ssize(read));
      ASSERT_LE(std::ssize(read), window.most_reads(tile));
      total += std::ssize(read);
    }
    ASSERT_EQ(window.all_reads(tile), total);
  }
}

TEST(TiledPrice, OfAWholeLayerIsTheArraysFormula) {
  for (const char* dataflow : {"weight_stationary", "output_stationary", "input_stationary"}) {
    const Hardware hardware = array_with({std::string("array.dataflow=") + dataflow, "array.columns=8"});
    const StepPrice price = price_of(
        one_step({.rows = 70, .filters = 20, .channels = 45, .input_rows = 70}, StepKind::matrix, {}), hardware);
    const ArrayAccesses accesses = array_accesses(hardware.array, {70, 45, 20});
    EXPECT_EQ(price.compute, array_cycles(hardware.array, {70, 45, 20}));
    EXPECT_EQ(price.accesses.sram_input_reads, accesses.input_reads);
    EXPECT_EQ(price.accesses.sram_weight_reads, accesses.weight_reads);
    EXPECT_EQ(price.accesses.sram_output_writes, accesses.output_writes);
  }
}

TEST(TiledPrice, FollowsTheOrderAndWhatIsHeld) {
  const Hardware hardware = array_with({});
  const Nest nest{.rows = 60, .filters = 40, .channels = 50, .input_rows = 60};
  Tiling tiling{.tile = {0, 0, 20, 0, 10, 10}};
  const auto traffic = [&] {
    const Accesses accesses = price_of(one_step(nest, StepKind::matrix, tiling), hardware).accesses;
    return std::array{accesses.dram_input_reads / 3000, accesses.dram_weight_reads / 2000,
                      accesses.dram_output_writes / 2400};
  };
  EXPECT_THAT(traffic(), testing::ElementsAre(4, 3, 1));
  std::swap(tiling.order[4], tiling.order[5]);
  EXPECT_THAT(traffic(), testing::ElementsAre(1, 3, 5));
  tiling.hold = {false, true, true};
  EXPECT_THAT(traffic(), testing::ElementsAre(1, 1, 1));
}

TEST(TiledPrice, EqualsTheSumOfThePiecesWalked) {
  Dice dice(2);
  for (int trial = 0; trial < 1500; ++trial) {
    const Hardware hardware = dice.chip();
    const Nest nest = dice.nest(6);
    Tiling tiling{.spread = {kLoops[dice.roll(0, 4)], kLoops[dice.roll(0, 4)]}};
    for (const Loop loop : kLoops) {
      tiling.tile[slot(loop)] = dice.roll(0, extent_of(nest, loop));
      std::swap(tiling.order[slot(loop)], tiling.order[dice.roll(0, static_cast<std::int64_t>(slot(loop)))]);
    }
    for (bool& hold : tiling.hold) hold = dice.roll(0, 2) == 0;
    Program program = one_step(nest, dice.roll(0, 3) == 0 ? StepKind::depthwise : StepKind::matrix, tiling);
    Stage& stage = program.stages[0];
    stage.band_rows = dice.roll(1, 2 * nest.rows);
    stage.bands = ceil_div(nest.rows, stage.band_rows);

    Work sum;
    for (std::int64_t band = 0; band < stage.bands; ++band) {
      walk_step(program, stage, program.steps[0], band, hardware, [&](const Work& work) {
        sum.compute += work.compute;
        sum.input_bytes += work.input_bytes;
        sum.weight_bytes += work.weight_bytes;
        sum.partial_sum_bytes += work.partial_sum_bytes;
        sum.output_bytes += work.output_bytes;
      });
    }
    SCOPED_TRACE(trial);
    const StepPrice price = price_of(program, hardware);
    const std::int64_t partial_sums = price.accesses.dram_output_writes - nest.outputs();
    ASSERT_EQ(sum.compute, price.compute);
    ASSERT_EQ(sum.input_bytes, price.accesses.dram_input_reads);
    ASSERT_NEAR(sum.weight_bytes, price.accesses.dram_weight_reads * hardware.bits.weights / 8.0, stage.bands / 2.0);
    ASSERT_EQ(sum.partial_sum_bytes, 4 * partial_sums);
    ASSERT_EQ(sum.output_bytes, nest.outputs() + 4 * partial_sums);
    ASSERT_LE(price.latency_stall, price.stall);
  }
}

TEST(TransposedConvolution, EqualsItsPhases) {
  Dice dice(3);
  for (int trial = 0; trial < 200; ++trial) {
    const std::int32_t kernel = dice.roll(1, 5);
    const std::int32_t stride = dice.roll(1, 3);
    const std::int32_t pad = dice.roll(0, (kernel - 1) / 2);
    const std::int64_t inputs = dice.roll(1, 6);
    const Nest nest{.rows = (inputs - 1) * stride + kernel - 2 * pad,
                    .input_rows = inputs,
                    .kernel_rows = kernel,
                    .row_stride = stride,
                    .pad_top = pad,
                    .transposed = true};
    FeatureMap input(1, {0, inputs}, 1, 1);
    for (float& value : input.values) value = static_cast<float>(dice.roll(1, 99));

    const Nest plain = by_phases(nest);
    std::vector<float> weights(plain.weights());
    std::vector<float> scattered(nest.rows);
    for (std::int32_t tap = 0; tap < kernel; ++tap) {
      const auto weight = static_cast<float>(dice.roll(1, 99));
      weights[(plain.kernel_rows - 1 - tap / stride) * stride + tap % stride] = weight;
      for (std::int64_t i = 0; i < inputs; ++i) {
        const std::int64_t row = i * stride + tap - pad;
        if (row >= 0 && row < nest.rows) scattered[row] += weight * input.values[i];
      }
    }
    const FeatureMap phases = convolve(plain, input, weights);
    for (std::int64_t row = 0; row < nest.rows; ++row) ASSERT_EQ(phases.values.at(row + pad % stride), scattered[row]);
  }
}

TEST(Energy, FollowsTheTable) {
  const auto read_energy = [](const std::string& size) {
    Energy energy;
    EnergyModel(array_with({"memories.scratchpad.size=" + size})).add({.array_bytes = {1, 0, 0}}, energy);
    return energy.memory_pj[0];
  };
  EXPECT_DOUBLE_EQ(read_energy("32 KiB"), 2.5);
  EXPECT_DOUBLE_EQ(read_energy("16 KiB"), 1.25 * std::sqrt(2));
  EXPECT_DOUBLE_EQ(read_energy("32 MiB"), 62.5);

  Energy energy;
  EnergyModel(array_with({"bits.inputs=16"})).add({.macs = 10, .link_bytes = {0, 0, 2}}, energy);
  EXPECT_DOUBLE_EQ(energy.arithmetic_pj, 6);
  EXPECT_DOUBLE_EQ(energy.off_chip_pj, 320);
}

TEST(Energy, AnInnerLevelSavesReadsOfTheOuterAsFarAsATileFits) {
  const Hardware hardware = array_with({"memories.scratchpad.level=2", "memories.scratchpad.size=1 MiB",
                                        "memories.near.size=8 KiB", "memories.near.holds=inputs"});
  const auto outer_reads = [&](double tile_bytes) {
    Energy energy;
    EnergyModel(hardware).add(
        {.array_bytes = {1000, 0, 0}, .piece_bytes = {100, 0, 0}, .tile_bytes = {tile_bytes, 0, 0}}, energy);
    return energy.memory_pj[0] / 12.5;
  };
  EXPECT_DOUBLE_EQ(outer_reads(8192), 100);
  EXPECT_DOUBLE_EQ(outer_reads(16384), 550);
}

TEST(Area, CountsASharedMemoryOnce) {
  const Area area = area_of(array_with({"grid.rows=4", "memories.scratchpad.size=1 MiB",
                                        "memories.scratchpad.shared=true", "memories.accumulator.size=32 KiB"}));
  EXPECT_DOUBLE_EQ(area.arrays_mm2, 4 * 1024 * 419e-6);
  EXPECT_DOUBLE_EQ(area.memory_mm2[0], 1024 * 0.004);
  EXPECT_DOUBLE_EQ(area.memory_mm2[1], 4 * 32 * 0.0047);
}

TEST(Technology, RefusesListsThatAreNoTable) {
  EXPECT_THAT([] { array_with({"technology.sram_energy=1 pJ"}); }, refuses("sram_energy", "each of the 3"));
  EXPECT_THAT([] { array_with({"technology.sram_sizes=2 KiB, 1 KiB, 4 KiB"}); }, refuses("each above the last"));
}

}  // namespace
}  // namespace ledge::test
