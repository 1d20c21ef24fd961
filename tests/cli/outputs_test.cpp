// No command loses a user's file.
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <future>
#include <utility>

#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::outputs_test {
namespace {

namespace fs = std::filesystem;
using test::read_bytes;
using test::scratch_path;
using test::write_scratch;
using testing::HasSubstr;
using Arguments = std::vector<std::string>;

constexpr std::string_view kModel = "input: 1x8x8x4\nlayers: [{op: conv, filters: 4, kernel: 1}]\n";

/// The last argument is the output, which must be left as it was.
void expect_refusal(const Arguments& arguments, const std::string& message) {
  SCOPED_TRACE(testing::PrintToString(arguments));
  const std::string before = read_bytes(arguments.back());
  const test::Outcome outcome = test::ledge(arguments);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr(message));
  EXPECT_EQ(read_bytes(arguments.back()), before);
}

std::string measurements() {
  write_scratch("measured.yaml", kModel);
  return write_scratch("measured.csv",
                       "model,latency_ms,size\nmeasured.yaml,1,8\nmeasured.yaml,2,64\nmeasured.yaml,9,256\n");
}

/// Each command that writes a file, up to the flag that names it.
std::vector<Arguments> writers(const std::string& model, const std::string& config) {
  return {{"estimate", model, "-c", config, "--html"},
          {"estimate", model, "-c", config, "--trace"},
          {"estimate", model, "-c", config, "--emit-mapping"},
          {"compare", model, "small_cnn", "-c", config, "--html"},
          {"sweep", model, "-c", config, "--width", "8:9", "--csv"},
          {"sweep", model, "-c", config, "--width", "8:9", "--html"},
          {"array", "2x2x2", "-c", config, "--vcd"}};
}

Arguments operator+(Arguments arguments, const std::string& last) {
  arguments.push_back(last);
  return arguments;
}

TEST(Outputs, NoCommandOverwritesAnInputOrAModel) {
  const std::string model = write_scratch("mine.yaml", kModel);
  const std::string unused = write_scratch("unused.yaml", kModel);
  const std::string parent = write_scratch("parent.yaml", "extends: gemmini");
  const std::string config = write_scratch("child.yaml", "extends: parent.yaml");
  for (const Arguments& writer : writers(model, config)) {
    for (const std::string& path : {model, unused, parent, config}) expect_refusal(writer + path, "overwritten");
  }
  expect_refusal({"calibrate", measurements(), "-o", scratch_path("measured.yaml")}, "is a model");
  // These are of the kind that the command writes.
  expect_refusal({"calibrate", measurements(), "-c", config, "-o", parent}, "is an input");
  const std::string mapping = write_scratch("given.yaml", "stages: []");
  expect_refusal({"estimate", model, "-c", config, "--mapping", mapping, "--emit-mapping", mapping}, "is an input");
}

TEST(Outputs, EachReplacesItsOwnEarlierOutputAndKeepsItsMode) {
  const std::string shard = scratch_path("only_shard.csv");
  ASSERT_EQ(test::ledge({"sweep", "small_cnn", "--width", "64:65", "--shard", "0/1", "--csv", shard}).status, 0);
  std::vector<Arguments> all = writers(write_scratch("mine.yaml", kModel), "gemmini");
  all.push_back({"calibrate", measurements(), "-o"});
  all.push_back({"merge", shard, "--csv"});
  for (const Arguments& writer : all) {
    SCOPED_TRACE(testing::PrintToString(writer));
    for (const char* name : {"rewritten.yaml", "rewritten.csv"}) {
      const std::string path = scratch_path(name);
      ASSERT_EQ(test::ledge(writer + path).status, 0);
      constexpr fs::perms kPrivate = fs::perms::owner_read | fs::perms::owner_write;
      fs::permissions(path, kPrivate);
      const test::Outcome again = test::ledge(writer + path);
      EXPECT_EQ(again.status, 0) << again.err;
      EXPECT_EQ(fs::status(path).permissions(), kPrivate);
      EXPECT_EQ(test::ledge(writer + "-").out, read_bytes(path));
      fs::remove(path);
    }
  }
  EXPECT_FALSE(fs::exists("-"));
  expect_refusal({"merge", shard, "--csv", shard}, "is an input");
}

TEST(Outputs, TwoCannotShareAFileOrTheStandardOutput) {
  const std::string path = write_scratch("shared.out", "old");
  expect_refusal({"estimate", "small_cnn", "--trace", path, "--html", path}, "are one file");
  expect_refusal({"sweep", "small_cnn", "--csv", path, "--html", path}, "are one file");
  for (const Arguments& arguments : {Arguments{"estimate", "small_cnn", "--json", "--html", "-"},
                                     Arguments{"sweep", "small_cnn", "--csv", "-", "--html", "-"}}) {
    EXPECT_THAT(test::ledge(arguments).err, HasSubstr("both write to the standard output"));
  }
}

TEST(Outputs, ASweepCannotResumeAFileThatAnotherIsWriting) {
  const Arguments sweep{"sweep", "small_cnn",          "--width", "64:67", "-j", "1", "--resume",
                        "--csv", scratch_path("k.csv")};
  std::ostringstream out;
  bool tried = false;
  // The first sweep asks this before each point, while it has the file.
  const auto try_second = [&] {
    if (!std::exchange(tried, true)) std::async(std::launch::async, expect_refusal, sweep, "another run").get();
    return false;
  };
  const Console console{.out = out, .err = out, .cancelled = try_second};
  EXPECT_EQ(run_command_line(sweep, console), 0);
  EXPECT_TRUE(tried);
  EXPECT_EQ(std::ranges::count(read_bytes(sweep.back()), '\n'), 5);
}

TEST(Outputs, AWriteThatFailsHalfWayLeavesTheOldFile) {
  const std::string path = write_scratch("torn.vcd", "old");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{10'000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const test::Outcome outcome = test::ledge({"array", "16x16x16", "--vcd", path});
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("cannot be written"));
  EXPECT_EQ(read_bytes(path), "old");
}

}  // namespace
}  // namespace ledge::outputs_test
