// Levels of memory, and the array's choices, as a user meets them.
#include <nlohmann/json.hpp>

#include "support/text.hpp"
#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::test::memories_test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using Flags = std::vector<std::string>;

Outcome run(const std::string& command, const std::string& model, const std::string& hardware, const Flags& more = {}) {
  Flags all{command, write_scratch("net.yaml", model), "-c", write_scratch("chip.yaml", hardware)};
  all.insert(all.end(), more.begin(), more.end());
  return ledge(all);
}

json estimate(const std::string& model, const std::string& hardware, Flags more = {}) {
  more.emplace_back("--json");
  const Outcome outcome = run("estimate", model, hardware, more);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json::parse(outcome.out);
}

double cycles(const std::string& model, const std::string& hardware, const Flags& more = {}) {
  return estimate(model, hardware, more)["cycles"]["total"];
}

const std::string kConv = "input: 1x28x28x32\nlayers: [{op: conv, name: a, filters: 48, kernel: 3}]";
const std::string kDepthwise = "input: 1x28x28x32\nlayers: [{op: depthwise, name: a, kernel: 3}]";
const std::string kEyeriss = "extends: eyeriss\n";
const std::string kPlain = "extends: systolic-32x32\n";

std::string with_l2(std::string_view inner, std::string_view keys) {
  return fmt::format(
      "{}memories:\n  scratchpad: {{size: {}}}\n  accumulator: {{size: {}}}\n"
      "  l2: {{size: 2 MiB, level: 2, holds: [inputs, weights, outputs], {}}}\n",
      kPlain, inner, inner, keys);
}

TEST(Memories, ASlowOuterLevelIsTheBoundThatTheReportNames) {
  const std::string slow = with_l2("8 KiB", "port_width: 1 B, ports: 1");
  for (const Flags& inner :
       {Flags{}, Flags{"--set", "memories.scratchpad.size=32", "--set", "memories.accumulator.size=128"}}) {
    const json layer = estimate(kConv, slow, inner)["layers"][0];
    EXPECT_EQ(layer["roofline"]["bound"], "l2");
    EXPECT_GT(layer["stalls"]["bank_conflict"], 0);
    EXPECT_GT(layer["cycles"], 5 * cycles(kConv, kPlain));
    EXPECT_EQ(layer["cycles"], cycles(kConv, with_l2("8 KiB", "bandwidth: 1 GB/s"), inner));
    EXPECT_GT(layer["cycles"], 1.5 * cycles(kConv, with_l2("8 KiB", "bandwidth: 4 GB/s"), inner));
  }
  EXPECT_THAT(
      run("explain", kConv, with_l2("8 KiB", "bandwidth: 1 GB/s"), {"--set", "memories.l2.bandwidth=1GB/s,64GB/s"}).out,
      HasSubstr("'l2'"));
}

TEST(Memories, BothEnginesTimeTheLevelsAlike) {
  for (const std::string& hardware :
       {kEyeriss, with_l2("8 KiB", "bandwidth: 16 GB/s"), with_l2("8 KiB", "sliding_window: true")}) {
    const double analytic = cycles(kConv, hardware);
    // Where only the wider of two tiles is held up by the L2, the formula evens them out.
    EXPECT_NEAR(cycles(kConv, hardware, {"--engine", "systemc"}), analytic, 0.1 * analytic) << hardware;
  }
}

TEST(Memories, EyerissIsWithin15PercentOfItsMeasuredLayers) {
  LEDGE_NEEDS_SHARED();
  const std::string table = read_bytes(shared_file("arrays/eyeriss_alexnet.csv"));
  int layers = 0;
  for (const std::string_view line : split(table, "\n")) {
    if (!line.starts_with("conv")) continue;
    const std::vector<std::string_view> cell = split(trim(line), ",");
    const std::string model = fmt::format(
        "input: {0}x{1}x{1}x{2}\nlayers: [{{op: conv, filters: {3}, groups: {4}, kernel: {5}, stride: {6}, padding: "
        "valid}}]",
        cell[1], cell[2], cell[3], cell[4], cell[5], cell[6], cell[7]);
    const double measured_ms = to_number(cell[12]).value_or(0);
    EXPECT_NEAR(estimate(model, kEyeriss)["layers"][0]["latency_ms"], measured_ms, 0.15 * measured_ms) << cell[0];
    ++layers;
  }
  EXPECT_EQ(layers, 5);
}

TEST(Memories, AnEmittedMappingIsValidAndTakesTheSameTime) {
  const std::string flexible =
      with_l2("8 KiB", "bandwidth: 16 GB/s") + "array: {dataflow: flexible, depthwise: side_by_side}";
  for (const std::string& hardware : {kEyeriss, flexible}) {
    for (const std::string& model : {kConv, kDepthwise}) {
      const std::string mapping = write_scratch("emitted.yaml", "");
      const double searched = cycles(model, hardware, {"--emit-mapping", mapping});
      EXPECT_EQ(run("check", model, hardware, {"--mapping", mapping}).status, 0) << hardware;
      EXPECT_EQ(cycles(model, hardware, {"--mapping", mapping}), searched) << hardware;
    }
  }
}

Outcome check(const std::string& hardware, const std::string& pins) {
  return run("check", kConv, hardware,
             {"--mapping", write_scratch("pins.yaml", "stages: [{layers: [a], a: " + pins + "}]")});
}

TEST(Memories, CheckFindsAnInnerTileThatIsTooLargeOrSplitTooWide) {
  EXPECT_EQ(check(kEyeriss, "{levels: {sum_pad: {on_rows: {kernel_rows: 3, channels: 4}}}}").status, 0);
  const Outcome wide = check(kEyeriss, "{levels: {sum_pad: {on_rows: {kernel_rows: 3, channels: 5}}}}");
  EXPECT_EQ(wide.status, 1);
  EXPECT_THAT(wide.out, HasSubstr("split 15 ways"));
  const Outcome large =
      check(with_l2("8 KiB", "buffers: 2"), "{levels: {accumulator: {tile: {rows: 28, columns: 28, filters: 48}}}}");
  EXPECT_EQ(large.status, 1);
  EXPECT_THAT(large.out, HasSubstr("'accumulator'"));
}

TEST(Memories, RefusesWhatTheHardwareDoesNotHave) {
  EXPECT_THAT(check(kEyeriss, "{levels: {pad: {}}}").err, HasSubstr("no memory 'pad'"));
  EXPECT_THAT(check(kEyeriss, "{levels: {global_buffer: {}}}").err, HasSubstr("outermost"));
  EXPECT_THAT(check(kEyeriss, "{levels: {sum_pad: {}, input_pad: {}}}").err, HasSubstr("one level"));
  EXPECT_THAT(check(kPlain, "{dataflow: output_stationary}").err, HasSubstr("flexible"));
  EXPECT_THAT(check(kPlain, "{on_rows: {channels: 4}}").err, HasSubstr("dot_product"));
  EXPECT_THAT(check(kPlain + "grid: {rows: 2}", "{spread: channels}").err, HasSubstr("grid.sum_bandwidth"));
  EXPECT_THAT(run("estimate", kConv, kEyeriss + "array: {columns: 16}").err,
              HasSubstr("do not divide the 12x16 array"));
  EXPECT_THAT(run("estimate", kConv, kEyeriss + "array: {streamed: [rows]}").err, HasSubstr("'rows' is in two"));
  EXPECT_THAT(run("estimate", kConv, kEyeriss + "memories: {sum_pad: {size: 3 B}}").err,
              HasSubstr("raise memories.sum_pad.size"));
}

TEST(ArrayChoices, AFlexibleArrayTakesTheBestDataflowOfEachLayer) {
  const std::string model =
      "input: 1x56x56x32\nlayers: [{op: conv, filters: 32, kernel: 1}, {op: max_pool, kernel: 14, stride: 14}, {op: "
      "conv, filters: 512, kernel: 1}, {op: conv, filters: 32, kernel: 3}]";
  const auto with = [&](std::string_view dataflow) {
    return fmt::format("{}array: {{dataflow: {}}}", kPlain, dataflow);
  };
  const double flexible = cycles(model, with("flexible"));
  for (const char* fixed : {"weight_stationary", "output_stationary", "input_stationary"})
    EXPECT_LT(flexible, cycles(model, with(fixed))) << fixed;
  EXPECT_THAT(estimate(model, with("flexible"))["decisions"].dump(), HasSubstr("CONV_2D output-stationary"));
}

TEST(ArrayChoices, ListedLoopsEqualTheDataflowThatTheyDescribe) {
  const std::string listed = kPlain +
                             "array: {on_rows: [batch, rows, columns], on_columns: [filters], streamed: [channels, "
                             "kernel_rows, kernel_columns]}";
  EXPECT_EQ(cycles(kConv, listed), cycles(kConv, kPlain + "array: {dataflow: output_stationary}"));
}

TEST(ArrayChoices, DepthwiseRunsOnTheArrayWhereThatIsFaster) {
  const auto compute = [](std::string_view depthwise, int lanes) {
    const std::string hardware = fmt::format(
        "{}link: {{bandwidth: 0, latency: 0 s}}\narray: {{kind: dot_product, depthwise: {}, vector_lanes: {}}}", kPlain,
        depthwise, lanes);
    return estimate(kDepthwise, hardware)["cycles"]["compute"].get<int>();
  };
  EXPECT_EQ(compute("lanes", 1), 28 * 28 * 32 * 9);
  EXPECT_EQ(compute("one_group", 1), 28 * 28 * 32);
  EXPECT_EQ(compute("one_group", 32), 28 * 28 * 9);
  EXPECT_EQ(compute("side_by_side", 32), 28 * 28);
}

TEST(ArrayChoices, CoresSplitAReductionAtTheCostOfMovingItsSums) {
  const std::string model = "input: 1x4096\nlayers: [{op: dense, units: 32}]";
  const auto compute = [&](std::string_view rate) {
    const std::string hardware = fmt::format(
        "{}link: {{bandwidth: 0, latency: 0 s}}\narray: {{kind: dot_product}}\ngrid: {{rows: 4, sum_bandwidth: {}}}",
        kPlain, rate);
    return estimate(model, hardware)["cycles"]["compute"].get<int>();
  };
  EXPECT_EQ(compute("0"), 4096 / 32);
  // Each core sends three quarters of its 32 sums, at 4 B a cycle.
  EXPECT_EQ(compute("4 GB/s"), 4096 / 32 / 4 + 24);
  EXPECT_EQ(compute("4 MB/s"), 4096 / 32);
}

}  // namespace
}  // namespace ledge::test::memories_test
