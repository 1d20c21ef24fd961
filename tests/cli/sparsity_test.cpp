#include <nlohmann/json.hpp>

#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::test::sparsity_test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using Words = std::vector<std::string>;

constexpr int kWeights = 512 * 64;

std::string product(std::string_view keys = "", std::string_view top = "", int depth = 512) {
  return write_scratch(
      "product.yaml",
      fmt::format("{}\ninput: 48x{}\nlayers: [{{op: dense, units: 64, bias: false{}}}]", top, depth, keys));
}

json estimate(const std::string& model, const Words& settings, const std::string& engine = "analytic") {
  Words words{"estimate", model, "-c", "systolic-32x32", "--json", "--engine", engine};
  for (const std::string& setting : settings) words.insert(words.end(), {"--set", setting});
  const Outcome outcome = ledge(words);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json::parse(outcome.out);
}

json weight_bytes(const std::string& model, const Words& settings) {
  return estimate(model, settings)["bytes"]["streamed_parameters"];
}

TEST(Sparsity, WeightsShrinkAndTheirMetadataCounts) {
  const std::string model = product(", sparsity: 2:4");
  EXPECT_EQ(weight_bytes(model, {"sparsity.patterns=2:4"}), kWeights / 2 * (8 + 2) / 8);
  EXPECT_EQ(weight_bytes(model, {"sparsity.patterns=4:8"}), kWeights / 2 * (8 + 3) / 8);
  EXPECT_EQ(weight_bytes(model, {"sparsity.patterns=4:8", "sparsity.metadata=bitmask"}), kWeights / 2 + kWeights / 8);
}

TEST(Sparsity, ALayerTakesTheSparsestPatternThatHoldsIt) {
  const Words both{"sparsity.patterns=1:4+2:4"};
  EXPECT_EQ(weight_bytes(product(", sparsity: 1:8"), both), kWeights / 4 * 10 / 8);
  EXPECT_EQ(weight_bytes(product(", sparsity: 2:8"), both), kWeights / 2 * 10 / 8);
  // All four of 4:8 may fall into one block of four.
  const json unfit = estimate(product(", sparsity: 4:8"), both);
  EXPECT_EQ(unfit["bytes"]["streamed_parameters"], kWeights);
  EXPECT_THAT(unfit["decisions"].dump(), HasSubstr("are 4:8 sparse, and run as dense"));
}

TEST(Sparsity, HalfOfTheWeightsComputeAsHalfOfTheDepth) {
  for (const std::string dataflow : {"weight_stationary", "output_stationary", "input_stationary"}) {
    const Words array{"array.dataflow=" + dataflow, "sparsity.patterns=2:4", "link.bandwidth=0", "link.latency=0"};
    const json half = estimate(product("", "", 256), array);
    for (const std::string engine : {"analytic", "systemc"}) {
      const json sparse = estimate(product("", "sparsity: 2:4"), array, engine);
      EXPECT_EQ(sparse["cycles"]["compute"], half["cycles"]["compute"]) << dataflow << ' ' << engine;
      EXPECT_NEAR(sparse["utilisation"].get<double>(), half["utilisation"].get<double>(), 0.01);
      EXPECT_EQ(sparse["macs"], 48 * kWeights);
    }
  }
}

TEST(Sparsity, SkippedWeightsCostNoEnergyAndNoTraffic) {
  const Words slow{"sparsity.patterns=2:4", "link.bandwidth=1 GB/s"};
  const json dense = estimate(product(), slow);
  const json sparse = estimate(product(", sparsity: 2:4"), slow);
  // A byte takes a cycle.
  EXPECT_NEAR(dense["cycles"]["total"].get<double>() - sparse["cycles"]["total"].get<double>(), kWeights * 3.0 / 8,
              1000);
  EXPECT_LT(sparse["energy_pj"].get<double>(), 0.9 * dense["energy_pj"].get<double>());
}

TEST(Sparsity, TheHardwareMayPruneAnyModel) {
  const Words pruning{"sparsity.patterns=any", "sparsity.weights=2:4"};
  EXPECT_EQ(weight_bytes(product(), pruning), kWeights / 2 * 10 / 8);
  EXPECT_EQ(weight_bytes(product(", sparsity: dense", "sparsity: 1:4"), pruning), kWeights);
  const Outcome sweep = ledge({"sweep", product(), "-c", "systolic-32x32", "--set", "sparsity.patterns=any", "--set",
                               "sparsity.weights=dense,2:4,1:4", "--csv", "-"});
  EXPECT_EQ(std::ranges::count(sweep.out, '\n'), 4) << sweep.err;
  EXPECT_THAT(ledge({"estimate", product(), "-c", "nvdla", "--set", "sparsity.weights=2:4"}).err,
              HasSubstr("only with `sparsity.patterns`"));
}

TEST(Sparsity, AMappingIsCheckedAgainstASparseBound) {
  const Outcome outcome =
      ledge({"check", product(", sparsity: 1:4"), "-c", "systolic-32x32", "--set", "sparsity.patterns=1:4", "--json",
             "--mapping", write_scratch("mapping.yaml", "stages: [{layers: [dense_1], dense_1: {tile: {K: 128}}}]")});
  ASSERT_EQ(outcome.status, 0) << outcome.err << outcome.out;
  const json report = json::parse(outcome.out);
  for (const auto& [figure, bound] : report["lower_bound"].items())
    EXPECT_LE(bound, report["best"].at(figure)) << figure;
}

TEST(Sparsity, BadInputNamesThePlaceAndTheRemedy) {
  EXPECT_THAT(ledge({"estimate", product(", sparsity: 0.5")}).err,
              testing::AllOf(HasSubstr("product.yaml:3"), HasSubstr("write N:M, such as 2:4")));
}

}  // namespace
}  // namespace ledge::test::sparsity_test
