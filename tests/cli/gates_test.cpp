// Shipping a model: budgets, gates, baselines and co-compiling; and the names by which reports point at layers.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::test::gates_test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

json report(Words arguments) {
  arguments.emplace_back("--json");
  const Outcome outcome = ledge(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json::parse(outcome.out);
}

void expect(const Words& arguments, int status, std::string_view phrase) {
  const Outcome outcome = ledge(arguments);
  EXPECT_EQ(outcome.status, status) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr(phrase));
}

TEST(Gates, ABudgetMayBeInFramesASecond) {
  const json plain = report({"estimate", "small_cnn"});
  const auto rate = plain["frames_per_second"].get<double>();
  EXPECT_NEAR(rate * plain["latency_ms"]["steady"].get<double>(), 1000, 1e-6);
  EXPECT_EQ(ledge({"estimate", "small_cnn", "--max-latency", fmt::format("{}fps", 0.99 * rate)}).status, 0);
  expect({"estimate", "small_cnn", "--max-latency", fmt::format("{} FPS", 1.01 * rate)}, 1, "--max-latency");
  for (const char* bad : {"0fps", "fps", "nanfps", "1e-30fps"}) {
    expect({"estimate", "small_cnn", "--max-latency", bad}, 2, "--max-latency");
  }
  for (const char* where : {"fps>={}", "latency<={}fps"}) {
    const Words sweep{"sweep",   "small_cnn", "--clock",
                      "std,max", "--where",   fmt::format(fmt::runtime(where), 0.999 * rate)};
    EXPECT_THAT(ledge(sweep).out, HasSubstr("holds at 1 point"));
  }
}

TEST(Gates, ABudgetStatesTheClockAndTheBand) {
  const auto steady = report({"estimate", "mobilenet_v2"})["latency_ms"]["steady"].get<double>();
  const std::string tight = fmt::format("{}ms", 1.01 * steady);
  const Outcome close = ledge({"estimate", "mobilenet_v2", "--max-latency", tight});
  EXPECT_EQ(close.status, 0);
  EXPECT_THAT(close.out, HasSubstr("The budget is"));
  EXPECT_THAT(close.err,
              AllOf(HasSubstr("At 500 MHz"), HasSubstr("(expect "), HasSubstr("the top of that range is not"),
                    HasSubstr("250 MHz"), HasSubstr("is over it")));
  EXPECT_THAT(ledge({"estimate", "mobilenet_v2", "--max-latency", tight, "--clock", "max"}).err,
              Not(HasSubstr("250 MHz")));
  EXPECT_EQ(ledge({"estimate", "mobilenet_v2", "--max-latency", "1s"}).err, "");
}

TEST(Gates, OnTheFileAndTheVerdict) {
  EXPECT_EQ(ledge({"estimate", "text_reader", "--max-file", "1MiB", "--require-likely"}).status, 0);
  expect({"estimate", "text_reader", "--width", "801", "--max-file", "1MiB"}, 1, "--max-file");
  const std::string risky = write_scratch("risky.yaml", "input: 1x5x1100\nlayers: [{op: lstm, units: 8}]");
  expect({"estimate", risky, "--max-latency", "1s"}, 0, "at risk");
  expect({"estimate", risky, "--require-likely"}, 1, "--require-likely");
  expect({"estimate", "small_cnn", "-c", "gemmini", "--max-file", "1"}, 0, "no effect");
}

TEST(Gates, AgainstABaseline) {
  const std::string saved = write_scratch("saved.json", report({"estimate", "text_reader"}).dump());
  const auto against = [&](Words more) {
    more.insert(more.begin(), {"estimate", "text_reader", "--baseline", saved});
    return more;
  };
  EXPECT_EQ(ledge(against({"--tolerance", "0%"})).status, 0);
  EXPECT_EQ(ledge(against({"--width", "400"})).status, 0);
  expect(against({"--width", "801"}), 1, "compiled file went from");
  expect(against({"--width", "900"}), 1, "latency went from");
  EXPECT_EQ(ledge(against({"--width", "900", "--tolerance", "20%"})).status, 0);
  expect(against({"--cut", "context", "--tolerance", "1000%"}), 1, "host operators went from 0 to 3");
  expect(against({"-c", "coral-usb2"}), 1, "estimated on coral-usb");
  expect(against({"small_cnn"}), 2, "save the baseline again");
  expect(against({"--tolerance", "5"}), 2, "percentage");
  expect({"estimate", "text_reader", "--tolerance", "5%"}, 2, "--baseline");
  for (const char* text : {"", "[1]", "{\"config\": 3}", "{\"models\": [{}]}", "latency: 3"}) {
    expect({"estimate", "small_cnn", "--baseline", write_scratch("bad.json", text)}, 2, "bad.json");
  }
}

TEST(CoCompile, EachModelMayHaveItsOwnSize) {
  const auto widths = [](Words flags) {
    flags.insert(flags.begin(), {"estimate", "text_reader", "width_801"});
    const json models = report(flags)["models"];
    return std::pair(models[0]["inputs"][0]["shape"][2].get<int>(), models[1]["inputs"][0]["shape"][2].get<int>());
  };
  EXPECT_EQ(widths({"--width", "320"}), std::pair(320, 320));
  EXPECT_EQ(widths({"--width", "320,640"}), std::pair(320, 640));
  EXPECT_EQ(widths({"--width", "320,-"}), std::pair(320, 800));
  EXPECT_EQ(widths({"--input", "1x32x64x1", "--input", "1x16x96x1"}), std::pair(64, 96));
  expect({"estimate", "text_reader", "width_801", "--width", "32,64,96"}, 2, "3 values for 2 models");
  expect({"estimate", "text_reader", "width_801", "--width", "800,801", "--max-file", "1MiB"}, 1, "width_801: ");
}

TEST(Names, LongOnesBecomeShortAndDiffer) {
  std::string layers;
  const Words names{"network/backbone/block_1/depthwise/batchnorm/sub",
                    "network/backbone/block_2/depthwise/batchnorm/sub",
                    "backbone/network/block_2/depthwise/batchnorm/sub",
                    "block_1",
                    std::string(40, 'x') + "1" + std::string(40, 'x'),
                    std::string(40, 'x') + "2" + std::string(40, 'x'),
                    "ééééééééééééééééééééééééééééééx"};
  for (const std::string& name : names) layers += fmt::format("  - {{op: relu, name: {}}}\n", name);
  const std::string model = write_scratch("names.yaml", "input: 1x8x8x8\nlayers:\n" + layers);
  const std::string text = ledge({"estimate", model, "--layers"}).out;
  const json listed = report({"estimate", model})["layers"];
  std::set<std::string> seen;
  for (const json& layer : listed) {
    const auto name = layer["short_name"].get<std::string>();
    EXPECT_THAT(text, HasSubstr(fmt::format("{} #{} ", name, seen.size())));
    EXPECT_LE(name.size(), 32U);
    EXPECT_TRUE(seen.insert(name).second) << name;
  }
  EXPECT_THAT(listed[0]["short_name"].get<std::string>(), HasSubstr("block_1"));
  EXPECT_EQ(report({"estimate", model, "--cut", listed[1]["short_name"].get<std::string>()})["operators"]["host"], 5);
}

TEST(Sweep, FindsAThresholdOnTheArea) {
  const std::string model =
      write_scratch("head.yaml",
                    "input: 1x320x320x3\nlayers: [{op: conv, filters: 144, kernel: 1, stride: 16}, "
                    "{op: transpose, order: [0, 3, 1, 2]}]");
  const json finding = report({"sweep", model, "--width", "320:640:32", "--height", "192:384:32"})["findings"][0];
  EXPECT_EQ(finding["rule"], "size_limit");
  EXPECT_THAT(finding["pattern"].get<std::string>(), HasSubstr("width x height, passes about 147,000"));
  EXPECT_FALSE(finding.contains("period"));
  EXPECT_THAT(ledge({"sweep", "text_reader", "--width", "780:820", "--height", "30:32"}).out,
              AllOf(HasSubstr("multiple of 4"), Not(HasSubstr("the area"))));
}

}  // namespace
}  // namespace ledge::test::gates_test
