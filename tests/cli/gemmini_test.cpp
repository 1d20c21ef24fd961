// Tilings that a user of Gemmini would write.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::test::gemmini_test {
namespace {

using nlohmann::json;

json check(int m, int side, const std::string& tiling, const std::string& dataflow = "weight_stationary") {
  const std::string model = write_scratch(
      "gemmini.yaml", fmt::format("input: {}x{}\nlayers: [{{op: dense, name: mm, units: {}}}]", m, side, side));
  const std::string mapping = write_scratch(
      "gemmini.map.yaml", "stages: [{layers: [mm], mm: {order: [rows, filters, channels], " + tiling + "}}]");
  return json::parse(
      ledge({"check", model, "-c", "gemmini", "--set", "array.dataflow=" + dataflow, "--mapping", mapping, "--json"})
          .out);
}

std::vector<std::string> faults(const json& result) {
  std::vector<std::string> names;
  for (const json& violation : result["violations"]) names.push_back(violation["fault"]);
  return names;
}

TEST(Gemmini, ItsOwnTilingIsNearTheBest) {
  const json result = check(1024, 1024, "tile: {rows: 80, filters: 80, channels: 816}");
  EXPECT_LT(result["given"]["cycles"].get<double>(), 1.03 * result["best"]["cycles"].get<double>());
}

TEST(Gemmini, ATileThatFillsTheAccumulatorFitsWithOneBuffer) {
  const std::string tile = "tile: {rows: 128, filters: 128, channels: 256}";
  EXPECT_THAT(faults(check(256, 256, tile, "output_stationary")), testing::ElementsAre("capacity"));
  EXPECT_EQ(check(256, 256, tile + ", single_buffer: [outputs]", "output_stationary")["valid"], true);
}

TEST(Gemmini, TwoFiltersStillTakeAWholeRowOfTheAccumulator) {
  const json result = check(4096, 256, "tile: {rows: 4096, filters: 2, channels: 8}, single_buffer: [outputs]");
  ASSERT_THAT(faults(result), testing::ElementsAre("capacity"));
  EXPECT_THAT(result["violations"][0]["message"].get<std::string>(),
              testing::HasSubstr("4,096 rows of a memory that has 1,024"));
}

TEST(Gemmini, RowsThatAreComputedTwiceAreStillRight) {
  EXPECT_THAT(
      faults(check(256, 256, "tile: {rows: 96, filters: 64, channels: 256}, step: {rows: 80}, count: {rows: 3}")),
      testing::ElementsAre("repeated"));
}

}  // namespace
}  // namespace ledge::test::gemmini_test
