// Whether the vendor's compiler finishes, and what differs between its versions.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::test::verdict_test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

json estimate(const std::string& model, std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {"estimate", model, "--json"});
  const Outcome outcome = ledge(flags);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json::parse(outcome.out);
}

std::string model_of(std::string_view input, std::string_view layers) {
  return write_scratch("verdict.yaml", fmt::format("input: {}\nlayers: [{}]", input, layers));
}

std::string after_conv(std::string_view layers) {
  return model_of("1x8x8x8", fmt::format("{{op: conv, filters: 8, kernel: 1}}, {}", layers));
}

std::string verdict(const json& report) {
  const auto compiles = report["compiles"].get<std::string>();
  return compiles == "likely" ? compiles : compiles + ": " + report["compiles_cause"]["rule"].get<std::string>();
}

TEST(Verdict, WhatIsTooNewRejectsTheFileAndWhatIsOnlyUnsupportedDoesNot) {
  EXPECT_EQ(verdict(estimate(after_conv("{op: gelu}"))), "fails: unreadable_operator");
  EXPECT_EQ(verdict(estimate(after_conv("{op: exp, version: 2}"))), "fails: unreadable_version");
  EXPECT_EQ(verdict(estimate(after_conv("{op: quantize, version: 3}"))), "fails: unreadable_version");
  for (const char* layer : {"{op: exp}", "{op: add, constant: 1, version: 4}"}) {
    const json report = estimate(after_conv(layer));
    EXPECT_EQ(verdict(report), "likely");
    EXPECT_EQ(report["layers"][1]["placement"], "host");
  }
  EXPECT_EQ(verdict(estimate(after_conv("{op: gelu}"), {"-c", "gemmini"})), "likely");
}

TEST(Verdict, NamesEveryKindOfOperatorThatCannotBeRead) {
  const std::string text = ledge({"estimate", after_conv("{op: gelu}, {op: exp, version: 2}")}).out;
  EXPECT_THAT(text, HasSubstr("GELU is newer than the compiler"));
  EXPECT_THAT(text, HasSubstr("This EXP is version 2"));
}

TEST(Verdict, OlderCompilersReadAndMapLess) {
  const std::vector<std::string> old{"--set", "compiler.version=15"};
  EXPECT_EQ(verdict(estimate(after_conv("{op: relu, version: 3}"))), "likely");
  EXPECT_EQ(verdict(estimate(after_conv("{op: relu, version: 3}"), old)), "fails: unreadable_version");
  const std::string transposed = after_conv("{op: transpose, order: [0, 3, 1, 2]}");
  EXPECT_EQ(estimate(transposed)["operators"]["host"], 0);
  EXPECT_EQ(estimate(transposed, old)["layers"][1]["reason"], "older_compiler");
  EXPECT_THAT(ledge({"estimate", "small_cnn", "--set", "compiler.version=14", "--set", "relayout.block=64"}).err,
              HasSubstr("relayout.block has no effect"));
}

TEST(Verdict, ACompositeIsTooNewThoughItsBodyIsPriced) {
  LEDGE_NEEDS_SHARED();
  const json report = estimate(shared_file("faults/composite.tflite"));
  EXPECT_EQ(verdict(report), "fails: unreadable_operator");
  EXPECT_THAT(report["compiles_cause"].dump(), HasSubstr("STABLEHLO_COMPOSITE"));
}

TEST(Verdict, AnOpenBatchIsADoubtOnlyWithShapesThatFollowFromIt) {
  LEDGE_NEEDS_SHARED();
  EXPECT_EQ(verdict(estimate(shared_file("models/verdicts/digits_conv.tflite.xz"))), "at_risk: open_batch");
  EXPECT_EQ(verdict(estimate(shared_file("models/verdicts/digits_dense.tflite.xz"))), "likely");
  EXPECT_EQ(verdict(estimate(shared_file("models/cases/resize_add_batch_none.tflite"))), "likely");
}

TEST(Verdict, TheHeadOfAnSsdCompilesAndThatOfYoloAt352MayNot) {
  const auto head = [](std::string_view input, int filters, int classes) {
    const std::string layers =
        fmt::format("{{op: conv, filters: {}, kernel: 1}}, {{op: reshape, shape: [1, -1, {}]}}", filters, classes);
    return verdict(estimate(model_of(input, layers)));
  };
  EXPECT_EQ(head("1x19x19x64", 273, 91), "likely");
  EXPECT_EQ(head("1x22x22x64", 255, 85), "at_risk: uneven_regather");
}

TEST(Verdict, SaysWhenNothingRunsOnTheChip) {
  const std::string floats =
      write_scratch("floats.yaml", "type: float32\ninput: 1x8x8x8\nlayers: [{op: conv, filters: 8, kernel: 1}]");
  EXPECT_THAT(ledge({"estimate", floats}).out, HasSubstr("nothing runs on the chip"));
  EXPECT_THAT(ledge({"estimate", floats, "--max-latency", "1s"}).err, HasSubstr("nothing of it runs on the chip"));
  EXPECT_THAT(ledge({"estimate", floats, "--assume-quantized"}).out, Not(HasSubstr("nothing runs")));
}

TEST(Compiler14, GivesTheFourReportedFilesForTheExample) {
  constexpr double kMiB = 1024 * 1024;
  for (const auto& [width, reported] : {std::pair{"800", 464.94 * 1024}, std::pair{"801", 4.70 * kMiB},
                                        std::pair{"802", 4.71 * kMiB}, std::pair{"1600", 1.58 * kMiB}}) {
    const json report = estimate("width_801", {"--width", width, "--set", "compiler.version=14"});
    EXPECT_NEAR(report["bytes"]["compiled_file"].get<double>(), reported, 0.05 * reported) << width;
  }
}

TEST(Compiler14, StoresTheReportedFlattenWhole) {
  const std::string flatten = model_of("1x1x180x1", "{op: conv, filters: 27, kernel: 1}, {op: flatten}");
  EXPECT_NEAR(estimate(flatten, {"--set", "compiler.version=14"})["bytes"]["streamed_parameters"].get<double>(),
              23.40 * 1024 * 1024, 0.01 * 1024 * 1024);
  EXPECT_THAT(estimate(flatten)["assumptions"].dump(), HasSubstr("split into blocks"));
  EXPECT_THAT(estimate("text_reader", {"--width", "801"})["assumptions"].dump(), HasSubstr("split into blocks"));
}

}  // namespace
}  // namespace ledge::test::verdict_test
