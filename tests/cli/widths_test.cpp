// What crosses the link: each tensor at its own width, with constants and biases.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::widths_test {
namespace {

using Flags = std::vector<std::string>;
using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

json estimate(std::string_view model, Flags flags = {}) {
  flags.insert(flags.begin(),
               {"estimate", test::write_scratch("widths.yaml", model), "-c", "systolic-32x32", "--json"});
  const test::Outcome outcome = test::ledge(flags);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json::parse(outcome.out);
}

std::int64_t traffic(std::string_view model, const Flags& flags = {}) {
  return estimate(model, flags)["bytes"]["off_chip"];
}

/// 8 x 128 inputs, 128 x 64 weights and 8 x 64 outputs, each of which crosses the link once.
std::string dense(std::string_view types) {
  return fmt::format("{}\ninput: 8x128\nlayers: [{{op: dense, units: 64, bias: false}}]", types);
}

constexpr std::int64_t bytes(std::int64_t inputs, std::int64_t weights, std::int64_t outputs) {
  return (1024 * inputs + 8192 * weights + 512 * outputs) / 8;
}

TEST(Widths, FollowTheModelsTypes) {
  EXPECT_EQ(traffic(dense("type: int8")), bytes(8, 8, 8));
  EXPECT_EQ(traffic(dense("type: float8")), bytes(8, 8, 8));
  EXPECT_EQ(traffic(dense("type: int4")), bytes(4, 4, 4));
  EXPECT_EQ(traffic(dense("type: int16")), bytes(16, 8, 16));
  EXPECT_EQ(traffic(dense("type: float16")), bytes(16, 16, 16));
  EXPECT_EQ(traffic(dense("type: bfloat16\nweights_type: int4")), bytes(16, 4, 16));
  EXPECT_EQ(traffic(dense("type: float32")), bytes(8, 8, 8));
  EXPECT_EQ(traffic(dense("type: bfloat16"), {"--assume-quantized"}), bytes(8, 8, 8));
}

TEST(Widths, TheHardwaresBitsOverruleTheModelAndAFlagOverrulesBoth) {
  const std::string model = dense("type: bfloat16");
  EXPECT_EQ(traffic(model, {"--set", "bits.weights=8"}), bytes(16, 8, 16));
  EXPECT_EQ(traffic(model, {"--set", "bits.inputs=4", "--set", "bits.outputs=32"}), bytes(4, 16, 32));
  EXPECT_EQ(traffic(model, {"--set", "bits.weights=8", "--weights", "int4"}), bytes(16, 4, 16));
  EXPECT_EQ(traffic(model, {"--activations", "float8"}), bytes(8, 16, 8));
  EXPECT_THAT(test::ledge({"estimate", "decoder", "--weights", "fp7"}).err,
              HasSubstr("--weights fp7: give one of int4"));
  EXPECT_THAT(test::ledge({"estimate", "small_cnn", "--weights", "int4"}).err, HasSubstr("no effect"));
}

TEST(Widths, AShownConfigLeavesThemOpen) {
  const std::string shown = test::write_scratch("shown.yaml", test::ledge({"config", "show", "systolic-32x32"}).out);
  const std::string model = test::write_scratch("half.yaml", dense("type: float16"));
  EXPECT_EQ(json::parse(test::ledge({"estimate", model, "-c", shown, "--json"}).out)["bytes"]["off_chip"],
            bytes(16, 16, 16));
}

TEST(Widths, TheReportSaysWhereTheyAreNotTheModels) {
  EXPECT_THAT(estimate(dense("type: bfloat16"))["assumptions"], testing::IsEmpty());
  const std::string said = estimate(dense("type: bfloat16"), {"--set", "bits.weights=4"})["assumptions"].dump();
  EXPECT_THAT(said, HasSubstr("bfloat16 weights are priced at 4 bits, not 16"));
  EXPECT_THAT(said, Not(HasSubstr("activations")));
  const std::string wide = test::write_scratch("wide.yaml", dense("type: float32"));
  EXPECT_THAT(test::ledge({"estimate", wide, "-c", "systolic-32x32"}).out,
              HasSubstr("float32 activations are priced at 8 bits, not 32"));
}

TEST(Widths, AComputedFactorIsAnActivation) {
  constexpr std::string_view kScores =
      "inputs: {q: 4x128, k: 512x128}\ntype: int16\nlayers: [{op: matmul, from: [q, k], transpose_b: true}]";
  EXPECT_EQ(traffic(kScores, {"--set", "bits.weights=4"}), 2 * (4 * 128 + 512 * 128 + 4 * 512));
}

TEST(Constants, OperandsAndBiasesCrossTheLink) {
  for (const char* const engine : {"analytic", "systemc"}) {
    const Flags flags{"--engine", engine};
    EXPECT_EQ(traffic("input: 1x2048x2048\nlayers: [{op: add, constant: 1x2048x2048}]", flags), 12 << 20);
    EXPECT_EQ(traffic("input: 1x2048x2048\nlayers: [{op: mul, constant: 2048}]", flags), (8 << 20) + 2048);
    EXPECT_EQ(traffic("input: 8x128\nlayers: [{op: dense, units: 64}]", flags), bytes(8, 8, 8) + 256);
  }
  const json biased = estimate("input: 8x128\nlayers: [{op: dense, units: 64}]");
  EXPECT_EQ(biased["bytes"]["streamed_parameters"], 8192 + 256);
  EXPECT_EQ(biased["layers"][0]["accesses"]["dram_weight_reads"], 8192);
}

TEST(Constants, NeedNoRoomInAMappingThatFillsTheMemory) {
  const std::string mapping = test::scratch_path("tight.map.yaml");
  const auto model = [](std::string_view layers) {
    return test::write_scratch("tight.yaml", fmt::format("input: 1x64x64x256\nlayers: [{}]", layers));
  };
  const Flags small{"-c", "systolic-32x32", "--set", "memories.scratchpad.size=16KiB"};
  Flags emit{"estimate", model("{op: conv, name: a, filters: 256, bias: false}, {op: relu, name: b}"), "--emit-mapping",
             mapping};
  emit.insert(emit.end(), small.begin(), small.end());
  ASSERT_EQ(test::ledge(emit).status, 0);
  Flags check{"check", model("{op: conv, name: a, filters: 256}, {op: add, name: b, constant: 1x64x64x256}"),
              "--mapping", mapping};
  check.insert(check.end(), small.begin(), small.end());
  const test::Outcome outcome = test::ledge(check);
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST(Passes, SoftmaxAndTheNormsGoOverEachElementSeveralTimes) {
  const auto run = [](std::string_view op) {
    return estimate(fmt::format("input: 1x256x512\nlayers: [{{op: {}}}]", op));
  };
  const json relu = run("relu");
  EXPECT_EQ(relu["cycles"]["compute"], 256 * 512 / 32);
  for (const auto& [op, passes] : {std::pair{"softmax", 3}, {"layer_normalization", 3}, {"rms_norm", 2}, {"silu", 1}})
    EXPECT_EQ(run(op)["cycles"]["compute"], passes * 256 * 512 / 32) << op;
  EXPECT_GT(run("softmax")["cycles"]["total"], relu["cycles"]["total"]);
}

}  // namespace
}  // namespace ledge::widths_test
