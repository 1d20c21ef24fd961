#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::test::warnings_test {
namespace {

using Words = std::vector<std::string>;

int count(std::string_view text, std::string_view phrase) {
  int found = 0;
  for (std::size_t at = text.find(phrase); at != std::string_view::npos; at = text.find(phrase, at + 1)) ++found;
  return found;
}

std::string batched_model(std::string_view name = "batched.csv") {
  return write_scratch(name, "Layer,H,W,R,S,C,M,Stride,Batch\na,8,8,3,3,5,1,1,2,\n");
}

std::string compiled_file() { return (source_dir() / "tests/fuzz/seeds/compiled.tflite").string(); }

/// Every command that reads a model, in each of its modes, with `model` among its inputs.
std::vector<Words> commands_on(const std::string& model) {
  return {{"estimate", model},
          {"estimate", "small_cnn", model},
          {"estimate", model, "--segments", "1"},
          {"sweep", model, "--batch", "1:2"},
          {"explain", model, "--batch", "1", "2"},
          {"explain", "small_cnn", model},
          {"compare", "small_cnn", model},
          {"advise", model, "--width", "8:9"},
          {"advise", "small_cnn", model},
          {"check", model, "--mapping", write_scratch("free.yaml", "stages: []")},
          {"check", model, "--against", compiled_file()},
          {"calibrate", write_scratch("times.csv", "model,latency_ms\n" + model + ",1\n" + model + ",1.1\n")}};
}

std::vector<Words> commands_on_hardware() {
  std::vector<Words> commands = commands_on("small_cnn");
  commands.insert(commands.end(), {{"inspect", compiled_file()}, {"array", "2x2x2"}, {"config", "show"}});
  return commands;
}

void expect_warned_once(const std::vector<Words>& commands, const Words& flags, std::string_view phrase) {
  for (Words command : commands) {
    command.insert(command.end(), flags.begin(), flags.end());
    const Outcome outcome = ledge(command);
    EXPECT_EQ(count(outcome.err, phrase), 1) << testing::PrintToString(command) << '\n' << outcome.err;
    EXPECT_THAT(outcome.err, testing::StartsWith("ledge: warning: "));
  }
}

TEST(Warnings, EveryCommandGivesThoseOfAModel) {
  expect_warned_once(commands_on(batched_model()), {}, "batched.csv:2: the batch column is ignored");
}

TEST(Warnings, EveryCommandGivesThoseOfAHardwareFile) {
  const std::string config = write_scratch(
      "ramulator.cfg",
      "[a]\nArrayHeight: 8\nArrayWidth: 8\nIfmapSramSzkB: 4\nFilterSramSzkB: 4\nOfmapSramSzkB: 4\nDataflow: ws\n"
      "UseRamulatorTrace: true\n");
  expect_warned_once(commands_on_hardware(), {"-c", config}, "UseRamulatorTrace is not modelled");
}

TEST(Warnings, EveryCommandNamesAKeyWithoutEffect) {
  expect_warned_once(commands_on_hardware(), {"-c", "coral-usb", "--set", "array.dataflow=output_stationary"},
                     "array.dataflow has no effect");
}

TEST(Warnings, EveryCommandNamesAFlagWithoutEffect) {
  std::vector<Words> commands = commands_on("small_cnn");
  std::erase_if(commands, [](const Words& command) { return command[0] == "calibrate"; });  // It has no such flag.
  expect_warned_once(commands, {"--objective", "energy"}, "--objective has no effect");
}

TEST(Warnings, BothSidesOfAnExplanationAreHeard) {
  const Outcome outcome = ledge({"explain", batched_model("a.csv"), batched_model("b.csv")});
  EXPECT_THAT(outcome.err, testing::AllOf(testing::HasSubstr("a.csv:2"), testing::HasSubstr("b.csv:2")));
}

TEST(Warnings, CleanInputsGiveNone) {
  for (const Words& command : commands_on_hardware()) EXPECT_EQ(count(ledge(command).err, "warning"), 0) << command[0];
}

}  // namespace
}  // namespace ledge::test::warnings_test
