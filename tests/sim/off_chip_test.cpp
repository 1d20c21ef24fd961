// Operands that come from different off-chip memories.
#include "analysis/components.hpp"
#include "program/cost/tiling_cost.hpp"
#include "sim/roofline.hpp"
#include "tests/compiler/tiled.hpp"
#include "tests/files.hpp"

namespace ledge::test {
namespace {

using Texts = std::vector<std::string>;

/// 1 MiB of weights, which no tiling needs to read twice.
const Model& dense() {
  static const Model model = parse_model("dense.yaml", "input: 8x1024\nlayers: [{op: dense, units: 1024}]");
  return model;
}

Hardware with_flash(const std::string& bandwidth, Texts settings = {}) {
  settings.insert(settings.begin(), {"off_chip.flash.holds=weights", "off_chip.flash.bandwidth=" + bandwidth});
  return array_with(settings);
}

double cycles(const Model& model, const Hardware& hardware, Engine engine = Engine::analytic) {
  return real(evaluate(model, {}, hardware, {.engine = engine}).estimate.total_cycles());
}

class EachEngine : public testing::TestWithParam<Engine> {};

TEST_P(EachEngine, WaitsForSlowFlashAndNamesIt) {
  const Hardware hardware = with_flash("0.1 GB/s");
  const Evaluation evaluation = evaluate(dense(), {}, hardware, {.engine = GetParam()});
  EXPECT_NEAR(real(evaluation.estimate.total_cycles()), 10 << 20, 0.02 * (10 << 20));
  EXPECT_EQ(roofline(evaluation.program, hardware, evaluation.estimate)[0].bound, "flash");
}

TEST_P(EachEngine, RunsTwoMemoriesSideBySide) {
  // 256 KiB of inputs and as many of weights, and few outputs.
  const Model model = parse_model("x.yaml", "input: 16x16384\nlayers: [{op: dense, units: 16}]");
  const double shared = cycles(model, array_with({"link.bandwidth=0.1 GB/s"}), GetParam());
  const double apart = cycles(model, with_flash("0.1 GB/s", {"link.bandwidth=0.1 GB/s"}), GetParam());
  EXPECT_NEAR(shared, 10 * (512 << 10), 0.03 * shared);
  EXPECT_NEAR(apart, 10 * (256 << 10), 0.03 * apart);
}

TEST_P(EachEngine, GivesEachMemoryItsOwnLatency) {
  const Model relu = parse_model("x.yaml", "input: 1x8x8x8\nlayers: [{op: relu}]");
  const Hardware slow = with_flash("0", {"off_chip.flash.latency=1 ms"});
  EXPECT_GT(cycles(dense(), slow, GetParam()), 1e6);
  EXPECT_EQ(cycles(relu, slow, GetParam()), cycles(relu, array_with({}), GetParam()));
}

TEST_P(EachEngine, TakesWeightBandwidthAsSuchAMemory) {
  const Model model = load_model("small_cnn");
  EXPECT_EQ(cycles(model, array_with({"link.weight_bandwidth=0.1 GB/s"}), GetParam()),
            cycles(model, with_flash("0.1 GB/s", {"off_chip.flash.latency=80 ns"}), GetParam()));
}

TEST_P(EachEngine, KeepsComputedFactorsOutOfTheFlash) {
  const Model model = parse_model("x.yaml",
                                  "input: 1x64x64\nlayers: [{op: relu, name: a}, {op: logistic, name: b},"
                                  " {op: matmul, from: [a, b]}]");
  const Texts spills{"keep_activations=false"};
  EXPECT_EQ(cycles(model, with_flash("1 MB/s", spills), GetParam()), cycles(model, array_with(spills), GetParam()));
}

INSTANTIATE_TEST_SUITE_P(OffChip, EachEngine, testing::Values(Engine::analytic, Engine::systemc));

TEST(OffChip, EnginesAgreeOnAWholeNetwork) {
  const Model model = load_model("mobilenet_v2");
  const Hardware hardware = with_flash("0.5 GB/s", {"link.bandwidth=4 GB/s", "off_chip.flash.latency=200 ns"});
  const double analytic = cycles(model, hardware);
  EXPECT_NEAR(cycles(model, hardware, Engine::systemc), analytic, 0.05 * analytic);
}

TEST(OffChip, EachMemoryHasItsOwnEnergy) {
  const Hardware hardware = with_flash("1 GB/s", {"off_chip.flash.energy=2 pJ"});
  const std::vector<Component> parts = named_components(evaluate(dense(), {}, hardware));
  const auto energy = [&](const char* name) { return std::ranges::find(parts, name, &Component::name)->energy_pj; };
  EXPECT_NEAR(energy("off_chip.flash"), 2 << 20, 0.01 * (2 << 20));
  EXPECT_DOUBLE_EQ(energy("off_chip"), 160 * 2 * 8 * 1024);
}

TEST(OffChip, NoChannelOutrunsItsBandwidthOnRandomTilings) {
  Dice dice(7);
  for (int round = 0; round < 2000; ++round) {
    Hardware hardware = dice.chip();
    OffChipMemory memory{"other", {}, dice.roll(1, 8) * 0.25e9, dice.roll(0, 9) * 1e-9, dice.roll(1, 4)};
    const std::size_t held = dice.roll(0, 2);
    memory.operands[held] = true;
    hardware.off_chip = {memory};
    const TiledLayer layer = lone_layer(dice.nest(8), hardware);
    Tiling tiling;
    for (const Loop loop : {Loop::rows, Loop::filters, Loop::channels}) tiling.tile[slot(loop)] = dice.roll(0, 3);
    for (bool& single : tiling.single_buffer) single = dice.roll(0, 3) == 0;
    const TilePipeline pipeline = CostedTiling(layer, hardware, tiling).pipeline;
    const double taken = LinkTiming(hardware).cycles(pipeline);
    const ByOperand<double> bytes = pipeline.link_bytes();
    ASSERT_GE(taken + 1, bytes[held] / memory.bytes_per_second * 1e9) << round;
    ASSERT_GE(taken + 1, (bytes[0] + bytes[1] + bytes[2] - bytes[held]) / hardware.link.bytes_per_second * 1e9)
        << round;
    ASSERT_LE(LinkTiming(hardware).least_cycles(pipeline), taken + 1e-6) << round;
    hardware.off_chip[0].bytes_per_second *= 2;
    ASSERT_LE(LinkTiming(hardware).cycles(pipeline), taken) << round;
  }
}

TEST(OffChip, RefusesMemoriesThatDoNotFitTogether) {
  EXPECT_THAT([] { array_with({"off_chip.flash.bandwidth=1 GB/s"}); }, refuses("'flash' needs 'holds'"));
  EXPECT_THAT([] { with_flash("0", {"off_chip.rom.holds=weights"}); }, refuses("'flash' and 'rom' both hold weights"));
  EXPECT_THAT([] { array_with({"off_chip.scratchpad.holds=weights"}); }, refuses("rename"));
  EXPECT_THAT([] { with_flash("0", {"off_chip.flash.bandwith=0"}); },
              refuses("did you mean 'off_chip.flash.bandwidth'"));
  EXPECT_TRUE(with_flash("0", {"off_chip.flash=null"}).off_chip.empty());
}

}  // namespace
}  // namespace ledge::test
