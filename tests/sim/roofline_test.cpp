#include "sim/roofline.hpp"

#include "analysis/evaluation.hpp"
#include "tests/compiler/tiled.hpp"
#include "tests/files.hpp"

namespace ledge::test {
namespace {

TEST(Utilisation, CountsTheLanesThatOutnumberASmallArray) {
  const Model model = parse_model("x.yaml", "input: 1x56x56x128\nlayers: [{op: depthwise, kernel: 3}]");
  const Hardware hardware = array_with({"array.rows=4", "array.columns=4"});
  const Summary summary = evaluate(model, {}, hardware).summary();
  EXPECT_DOUBLE_EQ(summary.utilisation,
                   56.0 * 56 * 128 * 9 / 32 / static_cast<double>(summary.amounts[Account::cycles]));
  EXPECT_LE(summary.utilisation, 1);
}

TEST(Roofline, ALayerThatMostlyWaitsAroundTheCallIsBoundByTheLink) {
  const Model model = load_model("mobilenet_v2");
  const Hardware hardware = load_hardware("coral-usb");
  const Evaluation result = evaluate(model, {.width = 640, .height = 640}, hardware);
  const std::vector<RooflinePoint> points = roofline(result.program, hardware, result.estimate);
  EXPECT_EQ(points[0].bound, "link");
  EXPECT_EQ(points[1].bound, "array");
}

TEST(Roofline, NoLayerIsAboveItsRoofNorAnyArrayMoreThanFull) {
  const Model model = parse_model("x.yaml", R"(
input: 1x20x20x6
layers:
  - {op: conv, filters: 12, kernel: 3}
  - {op: depthwise, kernel: 3, stride: 2}
  - {op: transposed_conv, filters: 5, kernel: 3, stride: 2}
  - {op: flatten}
  - {op: dense, units: 7}
)");
  Dice dice(5);
  for (int trial = 0; trial < 150; ++trial) {
    const std::vector<std::string> settings{
        std::string("mapping=") + std::array{"search", "fixed_folds", "spatial_split"}[trial % 3],
        std::string("array.kind=") + (dice.roll(0, 1) == 0 ? "systolic" : "dot_product"),
        fmt::format("array.dataflow={}", kDataflowNames[dice.roll(0, std::ssize(kDataflowNames) - 1)]),
        fmt::format("array.rows={}", dice.roll(1, 3)),
        fmt::format("array.columns={}", dice.roll(1, 3)),
        fmt::format("array.vector_lanes={}", dice.roll(1, 16)),
        fmt::format("memories.scratchpad.size={} KiB", dice.roll(16, 64)),
        fmt::format("link.bandwidth={} MB/s", dice.roll(0, 8) * 100),
        fmt::format("link.output_cycles_per_byte={}", dice.roll(0, 2))};
    SCOPED_TRACE(testing::PrintToString(settings));
    const Hardware hardware = array_with(settings);
    const Evaluation result = evaluate(model, {}, hardware);
    EXPECT_LE(result.summary().utilisation, 1);
    for (const RooflinePoint& point : roofline(result.program, hardware, result.estimate)) {
      // Cycles are whole numbers.
      EXPECT_LE(point.macs_per_cycle, point.roof_macs_per_cycle * 1.001);
    }
  }
}

TEST(Engines, BothPayForHandingBytesToTheLink) {
  const Model model = load_model("small_cnn");
  const auto cycles = [&](const std::string& cost, Engine engine) {
    const Hardware hardware = array_with({"link.output_cycles_per_byte=" + cost}, "gemmini");
    return static_cast<double>(evaluate(model, {}, hardware, {.engine = engine}).estimate.total_cycles());
  };
  EXPECT_GT(cycles("5", Engine::analytic), 3 * cycles("0", Engine::analytic));
  EXPECT_NEAR(cycles("5", Engine::systemc) / cycles("5", Engine::analytic), 1, 0.05);
}

}  // namespace
}  // namespace ledge::test
