// What sweeps, explanations and advice say of an array's folds, clock and cached weights.
#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::test::array_cliffs_test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

constexpr const char* kOutputStationary = "--set=array.dataflow=output_stationary";

Outcome on_array(std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"-c", "systolic-32x32"});
  Outcome outcome = ledge(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome;
}

json report(std::vector<std::string> arguments) {
  arguments.emplace_back("--json");
  return json::parse(on_array(arguments).out);
}

std::string pointwise(int filters = 256) {
  return write_scratch("pointwise.yaml",
                       fmt::format("input: 1x1x32x256\nlayers: [{{op: conv, name: c, filters: {}}}]", filters));
}

/// The change in latency by rule. They must add up to the whole.
std::map<std::string, std::int64_t> latency_by_rule(const json& explanation) {
  std::map<std::string, std::int64_t> parts;
  std::int64_t sum = 0;
  for (const json& cause : explanation["causes"]) {
    const std::int64_t part = cause["delta"]["latency_ns"];
    if (part != 0) parts[cause["rule"]] += part;
    sum += part;
  }
  EXPECT_EQ(sum, explanation["delta"]["latency_ns"]);
  return parts;
}

std::string message_of(const json& explanation, std::string_view rule) {
  for (const json& cause : explanation["causes"]) {
    if (cause["rule"] == rule) return cause["message"];
  }
  return "";
}

TEST(ArrayCliffs, OneMoreFoldIsACliff) {
  for (const std::string& model : {pointwise(), std::string("transformer")}) {
    const json sweep = report({"sweep", model, kOutputStationary, "--width", "30:35"});
    ASSERT_EQ(sweep["cliffs"].size(), 1) << model;
    EXPECT_EQ(sweep["cliffs"][0]["point"], 3);
    EXPECT_EQ(sweep["cliffs"][0]["rule"], "idle_rows");
    EXPECT_THAT(sweep["findings"][0]["message"].get<std::string>(), HasSubstr("33 rows need 2 folds of 32"));
  }
}

TEST(ArrayCliffs, RepeatsMakeOnePatternWithItsGoodSizes) {
  const json findings = report({"sweep", pointwise(), kOutputStationary, "--width", "16:140"})["findings"];
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["period"], 32);
  EXPECT_THAT(findings[0]["advice"].get<std::string>(), HasSubstr("a multiple of 32, such as 32, 64, 96, 128."));
}

TEST(ArrayCliffs, OneMoreBurstIsACliff) {
  const std::string model =
      write_scratch("turn.yaml", "input: 1x1x60x64\nlayers: [{op: transpose, order: [0, 1, 3, 2]}]");
  const json findings =
      report({"sweep", model, "--set=dma.rows=pixels", "--set=link.bandwidth=1GB/s", "--width", "64:66"})["findings"];
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["rule"], "memory_stall");
  EXPECT_THAT(findings[0]["message"].get<std::string>(), AllOf(HasSubstr("65 B"), HasSubstr("needs 2 bursts of 64 B")));
}

TEST(ArrayCliffs, OneMoreTileIsACliffWhereEachCostsTheHostTime) {
  const json findings = report({"sweep", pointwise(32), "--set=issue.convolution_tile=5000",
                                "--set=memories.accumulator.size=8KiB", "--width", "30:70"})["findings"];
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["rule"], "issue");
  EXPECT_THAT(findings[0]["message"].get<std::string>(), HasSubstr("5000 to issue each tile"));
}

TEST(ArrayCliffs, AWidthThatOnlyStreamsHasNone) {
  EXPECT_TRUE(report({"sweep", pointwise(), "--width", "30:35"})["cliffs"].empty());
}

TEST(ArrayCauses, AClockIsACauseOfItsOwn) {
  const std::vector<std::string> no_link{"--set=link.bandwidth=0", "--set=link.latency=0"};
  const json alone = report({"explain", pointwise(), "--set=clock=1GHz,250MHz", no_link[0], no_link[1]});
  const std::int64_t cycles = alone["before"]["cycles"]["total"];
  EXPECT_THAT(latency_by_rule(alone), testing::ElementsAre(testing::Pair("clock", 3 * cycles)));
  EXPECT_THAT(message_of(alone, "clock"), AllOf(HasSubstr("1 GHz"), HasSubstr("250 MHz")));

  // 512 rows, of which the 256 channels fill half.
  const json both =
      report({"explain", pointwise(), "--set=clock=1GHz,250MHz", "--set=array.rows=32,512", no_link[0], no_link[1]});
  std::map<std::string, std::int64_t> parts = latency_by_rule(both);
  EXPECT_EQ(parts["clock"], 3 * cycles);
  EXPECT_EQ(parts["compute"], 4 * (128 - 2048));
  EXPECT_EQ(parts["idle_rows"], 4 * 128);
}

TEST(ArrayCauses, AStallGivesItsBytesAndBandwidth) {
  const json explanation = report({"explain", pointwise(), "--set=link.bandwidth=25GB/s,1GB/s"});
  EXPECT_THAT(message_of(explanation, "memory_stall"),
              AllOf(HasSubstr("81.00 KiB"), HasSubstr("82.9 us at a bandwidth of 1 GB/s")));
}

TEST(KeptParameters, ASweepFindsWhereWeightsLeaveAndNamesThem) {
  const auto keeping = [](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin() + 1, {"mobilenet_v2", "--set=keep_parameters=true",
                                             "--set=memories.scratchpad.size=5MiB", "--no-fusion"});
    return arguments;
  };
  const json sweep = report(keeping({"sweep", "--width", "224,352"}));
  const json ample = report(keeping({"estimate"}));
  EXPECT_EQ(ample["bytes"]["streamed_parameters"], 0);
  EXPECT_EQ(ample["bytes"]["spill"], 0);
  // The input, with the rows that two tiles share, and the output.
  EXPECT_GE(ample["bytes"]["off_chip"], 224 * 224 * 3 + 1000);
  EXPECT_LT(ample["bytes"]["off_chip"], 1.1 * 224 * 224 * 3);
  EXPECT_GT(ample["latency_ms"]["first"], ample["latency_ms"]["steady"]);
  ASSERT_EQ(sweep["findings"].size(), 1);
  EXPECT_EQ(sweep["findings"][0]["rule"], "cache_capacity");
  const auto names_the_weights =
      AllOf(HasSubstr("FULLY_CONNECTED 'logits' #63 (1.22 MiB)"), HasSubstr("leave the on-chip cache"));
  EXPECT_THAT(sweep["findings"][0]["message"].get<std::string>(), names_the_weights);
  EXPECT_THAT(report(keeping({"explain", "--width", "224", "352"}))["knock_ons"][0]["message"].get<std::string>(),
              names_the_weights);
  EXPECT_THAT(on_array(keeping({"estimate"})).out, AllOf(testing::ContainsRegex("Parameters cached on chip +3.38 MiB"),
                                                         HasSubstr("the first inference takes")));
}

TEST(ArrayAdvice, NamesTheCountsAndSizesThatFillTheArray) {
  const json counts = report({"advise", pointwise(40)})["array_fit"];
  ASSERT_EQ(counts.size(), 1);
  EXPECT_EQ(counts[0]["of"], "filters");
  EXPECT_EQ(counts[0]["to"], json({32, 64}));

  const json sizes = report({"advise", pointwise(), kOutputStationary, "--near", "40"})["array_fit"];
  ASSERT_EQ(sizes.size(), 2);
  EXPECT_EQ(sizes[0]["to"][0], 32);
  EXPECT_EQ(sizes[1]["to"][0], 64);
  EXPECT_TRUE(report({"advise", pointwise()})["array_fit"].empty());
}

}  // namespace
}  // namespace ledge::test::array_cliffs_test
