#include <cmath>
#include <set>

#include "compiler/search/mapper.hpp"
#include "compiler/search/write_step.hpp"
#include "program/commands/stream.hpp"
#include "program/cost/folding.hpp"
#include "program/cost/price.hpp"
#include "program/stages/step_loops.hpp"
#include "sim/machine/fold_runner.hpp"
#include "tests/compiler/tiled.hpp"
#include "tests/files.hpp"

namespace ledge::test {
namespace {

/// A layer whose operands are all off chip, in bands of `band_rows`.
Program one_step(const Nest& nest, StepKind kind, const Tiling& tiling, const Hardware& hardware,
                 std::int64_t band_rows = 0) {
  Program program;
  program.activations = {{.shape = {nest.inputs()}, .bytes = nest.inputs(), .last_use = 0},
                         {.shape = {nest.outputs()}, .bytes = nest.outputs(), .producer = 0, .last_use = 1}};
  program.operands = {0, 1};
  program.freedom = Freedom::tiles;
  program.steps = {{.op = OpKind::conv_2d,
                    .kind = kind,
                    .nest = nest,
                    .inputs = {0, 1},
                    .outputs = {1, 1},
                    .weight_bits = static_cast<std::uint8_t>(hardware.bits.weights),
                    .parameter_bytes = 1,
                    .levels = add_levels(tiling, hardware, program)}};
  const TensorLives lives(program);
  const StageShape shape(program, lives, {0, 1});
  program.cuts = {shape.cut_into({0, 0, 0, band_rows, 0}, false)};
  program.stages = {{.steps = {0, 1}, .bands = program.cuts[0].bands(), .cut = 0}};
  const std::vector<StagedLayer> layers = staged_layers(program, lives, {0, 1}, shape, hardware);
  program.steps[0].array = layers[0].layer.array;
  write_steps(program.stages[0], shape, layers, hardware, program);
  return program;
}

StepPrice price_of(const Program& program, const Hardware& hardware) {
  Consumption used;
  return CostModel(program, hardware).price(program.steps[0], used);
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

TEST(Price, OfAWholeLayerIsItsFoldsAndTheirFillAndDrain) {
  const auto price = [](const std::string& dataflow) {
    const Hardware hardware = array_with({"array.dataflow=" + dataflow, "array.columns=8"});
    const StepPrice whole = price_of(one_step(Product{70, 45, 20}.nest(), StepKind::matrix, {}, hardware), hardware);
    return std::array{whole.compute, whole.accesses.on_chip[0], whole.accesses.on_chip[1], whole.accesses.on_chip[2]};
  };
  EXPECT_THAT(price("weight_stationary"), testing::ElementsAre(2 * 3 * (70 + 70), 70 * 45 * 3, 45 * 20, 70 * 20 * 2));
  EXPECT_THAT(price("output_stationary"), testing::ElementsAre(3 * 3 * (45 + 38), 70 * 45 * 3, 45 * 20 * 3, 70 * 20));
  EXPECT_THAT(price("input_stationary"), testing::ElementsAre(2 * 9 * (20 + 70), 70 * 45, 45 * 20 * 9, 70 * 20 * 2));
}

TEST(Price, FollowsTheOrderAndWhatIsHeld) {
  const Hardware hardware = array_with({});
  const Nest nest{.rows = 60, .filters = 40, .channels = 50, .input_rows = 60};
  Tiling tiling{.tile = {0, 0, 20, 0, 10, 10}};
  const auto traffic = [&] {
    const Accesses accesses = price_of(one_step(nest, StepKind::matrix, tiling, hardware), hardware).accesses;
    return std::array{accesses.off_chip[0] / 3000, accesses.off_chip[1] / 2000, accesses.off_chip[2] / 2400};
  };
  EXPECT_THAT(traffic(), testing::ElementsAre(4, 3, 1));
  std::swap(tiling.order[4], tiling.order[5]);
  EXPECT_THAT(traffic(), testing::ElementsAre(1, 3, 5));
  tiling.hold = {false, true, true};
  EXPECT_THAT(traffic(), testing::ElementsAre(1, 1, 1));
}

TEST(Price, EqualsTheSumOfTheCommands) {
  Dice dice(2);
  for (int trial = 0; trial < 1500; ++trial) {
    const Hardware hardware = trial % 2 == 0 ? dice.chip() : dice.real_chip();
    const Nest nest = dice.nest(6);
    Tiling tiling = plain_tiling(hardware);
    tiling.spread = Spread{kLoops[dice.roll(0, 4)], kLoops[dice.roll(0, 4)]};
    for (const Loop loop : kLoops) {
      tiling.tile[slot(loop)] = dice.roll(0, extent_of(nest, loop));
      std::swap(tiling.order[slot(loop)], tiling.order[dice.roll(0, static_cast<std::int64_t>(slot(loop)))]);
    }
    for (bool& hold : tiling.hold) hold = dice.roll(0, 2) == 0;
    const StepKind kind = dice.roll(0, 3) == 0 ? StepKind::depthwise : StepKind::matrix;
    const Program program = one_step(nest, kind, tiling, hardware, dice.roll(1, 2 * nest.rows));
    const Stage& stage = program.stages[0];

    const Step& step = program.steps[0];
    machine::ByQueue<Bytes> bytes{};
    double compute = 0;
    std::optional<machine::FoldRunner> array;
    machine::CommandStream stream(program, hardware);
    for (machine::Command command; stream.next(command);) {
      bytes[slot(command.queue)] += command.bytes;
      if (command.kind == machine::CommandKind::set_up) compute += step.array.start_cycles;
      if (command.kind != machine::CommandKind::compute) continue;
      if (!array) array.emplace(step, command.band->nest, hardware, 0);
      machine::Sizes share;
      for (const Loop loop : kLoops)
        share[slot(loop)] = ceil_div(command.tile[slot(loop)].size(), tiling.ways(loop, hardware.grid));
      compute += array->run(share).cycles;
      if (!command.ends_band) continue;
      compute += array->ramp_cycles();
      array.reset();
    }
    SCOPED_TRACE(trial);
    const StepPrice price = price_of(program, hardware);
    const std::int64_t partial_sums = price.accesses.off_chip[2] - nest.outputs();
    // The formula lets the controller run any number of tiles ahead, and gives the last fold no costs of commands.
    const bool plain = step.array.tile_issue_cycles == 0 && step.array.commands == Commands{};
    ASSERT_NEAR(compute, price.compute, plain ? stage.bands / 2.0 : 0.15 * compute + 8 * stage.bands);
    ASSERT_EQ(bytes[0], price.accesses.off_chip[0]);
    ASSERT_NEAR(bytes[1], price.accesses.off_chip[1] * hardware.bits.weights / 8.0, stage.bands / 2.0);
    ASSERT_EQ(bytes[2], 4 * partial_sums);
    ASSERT_EQ(bytes[slot(machine::Queue::stores)], nest.outputs() + 4 * partial_sums);
    ASSERT_LE(price.link_stall.latency_cycles, price.link_stall.cycles);
  }
}

TEST(Price, OfAnyLoopsOnTheArrayEqualsACountOfTheirFolds) {
  Dice dice(6);
  for (int trial = 0; trial < 500; ++trial) {
    const Hardware hardware = dice.chip();
    const Nest nest = dice.nest(5);
    ArrayLoops array{.on_array = true, .fold_overhead = dice.roll(0, 5)};
    Tiling tiling{.spread = kNoSpread};
    for (const Loop loop : kLoops) {
      LoopSet repeated;
      LoopSet& set = *std::array{&array.on_rows, &array.on_columns, &array.streamed, &repeated}[dice.roll(0, 3)];
      set = set | LoopSet{loop};
      tiling.tile[slot(loop)] = dice.roll(1, extent_of(nest, loop));
    }
    const std::function<std::int64_t(std::size_t, std::array<std::int64_t, 4>)> count = [&](std::size_t depth,
                                                                                            auto sizes) {
      const auto [rows, columns, streamed, repeats] = sizes;
      if (depth == kLoopCount) {
        return ceil_div(rows, hardware.array.rows) * ceil_div(columns, hardware.array.columns) * repeats *
               (streamed + array.fold_overhead);
      }
      const Loop loop = kLoops[depth];
      const int role = array.on_rows.has(loop) ? 0 : array.on_columns.has(loop) ? 1 : array.streamed.has(loop) ? 2 : 3;
      std::int64_t cycles = 0;
      for (std::int64_t left = extent_of(nest, loop); left > 0; left -= tiling.tile[depth]) {
        auto inner = sizes;
        inner[role] *= std::min(left, tiling.tile[depth]);
        cycles += count(depth + 1, inner);
      }
      return cycles;
    };
    ASSERT_EQ(array_work(TiledNest(nest, tiling, hardware.grid).loops(), array, {}, hardware).cycles,
              count(0, {1, 1, 1, 1}));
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
    std::vector<float> input(inputs);
    for (float& value : input) value = static_cast<float>(dice.roll(1, 99));

    const Nest plain = by_phases(nest);
    std::vector<float> weights(plain.weights());
    std::vector<float> scattered(nest.rows);
    for (std::int32_t tap = 0; tap < kernel; ++tap) {
      const auto weight = static_cast<float>(dice.roll(1, 99));
      weights[(plain.kernel_rows - 1 - tap / stride) * stride + tap % stride] = weight;
      for (std::int64_t i = 0; i < inputs; ++i) {
        const std::int64_t row = i * stride + tap - pad;
        if (row >= 0 && row < nest.rows) scattered[row] += weight * input[i];
      }
    }
    std::vector<float> phases(plain.rows * stride);
    for (std::int64_t at = 0; at < std::ssize(phases); ++at) {
      for (std::int32_t tap = 0; tap < plain.kernel_rows; ++tap) {
        const std::int64_t i = at / stride + tap - plain.pad_top;
        if (i >= 0 && i < inputs) phases[at] += weights[tap * stride + at % stride] * input[i];
      }
    }
    for (std::int64_t row = 0; row < nest.rows; ++row) ASSERT_EQ(phases.at(row + pad % stride), scattered[row]);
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
  EXPECT_DOUBLE_EQ(energy.off_chip_pj[0], 320);
}

TEST(Technology, RefusesListsThatAreNoTable) {
  EXPECT_THAT([] { array_with({"technology.sram_energy=1 pJ"}); }, refuses("sram_energy", "each of the 3"));
  EXPECT_THAT([] { array_with({"technology.sram_sizes=2 KiB, 1 KiB, 4 KiB"}); }, refuses("each above the last"));
}

}  // namespace
}  // namespace ledge::test
