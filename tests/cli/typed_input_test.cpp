// Files and flags as people really save and type them.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "support/text.hpp"
#include "support/unicode.hpp"
#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::test::typed_input_test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

nlohmann::json json_of(Words words) {
  words.emplace_back("--json");
  const Outcome outcome = ledge(words);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return nlohmann::json::parse(outcome.out);
}

TEST(TypedInput, ScaleSim1NamesItsMemoriesWithoutAUnit) {
  const std::string old =
      "ArrayHeight: 8\nArrayWidth: 8\nDataflow: ws\nIfmapSramSz: 4\nFilterSramSz: 2\nOfmapSramSz: 1\n";
  const auto cycles = [](const std::string& text) {
    return json_of({"estimate", "small_cnn", "-c", write_scratch("version.cfg", text)})["layers"];
  };
  EXPECT_EQ(cycles(old), cycles(replace_all(old, "Sz", "SzkB")));
}

TEST(TypedInput, CalibrateReadsColumnsWithUnitsAndNamesTheRest) {
  const std::string rows = "mobilenet_v2,14.0,640,480,a\nmobilenet_v2,7.4,448,448,b\n#unet,2.4,224,224,c\n";
  const Outcome plain = ledge({"calibrate", write_scratch("px.csv", "model,latency_ms,width,height,host\n" + rows)});
  const Outcome titled =
      ledge({"calibrate", write_scratch("px.csv", "Model,Latency (ms),Width (px),height_px,host\n" + rows)});
  EXPECT_EQ(titled.status, 0);
  EXPECT_EQ(titled.out, plain.out);
  EXPECT_THAT(titled.err, AllOf(HasSubstr("no use is made of 'host';"), HasSubstr("px.csv:4: a row that starts")));
}

TEST(TypedInput, TimedLayersWithATotalOrGroupedDigitsAreQuestioned) {
  const auto errors = [](const std::string& rows) {
    return ledge({"calibrate", write_scratch("timed.csv", "layer;M;K;N;cycles\n" + rows), "-c", "gemmini"}).err;
  };
  EXPECT_THAT(errors("a;64;64;64;2.100\n"), HasSubstr("without thousands separators"));
  EXPECT_THAT(errors("a;64;64;64;2100.5\nTotal;64;64;64;2100\n"),
              HasSubstr("timed.csv:3: this row looks like a total"));
}

TEST(TypedInput, ALayerThatLooksLikeACommentIsReported) {
  const std::string table = "Layer,M,N,K\n# a \"remark, 1\na,2,3,4\n";
  EXPECT_EQ(ledge({"estimate", write_scratch("hash.csv", table)}).err, "");
  EXPECT_THAT(ledge({"estimate", write_scratch("hash.csv", table + "#1,2,3,4\n")}).err, HasSubstr("hash.csv:4"));
  EXPECT_EQ(json_of({"estimate", write_scratch("hash.csv", table + "\"#1\",2,3,4\n")})["macs"], 48);
}

TEST(TypedInput, ACutNamesATensorWithAComma) {
  const std::string model = write_scratch(
      "comma.yaml", "input: 1x8x8x1\nlayers: [{op: conv, name: 'a,b', filters: 4}, {op: conv, filters: 4}]");
  EXPECT_EQ(json_of({"estimate", model, "--cut", "a\\,b"})["operators"]["host"], 1);
  EXPECT_THAT(ledge({"estimate", model, "--cut", "a,b"}).err, HasSubstr("'\\,'"));
}

TEST(TypedInput, ASizeMayBeWidthByHeight) {
  for (const char* command : {"estimate", "sweep", "advise"}) {
    EXPECT_EQ(json_of({command, "small_cnn", "--size", "64x48"}),
              json_of({command, "small_cnn", "--width", "64", "--height", "48"}));
  }
  EXPECT_THAT(ledge({"explain", "small_cnn", "--size", "64x48", "32×24"}).out, HasSubstr("32×24"));
  EXPECT_THAT(ledge({"sweep", "small_cnn", "--size", "64x48,32x24"}).err, HasSubstr("--width and --height"));
}

TEST(TypedInput, AThousandsSeparatorIsQuestioned) {
  for (const char* command : {"estimate", "sweep", "explain", "advise"}) {
    const Outcome outcome = ledge({command, "small_cnn", "--width", "1,024"});
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_THAT(outcome.err, HasSubstr("did you mean 1024?"));
  }
  EXPECT_THAT(ledge({"sweep", "small_cnn", "--set", "clock=1,000MHz"}).err, HasSubstr("did you mean 1000MHz?"));
  EXPECT_THAT(ledge({"sweep", "small_cnn", "--width", "1,280"}).err, HasSubstr("did you mean 1280?"));
  EXPECT_THAT(ledge({"sweep", "small_cnn", "--width", "96,128", "--batch", "1,128"}).err, Not(HasSubstr("mean")));
}

TEST(TypedInput, BothMusAreMicro) {
  const auto latency = [](const std::string& value) {
    return json_of({"estimate", "small_cnn", "--set", "link.latency=" + value})["latency_ms"];
  };
  EXPECT_EQ(latency("500\u03BCs"), latency("0.5ms"));
  EXPECT_EQ(latency("500\u00B5s"), latency("0.5ms"));
}

TEST(TypedInput, NoOutputHoldsControlsOrBrokenCharacters) {
  const std::string odd = std::string("a\xC2\x9B") + std::string{'\xE2', '\x80', '\xAE'} + "z\xE9";
  const std::string model = write_scratch(
      odd + ".yaml",
      fmt::format("input: 1x32x32x3\nlayers: [{{op: conv, name: {0}, filters: 4}}, {{op: custom, code: {0}}}]", odd));
  const std::string chip = write_scratch(odd + ".hw.yaml", "extends: gemmini\ndescription: " + odd);
  const std::string mapping = scratch_path("odd.map.yaml");
  ASSERT_EQ(ledge({"estimate", model, "-c", chip, "--emit-mapping", mapping}).status, 0);
  for (Words words : {Words{"estimate", model, "--layers"},
                      {"estimate", model, "--json"},
                      {"estimate", model, "--emit-mapping", "-"},
                      {"estimate", model, "--engine", "systemc", "--trace", "-"},
                      {"schedule", model},
                      {"check", model, "--mapping", mapping},
                      {"sweep", model, "--width", "32:34", "--csv", "-"},
                      {"sweep", model, "--width", "32:34", "--json"},
                      {"sweep", model, "--width", "32:34"},
                      {"explain", model, "--width", "32", "33"},
                      {"compare", model, "small_cnn"},
                      {"advise", model, "--width", "32:34"},
                      {"config", "show"}}) {
    if (words[0] != "config") words.emplace_back("-c");
    words.push_back(chip);
    const Outcome outcome = ledge(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out + outcome.err, escape_unicode_controls(outcome.out + outcome.err));
  }
  EXPECT_EQ(json_of({"estimate", model})["layers"][0]["name"], valid_utf8(odd));
  EXPECT_EQ(printable(odd + "\xED\xA0\x80é😀"), "a\\u009b\\u202ez\uFFFD\uFFFD\uFFFD\uFFFDé😀");
}

TEST(TypedInput, AMappingMayBeLongerThanOtherText) {
  const std::string mapping = scratch_path("long.map.yaml");
  ASSERT_EQ(ledge({"estimate", "small_cnn", "-c", "gemmini", "--emit-mapping", mapping}).status, 0);
  write_scratch("long.map.yaml", read_bytes(mapping) + '#' + std::string(5 << 20, '-'));
  EXPECT_EQ(ledge({"check", "small_cnn", "-c", "gemmini", "--mapping", mapping}).status, 0);
}

TEST(TypedInput, ALongChainOfFilesIsNoCircle) {
  std::string last = "gemmini";
  for (int file = 1; file <= 18; ++file)
    last = write_scratch(fmt::format("chain{}.yaml", file), fmt::format("extends: {}", last));
  EXPECT_THAT(ledge({"config", "show", last}).err, HasSubstr("more than 16 files"));
  EXPECT_EQ(ledge({"config", "show", scratch_path("chain12.yaml")}).status, 0);
}

TEST(TypedInput, APrintedPresetIsKnownWithoutItsDescription) {
  const std::string printed = ledge({"config", "show", write_scratch("bare.yaml", "extends: coral-usb")}).out;
  const std::string copy = write_scratch("copy.yaml", printed);
  EXPECT_EQ(ledge({"estimate", "small_cnn", "-c", copy}).err, "");
  EXPECT_THAT(ledge({"estimate", "small_cnn", "-c", copy, "--set", "array.dataflow=input_stationary"}).err,
              HasSubstr("array.dataflow has no effect"));
}

TEST(Caveats, ComeBeforeTheFigures) {
  const std::string model = write_scratch("custom.yaml", "input: 1x8x8x3\nlayers: [{op: custom, code: Mystery}]");
  const std::string said = "The arithmetic of Mystery";
  const std::string text = ledge({"estimate", model}).out;
  EXPECT_LT(text.find(said), text.find("Operators on"));
  EXPECT_EQ(json_of({"estimate", model})["caveats"][0]["kind"], "work_left_out");
  EXPECT_TRUE(json_of({"estimate", "small_cnn"})["caveats"].empty());
  for (const char* command : {"estimate", "sweep", "compare"}) {
    const Outcome page = ledge({command, model, "-c", command[0] == 'e' ? "gemmini" : "gemmini,nvdla", "--html", "-"});
    EXPECT_THAT(page.out, HasSubstr(said)) << command;
    EXPECT_THAT(page.err, HasSubstr(said)) << command;
  }
}

}  // namespace
}  // namespace ledge::test::typed_input_test
