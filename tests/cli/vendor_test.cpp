#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::test::vendor_test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

std::string corpus(std::string_view name) { return shared_file(fmt::format("coral/corpus/{}.tflite.xz", name)); }

json report(std::vector<std::string> arguments) {
  arguments.emplace_back("--json");
  const Outcome outcome = ledge(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json::parse(outcome.out);
}

void expect_refusal(const std::vector<std::string>& arguments, std::string_view phrase) {
  const Outcome outcome = ledge(arguments);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr(phrase));
}

std::string conv_stack(int filters) {
  return write_scratch(fmt::format("stack{}.yaml", filters),
                       fmt::format("format_version: 1\ninput: 1x64x64x3\nlayers: [{{repeat: 5, layers: [{{op: conv, "
                                   "filters: {}, kernel: 3, bias: false}}]}}]",
                                   filters));
}

TEST(Inspect, ReadsTheVendorsDecisions) {
  LEDGE_NEEDS_SHARED();
  const json flatten = report({"inspect", corpus("flatten_cnn/model_size_channel82_edgetpu")});
  EXPECT_EQ(flatten["bytes"]["cached_parameters"], 2'532'544);
  EXPECT_EQ(flatten["bytes"]["selection_matrices"], 2'130'432);
  EXPECT_EQ(flatten["bytes"]["instructions"], 320'304);
  EXPECT_EQ(flatten["host_operators"], json({{"QUANTIZE", 1}}));
  EXPECT_EQ(report({"inspect", corpus("flatten_cnn/model_size_channel132_edgetpu")})["bytes"]["selection_matrices"], 0);

  const json deeplab = report({"inspect", corpus("deeplab/deeplab_mobilenet_slim_cityscapes_edgetpu"), "--set",
                               "link.bandwidth=1GB/s", "--set", "link.output_bandwidth=0", "--set",
                               "link.output_cycles_per_byte=0", "--set", "host.call_overhead=0"});
  EXPECT_EQ(deeplab["transfers"]["spill_reads"], 6 * 1'393'920);
  EXPECT_NEAR(deeplab["link_ms"]["steady"], (365'664 + 789'512 + 7 * 1'393'920 + 21'784) / 1e6, 1e-5);
}

TEST(Inspect, RefusesOtherFilesAndSurvivesDamage) {
  expect_refusal({"inspect", write_scratch("empty.tflite", "")}, "empty.tflite");
  const std::string tiny = (source_dir() / "tests/fuzz/seeds/compiled.tflite").string();
  EXPECT_EQ(report({"inspect", tiny})["bytes"]["selection_matrices"], 256);
  const std::string whole = read_bytes(tiny);
  int refused = 0;
  for (std::size_t at = 0; at < whole.size(); at += 5) {
    std::string bytes = whole;
    bytes[at] = '\x7f';
    const int status = ledge({"inspect", write_scratch("damaged.tflite", bytes)}).status;
    ASSERT_THAT(status, testing::AnyOf(0, 2));
    refused += status / 2;
  }
  EXPECT_GT(refused, 8);
  LEDGE_NEEDS_SHARED();
  expect_refusal({"inspect", corpus("dense/dense_256")}, "ledge estimate");
}

TEST(CheckAgainst, TakesTheSizeOfTheCompiledFileAndFailsBeyondTheTolerance) {
  LEDGE_NEEDS_SHARED();
  std::vector<std::string> command{"check",       corpus("yolo_anchor_free/yolov8n_320x320"),
                                   "--against",   corpus("yolo_anchor_free/yolov8n_224x224_edgetpu"),
                                   "--tolerance", "25%"};
  EXPECT_THAT(ledge(command).out, HasSubstr("1x224x224x3"));
  EXPECT_EQ(ledge(command).status, 0);
  command.back() = "instructions=0%";
  EXPECT_EQ(ledge(command).status, 1);
  command.back() = "0.1";
  expect_refusal(command, "percentage");
  command.back() = "instruction=5%";
  expect_refusal(command, "instructions");
}

TEST(Segments, DivideTheParametersAsTheVendorDoes) {
  // The vendor puts two, one and two of five layers on three chips; 452 filters then need no streaming.
  const json pipeline = report({"estimate", conv_stack(452), "--segments", "3"});
  std::vector<int> layers;
  double slowest = 0;
  std::int64_t macs = 0;
  for (const json& segment : pipeline["segments"]) {
    layers.push_back(segment["operators"]["accelerator"]);
    slowest = std::max<double>(slowest, segment["latency_ms"]["steady"]);
    macs += segment["macs"].get<std::int64_t>();
    EXPECT_EQ(segment["bytes"]["streamed_parameters"], 0);
  }
  EXPECT_THAT(layers, testing::ElementsAre(2, 1, 2));
  EXPECT_EQ(pipeline["latency_ms"]["interval"], slowest);
  EXPECT_EQ(macs, report({"estimate", conv_stack(452)})["macs"]);
  expect_refusal({"estimate", conv_stack(452), "--segments", "6"}, "operators for 5");
}

TEST(CoCompiling, LaterModelsGetWhatIsLeftOfTheCache) {
  EXPECT_EQ(report({"estimate", conv_stack(256)})["bytes"]["streamed_parameters"], 0);
  const json both = report({"estimate", conv_stack(442), conv_stack(256)});
  EXPECT_EQ(both["models"][0]["bytes"]["streamed_parameters"], 0);
  EXPECT_EQ(both["models"][1]["bytes"]["streamed_parameters"], 3 * 256 * (9 * 256 + 8));
}

/// Latencies of a machine with other constants, as rows of `format`.
std::string measured_rows(std::string_view format) {
  std::string rows;
  for (const std::string& model : {std::string("small_cnn"), std::string("resnet50"), conv_stack(32)}) {
    for (const char* size : {"32", "64", "128", "224"}) {
      const json truth = report({"estimate", model, "--size", size, "--set", "link.bandwidth=120MB/s", "--set",
                                 "link.output_bandwidth=20MB/s", "--set", "host.call_overhead=1.5ms"});
      rows += fmt::format(fmt::runtime(format), model, size, truth["latency_ms"]["steady"].get<double>());
    }
  }
  return rows;
}

TEST(Calibrate, RecoversTheConstantsAndWritesAConfigThatLoads) {
  const std::string table = write_scratch("measured.csv", "model,size,latency_ms\n" + measured_rows("{},{},{}\n"));
  const std::string config = scratch_path("fitted.yaml");
  const json fit = report({"calibrate", table, "--set", "description=It's mine", "-o", config});
  EXPECT_NEAR(fit["constants"]["link.bandwidth"]["fitted"], 120e6, 1e6);
  EXPECT_NEAR(fit["constants"]["link.output_bandwidth"]["fitted"], 20e6, 2e5);
  EXPECT_NEAR(fit["constants"]["host.call_overhead"]["fitted"], 1.5e-3, 2e-5);
  EXPECT_EQ(fit["constants"]["host.bandwidth"]["constrained"], false);
  const double measured = fit["rows"][7]["measured_ms"];
  EXPECT_NEAR(report({"estimate", "resnet50", "-c", config})["latency_ms"]["steady"], measured, 0.01 * measured);
  expect_refusal({"calibrate", table, "-o", table}, "overwritten");
}

TEST(Calibrate, ReadsASpreadsheetsExport) {
  const json fit = report(
      {"calibrate",
       write_scratch("sheet.csv", "\xEF\xBB\xBFMy Pi;;\r\n\r\nModel;Latency (ms);Notes\r\nsmall_cnn;2,5;warm\r\n")});
  EXPECT_EQ(fit["rows"][0]["measured_ms"], 2.5);
  EXPECT_FALSE(fit["errors"].contains("left_out"));
}

TEST(Calibrate, NamesTheRowAtFault) {
  const auto table = [](std::string_view text) {
    return std::vector<std::string>{"calibrate", write_scratch("bad.csv", text)};
  };
  expect_refusal(table("name,time\nsmall_cnn,1\n"), "model and latency_ms");
  expect_refusal(table("model,latency_ms\nsmall_cnn,1\nsmall_cnn,-1\n"), "bad.csv:3");
  expect_refusal(table("model,latency_ms\nsmall_cnn,2,5\n"), "more cells");
  expect_refusal(table("model,latency_ms\nabsent.tflite,1\n"), "bad.csv:2");
}

}  // namespace
}  // namespace ledge::test::vendor_test
