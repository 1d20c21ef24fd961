#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::test::calibrate_array_test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

json parsed(const Outcome& outcome) {
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json::parse(outcome.out);
}

Outcome calibrate(std::string_view table, std::vector<std::string> flags = {"--fit", "host.call_overhead"}) {
  flags.insert(flags.begin(), {"calibrate", write_scratch("layers.csv", table), "-c", "systolic-32x32", "--json"});
  return ledge(flags);
}

double estimated_ms(std::string_view model, std::string_view tiling, std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"estimate", write_scratch("it.yaml", model), "--json"});
  if (!tiling.empty()) {
    const std::string mapping = fmt::format("stages: [{{layers: [it], it: {}}}]", tiling);
    flags.insert(flags.end(), {"--mapping", write_scratch("it.map.yaml", mapping)});
  }
  return parsed(ledge(flags))["latency_ms"]["steady"];
}

std::string product(int m, int k, int n) {
  return fmt::format("{{input: [1, {}, {}], layers: [{{op: dense, name: it, units: {}, bias: false}}]}}", m, k, n);
}

/// Products on two sizes of an array whose link is slower than the preset's, and whose calls cost time.
std::string measured_table() {
  std::string table = "M,K,N,tile_M,tile_K,tile_N,order,set,cycles\n";
  for (const int m : {8, 64, 256}) {
    for (const int k : {32, 512}) {
      for (const int side : {8, 32}) {
        const std::string rows = fmt::format("array.rows={}", side);
        const double time = estimated_ms(
            product(m, k, 64), "{tile: {rows: 8, channels: 32, filters: 32}, order: [filters, rows, channels]}",
            {"-c", "systolic-32x32", "--set", rows, "--set=link.bandwidth=3GB/s", "--set=host.call_overhead=2us"});
        table += fmt::format("{},{},64,8,32,32,NMK,{},{:.0f}\n", m, k, rows, time * 1e6);
      }
    }
  }
  return table;
}

TEST(CalibrateArray, RecoversTheKeysDespiteAnOutlierAndWritesAConfigThatLoads) {
  const std::string config = scratch_path("fitted_array.yaml");
  const json fit = parsed(calibrate(measured_table() + "64,32,64,8,32,32,NMK,,9000000\n",
                                    {"--fit", "link.bandwidth,host.call_overhead,host.bandwidth", "-o", config}));
  EXPECT_NEAR(fit["constants"]["link.bandwidth"]["fitted"], 3e9, 0.1e9);
  EXPECT_NEAR(fit["constants"]["host.call_overhead"]["fitted"], 2e-6, 0.15e-6);
  EXPECT_EQ(fit["constants"]["host.bandwidth"]["constrained"], false);
  EXPECT_GT(fit["errors"]["before"]["median"], 0.2);
  EXPECT_LT(fit["errors"]["left_out"]["median"], 0.03);
  const double fitted = fit["rows"][1]["fitted_ms"];
  EXPECT_NEAR(
      estimated_ms(product(8, 32, 64), "{tile: {rows: 8, channels: 32, filters: 32}, order: [filters, rows, channels]}",
                   {"-c", config}),
      fitted, 0.01 * fitted);
}

TEST(CalibrateArray, ALayerThatIsLeftOutHasNoSayInItsPrediction) {
  const json fit = parsed(calibrate("layer,M,K,N,latency_us\na,8,8,8,10\nb,8,8,8,20\n"));
  EXPECT_NEAR(fit["rows"][0]["left_out_ms"], 0.020, 2e-4);
  EXPECT_NEAR(fit["rows"][1]["left_out_ms"], 0.010, 1e-4);
}

TEST(CalibrateArray, SaysWhichKeysTheRowsCannotTellApart) {
  const json fit = parsed(calibrate("M,K,N,cycles\n8,8,8,5000\n",
                                    {"--fit", "link.latency,link.bandwidth", "--set", "link.bandwidth=100MB/s"}));
  EXPECT_EQ(fit["constants"]["link.latency"]["trades_with"], "link.bandwidth");
  EXPECT_FALSE(fit["errors"].contains("left_out"));
}

TEST(CalibrateArray, ReadsAConvolutionFromASpreadsheetAndLeavesItsTilingToTheMapper) {
  const double time = estimated_ms(
      "{input: [1, 20, 12, 8], layers: [{op: conv, filters: 24, kernel: [3, 1], stride: 2, padding: valid, bias: "
      "false}]}",
      "", {"-c", "systolic-32x32", "--set", "memories.scratchpad.size=2KiB"});
  const Outcome outcome = calibrate(
      "\xEF\xBB\xBFRuns;;\r\n\r\nHeight;Width;Channels;Filters;Kernel;Stride;Padding;Set;Latency (us);Tile Row\r\n"
      "20;12;8;24;3x1;2;Valid;memories.scratchpad.size = 2 KiB;2,5;\r\n",
      {"--fit", "host.bandwidth"});
  const json row = parsed(outcome)["rows"][0];
  EXPECT_DOUBLE_EQ(row["measured_ms"], 0.0025);
  EXPECT_DOUBLE_EQ(row["fitted_ms"], time);
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("'Tile Row' is ignored"), HasSubstr("tile_rows")));
}

TEST(CalibrateArray, NamesWhatIsWrong) {
  const auto refuses_with = [](const Outcome& outcome, std::string_view phrase) {
    EXPECT_EQ(outcome.status, 2) << phrase;
    EXPECT_THAT(outcome.err, HasSubstr(phrase));
  };
  refuses_with(calibrate("M,K,N,cycles\n8,8,8,100\n8,0,8,100\n"), "layers.csv:3: K is '0'");
  refuses_with(calibrate("M;K;N;cycles\n8;8;8;301.400\n"), "without thousands separators");
  refuses_with(calibrate("M;K;N;cycles\n1.000;8;8;100\n"), "M is '1.000'");
  refuses_with(calibrate("M,K,N\n8,8,8\n"), "exactly one of cycles");
  refuses_with(calibrate("M,K,N,filters,cycles\n8,8,8,8,100\n"), "either M, K and N");
  refuses_with(calibrate("M,K,N,order,cycles\n8,8,8,MM,100\n"), "rows twice");
  refuses_with(calibrate("M,K,N,set,cycles\n8,8,8,array.row=4,100\n"), "layers.csv:2: set: unknown key");
  refuses_with(calibrate("M,K,N,set,cycles\n8,8,8,host.call_overhead=1us,100\n"), "--fit would overrule");
  refuses_with(calibrate("M,K,N,cycles\n8,8,8,100\n", {"--fit", "link.bandwith"}), "'link.bandwidth'");
  refuses_with(calibrate("model,latency_ms\nsmall_cnn,1\n"), "--fit is for a table of layers");
  refuses_with(ledge({"calibrate", write_scratch("layers.csv", "M,K,N,cycles\n8,8,8,100\n")}), "--config");
}

}  // namespace
}  // namespace ledge::test::calibrate_array_test
