#include <atomic>
#include <nlohmann/json.hpp>

#include "support/text.hpp"
#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::sweep_test {
namespace {

using Arguments = std::vector<std::string>;
using nlohmann::json;
using test::read_bytes;
using test::scratch_path;
using testing::HasSubstr;
using testing::Not;

/// It has cliffs, sizes that cannot work and several lines.
test::Outcome sweep(const Arguments& more) {
  Arguments all{"sweep",   "text_reader", "unet",     "--set",        "clock=250MHz,500MHz",
                "--width", "760:850",     "--pareto", "latency,width"};
  all.insert(all.end(), more.begin(), more.end());
  return test::ledge(all);
}

const std::string& plain_csv() {
  static const std::string text = sweep({"--csv", "-", "--jobs", "1"}).out;
  return text;
}

Arguments write_shards(int count) {
  Arguments paths;
  for (int i = count - 1; i >= 0; --i) {
    paths.push_back(scratch_path(fmt::format("shard-{}-{}.csv", i, count)));
    EXPECT_EQ(sweep({"--shard", fmt::format("{}/{}", i, count), "--csv", paths.back()}).status, 0);
  }
  return paths;
}

test::Outcome merge(Arguments shards, const std::string& csv) {
  shards.insert(shards.begin(), {"merge", "--csv", csv});
  return test::ledge(shards);
}

TEST(Sweep, JsonHasThePointsOfEstimateAndTheCliffsBetween) {
  const json result = json::parse(test::ledge({"sweep", "text_reader", "--width", "800:802", "--json"}).out);
  const json single = json::parse(test::ledge({"estimate", "text_reader", "--width", "801", "--json"}).out);
  const json& point = result["points"][1];
  EXPECT_EQ(point["width"], 801);
  EXPECT_EQ(point["height"], 32);
  EXPECT_EQ(point["config"], "coral-usb");
  for (const char* key : {"/macs", "/operators", "/cycles/total", "/bytes/compiled_file", "/latency_ms/steady"}) {
    EXPECT_EQ(point.at(json::json_pointer(key)), single.at(json::json_pointer(key))) << key;
  }
  ASSERT_EQ(result["cliffs"].size(), 1U);
  const json& cliff = result["cliffs"][0];
  EXPECT_EQ(json::array({cliff["from"], cliff["to"], cliff["metric"], cliff["layer"], cliff["rule"]}),
            json::array({800, 801, "compiled_file", "flatten", "relayout_matrix"}));
  EXPECT_GT(cliff["ratio"], 4);
}

TEST(Sweep, IsTheSameWhateverTheJobs) {
  EXPECT_EQ(std::ranges::count(plain_csv(), '\n'), 1 + 2 * 2 * 91);
  EXPECT_EQ(sweep({"--csv", "-", "--jobs", "2"}).out, plain_csv());
  EXPECT_EQ(sweep({"--json", "--jobs", "7"}).out, sweep({"--json", "--jobs", "1"}).out);
}

TEST(Sweep, SystemcPointsEqualThoseOfEstimate) {
  const json result =
      json::parse(test::ledge({"sweep", "unet", "--size", "32:40", "--engine", "systemc", "--json"}).out);
  const json single =
      json::parse(test::ledge({"estimate", "unet", "--size", "40", "--engine", "systemc", "--json"}).out);
  EXPECT_EQ(result["points"][8]["cycles"]["total"], single["cycles"]["total"]);
  EXPECT_THAT(result["points"][1]["error"].get<std::string>(), HasSubstr("cannot work"));
}

TEST(Merge, ShardsJoinIntoThePlainFile) {
  for (const int count : {1, 3, 11}) {
    const std::string merged = scratch_path("merged.csv");
    EXPECT_EQ(merge(write_shards(count), merged).status, 0);
    EXPECT_EQ(read_bytes(merged), plain_csv());
  }
}

TEST(Merge, RefusesAnythingButEveryShardOfOneSweep) {
  const Arguments good = write_shards(3);
  const std::string other = scratch_path("other.csv");
  sweep({"--shard", "0/3", "--csv", other, "--where", "spill=0"});
  const std::string whole = read_bytes(good[2]);
  const std::string cut = test::write_scratch("cut.csv", whole.substr(0, whole.size() - 1));
  const std::string merged = test::write_scratch("kept.csv", "kept");
  const std::vector<std::pair<Arguments, std::string>> cases{
      {{good[0], good[2]}, "shard 1/3 is missing"},
      {{good[0], good[1], good[2], good[1]}, "both shard 1/3"},
      {{good[0], good[1], other}, "different sweeps"},
      {{good[0], good[1], write_shards(2)[1]}, "one of 2"},
      {{good[0], good[1], cut}, "unfinished"},
      {{test::write_scratch("plain.csv", plain_csv())}, "is not a shard"}};
  for (const auto& [shards, message] : cases) {
    const test::Outcome outcome = merge(shards, merged);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(read_bytes(merged), "kept");
}

TEST(Resume, FinishesAFileThatWasCutAtAnyByte) {
  const std::string report = sweep({"--json"}).out;
  const std::size_t size = plain_csv().size();
  for (const std::size_t kept :
       {std::size_t{0}, std::size_t{9}, plain_csv().find('\n') + 1, size / 3, size * 3 / 4, size - 1, size}) {
    const std::string path = test::write_scratch("resumed.csv", plain_csv().substr(0, kept));
    EXPECT_EQ(sweep({"--csv", path, "--resume", "--json"}).out, report) << kept;
    EXPECT_EQ(read_bytes(path), plain_csv()) << kept;
  }
}

TEST(Resume, LeavesAloneTheFileOfAnotherSweep) {
  const std::string path = test::write_scratch("foreign.csv", plain_csv());
  const test::Outcome outcome = sweep({"--csv", path, "--resume", "--assume-quantized"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("foreign.csv:2"));
  EXPECT_EQ(read_bytes(path), plain_csv());
}

TEST(Resume, ACancelledSweepLeavesValidReports) {
  const auto widths = [](Arguments flags) {
    flags.insert(flags.begin(), {"sweep", "text_reader", "--width", "32:2000"});
    return flags;
  };
  const std::string path = scratch_path("cancelled.csv");
  std::atomic<int> polls = 0;
  std::ostringstream out;
  std::ostringstream err;
  const Console console{.out = out, .err = err, .cancelled = [&] { return ++polls > 700; }};
  EXPECT_EQ(run_command_line(widths({"--json", "--csv", path}), console), 130);
  EXPECT_THAT(err.str(), HasSubstr("--resume"));
  const json partial = json::parse(out.str());
  EXPECT_EQ(partial["complete"], false);
  EXPECT_EQ(std::ranges::count(read_bytes(path), '\n'), 1 + std::ssize(partial["points"]));
  EXPECT_EQ(test::ledge(widths({"--csv", path, "--resume"})).status, 0);
  EXPECT_EQ(read_bytes(path), test::ledge(widths({"--csv", "-"})).out);
}

TEST(Sweep, BadUsageGetsOneMessageBeforeAnyOutput) {
  const std::string model = test::write_scratch("own.yaml", test::ledge({"list", "unet"}).out);
  const std::vector<std::pair<Arguments, std::string>> cases{
      {{"--shard", "3/3"}, "--shard"},
      {{"--jobs", "-1"}, "--jobs"},
      {{"--resume"}, "--csv"},
      {{"--csv", "/no/such/a.csv"}, "cannot be written"},
      {{"--html", "/no/such/a.html"}, "cannot be written"},
      {{"--html", scratch_path("big.html"), "--height", "1:9999"}, "500,000"},
      {{model, "--csv", model}, "is an input"}};
  for (const auto& [arguments, message] : cases) {
    const test::Outcome outcome = sweep(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST(Sweep, ALayersNameStaysText) {
  const std::string csv = scratch_path("named.csv");
  const std::string html = scratch_path("named.html");
  const auto model_with = [](const std::string& name) {
    return test::write_scratch(
        "named.yaml", replace_all(test::ledge({"list", "text_reader"}).out, "name: flatten", "name: '" + name + "'"));
  };
  test::ledge({"sweep", model_with("=cmd(\"a\",1)"), "--width", "800:801", "--csv", csv});
  EXPECT_THAT(read_bytes(csv), HasSubstr(",\"'=cmd(\"\"a\"\",1)\",relayout_matrix,"));
  EXPECT_EQ(test::ledge({"sweep", model_with("=cmd(\"a\",1)"), "--width", "800:801", "--csv", csv, "--resume"}).status,
            0);
  for (const Arguments& command :
       {Arguments{"sweep", "--width", "800:801"}, {"estimate"}, {"compare", "--width", "800,801"}}) {
    Arguments all = command;
    all.insert(all.end(), {model_with("</script><b>"), "--html", html});
    EXPECT_EQ(test::ledge(all).status, 0);
    EXPECT_THAT(read_bytes(html), testing::AllOf(HasSubstr("\\u003c/script>\\u003cb>"), Not(HasSubstr("<b>"))));
  }
}

}  // namespace
}  // namespace ledge::sweep_test
