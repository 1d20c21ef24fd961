// The search for stages, on seeded networks and chips.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <thread>

#include "analysis/mapping_check.hpp"
#include "report/mapping.hpp"
#include "tests/compiler/tiled.hpp"

namespace ledge::test::stage_search_test {
namespace {

/// The mapper takes any tiling within 1% of a layer's best.
constexpr double kTolerance = 1.01;

Model model_of(const std::string& yaml) { return parse_model("fused.yaml", yaml); }

double cycles_of(const Summary& summary) { return static_cast<double>(summary.amounts[Account::cycles]); }

Hardware cramped_chip(Dice& dice) {
  return array_with({"array.rows=16", "array.columns=16", "array.vector_lanes=16",
                     fmt::format("array.weight_buffers={}", dice.roll(1, 2)),
                     fmt::format("memories.scratchpad.size={}KiB", 8 << dice.roll(0, 3)),
                     "memories.accumulator.size=16KiB", fmt::format("link.bandwidth={}GB/s", 1 << dice.roll(0, 3))});
}

/// Layers l0, l1..., each of which reads the one before.
std::string chain(Dice& dice, int layers) {
  std::string yaml = fmt::format("input: {}x{}x{}x8\nlayers:\n", dice.roll(1, 2), dice.roll(40, 70), dice.roll(40, 70));
  for (int i = 0; i < layers; ++i) {
    const std::array<std::string, 4> kinds{fmt::format("conv, filters: {}, kernel: 3", 8 * dice.roll(1, 4)),
                                           fmt::format("conv, filters: {}", 8 * dice.roll(1, 5)),
                                           "depthwise, kernel: 3", "max_pool, kernel: 2, stride: 1"};
    yaml += fmt::format("  - {{name: l{}, op: {}}}\n", i, kinds[dice.roll(0, 3)]);
  }
  return yaml;
}

/// Blocks with strides, riders, skips, joins and transposed convolutions.
std::string network(Dice& dice) {
  std::string yaml = fmt::format("input: {}x{}x{}x4\nlayers:\n  - {{op: conv, name: x0, filters: 16}}\n",
                                 dice.roll(1, 3), 8 * dice.roll(3, 6), 8 * dice.roll(3, 6));
  const int blocks = dice.roll(2, 4);
  for (int i = 0; i < blocks; ++i) {
    const std::array<std::string_view, 6> kinds{
        "{{op: conv, filters: 24, kernel: {k}}}, {{op: conv, name: y{i}, filters: 16}}, "
        "{{op: add, name: x{n}, from: [x{i}, y{i}]}}",
        "{{op: conv, name: y{i}, filters: 16, kernel: 3, dilation: 2}}, {{op: logistic, name: s{i}}}, "
        "{{op: mul, name: x{n}, from: [y{i}, s{i}]}}",
        "{{op: max_pool, kernel: 2, padding: same}}, {{op: depthwise, kernel: {k}}}, "
        "{{op: transposed_conv, name: x{n}, filters: 16, kernel: {k}, stride: 2}}",
        "{{op: depthwise, name: y{i}, kernel: {k}}}, {{op: concat, from: [x{i}, y{i}]}}, "
        "{{op: conv, name: x{n}, filters: 16}}",
        "{{op: conv, name: x{n}, filters: 16, kernel: {k}, stride: 2}}",
        "{{op: conv, name: y{i}, filters: 16, kernel: {k}}}, {{op: mul, from: [x{i}, y{i}]}}, {{op: softmax, name: "
        "x{n}}}"};
    yaml += fmt::format("  - {{repeat: 1, layers: [{}]}}\n",
                        fmt::format(fmt::runtime(kinds[dice.roll(0, 5)]), fmt::arg("i", i), fmt::arg("n", i + 1),
                                    fmt::arg("k", dice.roll(1, 4))));
  }
  return yaml;
}

MappingCheck under(const Model& model, const Hardware& hardware, const std::string& mapping) {
  return apply_mapping(model, {}, hardware, {}, TextFile("mapping.yaml", mapping));
}

TEST(StageSearch, EqualsExhaustiveSearchOverTheStagesOfShortChains) {
  Dice dice(1);
  int fused = 0;
  for (int trial = 0; trial < 12; ++trial) {
    constexpr int kLayers = 4;
    const std::string yaml = chain(dice, kLayers);
    const Model model = model_of(yaml);
    const Hardware hardware = cramped_chip(dice);
    const Evaluation own = evaluate(model, {}, hardware, {});
    fused += own.program.cuts.empty() ? 0 : 1;
    for (unsigned ends = 0; ends < 1U << (kLayers - 1); ++ends) {
      for (const char* bands : {"", ", band_rows: 4", ", band_rows: 10"}) {
        std::string mapping = "stages:\n  - {layers: [l0";
        for (int i = 1; i < kLayers; ++i)
          mapping += fmt::format("{}l{}",
                                 (ends >> (i - 1) & 1U) != 0 ? fmt::format("]{}}}\n  - {{layers: [", bands) : ", ", i);
        const MappingCheck given = under(model, hardware, mapping + "]" + bands + "}\n");
        if (!given.valid()) continue;
        ASSERT_LE(cycles_of(own.summary()), kTolerance * cycles_of(given.totals)) << trial << yaml << mapping << bands;
      }
    }
  }
  EXPECT_GE(fused, 8);
}

TEST(StageSearch, IsNeverWorseThanNoneAndItsStagesGiveTheRightResult) {
  Dice dice(2);
  std::array<int, 4> seen{};
  for (int trial = 0; trial < 40; ++trial) {
    const std::string yaml = network(dice);
    SCOPED_TRACE(fmt::format("{}\n{}", trial, yaml));
    const Model model = model_of(yaml);
    const Hardware hardware = cramped_chip(dice);
    const Evaluation own = evaluate(model, {}, hardware, {});
    const double cycles = cycles_of(own.summary());
    EXPECT_LE(cycles, kTolerance * cycles_of(evaluate(model, {}, hardware, {{.fusion = false}}).summary()));
    const MappingCheck check = check_mapping(model, {}, hardware, {}, TextFile("mapping.yaml", mapping_yaml(own)));
    ASSERT_TRUE(check.valid()) << to_string(check.violations[0].fault) << mapping_yaml(own);
    EXPECT_EQ(check.executed_layers, std::ssize(own.program.steps));
    EXPECT_EQ(cycles_of(check.totals), cycles);
    const Program& program = own.program;
    seen[0] += std::ranges::any_of(program.cuts, &BandCut::keeps_halos) ? 1 : 0;
    seen[1] +=
        std::ranges::any_of(program.cuts, [](const BandCut& cut) { return cut.cuts(BandAxis::columns); }) ? 1 : 0;
    seen[2] += std::ranges::any_of(program.steps, &Step::holds_weights) ? 1 : 0;
    seen[3] += std::ranges::any_of(program.steps, &Step::rides) ? 1 : 0;
  }
  EXPECT_GT(std::ranges::min(seen), 0) << testing::PrintToString(seen);
}

TEST(StageSearch, DoesNotDependOnTheSizesThatCameBefore) {
  const Model model = load_model("resnet50");
  const Hardware hardware = array_with({"link.bandwidth=8GB/s"});
  const auto mapping_at = [&](std::int64_t width) {
    return mapping_yaml(evaluate(model, {.width = width}, hardware, {}));
  };
  std::string first;
  std::thread([&] { first = mapping_at(403); }).join();
  for (const std::int64_t width : {380, 416, 401, 404}) mapping_at(width);
  EXPECT_EQ(mapping_at(403), first);
}

}  // namespace
}  // namespace ledge::test::stage_search_test
