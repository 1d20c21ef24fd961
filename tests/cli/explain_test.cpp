#include <nlohmann/json.hpp>

#include "support/text.hpp"
#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::explain_test {
namespace {

using Arguments = std::vector<std::string>;
using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;

json run_json(Arguments arguments) {
  arguments.emplace_back("--json");
  const test::Outcome outcome = test::ledge(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json::parse(outcome.out);
}

void expect_causes_add_up(const json& difference) {
  EXPECT_FALSE(difference["causes"].empty());
  for (const auto& [key, whole] : difference["delta"].items()) {
    std::int64_t sum = 0;
    for (const json& cause : difference["causes"]) sum += cause["delta"].at(key).get<std::int64_t>();
    EXPECT_EQ(sum, whole) << key;
  }
}

TEST(Explain, NamesTheLayerAndTheRuleOfTheStandInsCliff) {
  const json result = run_json({"explain", "text_reader", "--width", "800", "801"});
  const json& cause = result["causes"][0];
  EXPECT_EQ(json::array({cause["layer"], cause["op"], cause["rule"]}),
            json::array({"flatten", "RESHAPE", "relayout_matrix"}));
  EXPECT_EQ(result["delta"]["compiled_file"], result["after"]["bytes"]["compiled_file"].get<std::int64_t>() -
                                                  result["before"]["bytes"]["compiled_file"].get<std::int64_t>());
  EXPECT_FALSE(result["after"]["activation_peak"]["tensors"].empty());
  EXPECT_THAT(test::ledge({"explain", "text_reader", "--width", "800", "801"}).out,
              AllOf(HasSubstr("RESHAPE 'flatten'"), HasSubstr("1x12x1x801")));
}

TEST(Explain, CausesAddUpForEveryKindOfPair) {
  for (const Arguments& pair : {Arguments{"unet", "--height", "128", "512"},
                                {"unet", "--input", "1x64x64x3", "1x72x64x3"},
                                {"unet", "small_cnn"},
                                {"unet", "--clock", "std,max"},
                                {"unet", "--config", "coral-usb,coral-pcie"},
                                {"resnet50", "--config", "coral-usb", "systolic-32x32"},
                                {"resnet50", "--set", "clock=250MHz,500MHz"},
                                {"small_cnn", "--size", "32", "48", "--engine", "systemc"}}) {
    Arguments arguments{"explain"};
    arguments.insert(arguments.end(), pair.begin(), pair.end());
    SCOPED_TRACE(pair[1]);
    expect_causes_add_up(run_json(arguments));
  }
}

TEST(Explain, AMatrixThatPushesWeightsOutOfTheCacheIsTheOriginOfThat) {
  const std::string model = test::write_scratch("pushed.yaml", R"(
input: 1x1x800x12
layers:
  - {op: transpose, order: [0, 3, 1, 2]}
  - {op: flatten, name: flatten}
  - {op: dense, units: 8}
  - {op: dense, units: 2048}
  - {op: dense, name: wide, units: 2048}
)");
  const json effects = run_json({"explain", model, "--width", "600", "661"})["knock_ons"];
  ASSERT_EQ(effects.size(), 1U);
  EXPECT_EQ(effects[0]["kind"], "left_cache");
  EXPECT_THAT(effects[0]["message"].get<std::string>(), AllOf(HasSubstr("'wide'"), HasSubstr("RESHAPE 'flatten'")));
}

TEST(Explain, Yolov8sInstructionsAt224AndItsSpillAt640) {
  LEDGE_NEEDS_SHARED();
  const std::string model = test::shared_file("coral/corpus/yolo_anchor_free/yolov8n_320x320.tflite.xz");
  const json smaller = run_json({"explain", model, "--size", "320", "224"});
  EXPECT_GT(smaller["delta"]["instructions"], 0);
  EXPECT_THAT(smaller["summary"][0].get<std::string>(), AllOf(HasSubstr("less arithmetic"), HasSubstr("uneven split")));
  const json larger = run_json({"explain", model, "--size", "320", "640"});
  EXPECT_THAT(larger["summary"].dump(), HasSubstr("The tensor is '"));
  expect_causes_add_up(larger);
}

TEST(Explain, NeedsExactlyTwoThings) {
  EXPECT_THAT(test::ledge({"explain", "unet"}).err, HasSubstr("two things"));
  EXPECT_THAT(test::ledge({"explain", "unet", "--width", "8,16,24"}).err, HasSubstr("ledge sweep"));
  EXPECT_EQ(test::ledge({"explain", "unet", "--width", "64", "65"}).status, 2);
}

TEST(Compare, SetsEachModelsConfigsAgainstItsFirst) {
  const json result = run_json({"compare", "small_cnn", "unet", "--config", "coral-usb", "--config", "systolic-32x32"});
  ASSERT_EQ(result["points"].size(), 4U);
  ASSERT_EQ(result["differences"].size(), 2U);
  const json& difference = result["differences"][1];
  EXPECT_EQ(difference["from"], 2);
  EXPECT_EQ(difference["to"], 3);
  expect_causes_add_up(difference);
  for (const char* key : {"energy_pj", "area_mm2"}) {
    double sum = result["points"][2].at(key);
    for (const json& part : difference["parts"]) sum += part[key].get<double>();
    EXPECT_NEAR(sum / result["points"][3][key].get<double>(), 1, 1e-9) << key;
  }
}

TEST(Compare, APointThatCannotWorkSpoilsNoOther) {
  const test::Outcome outcome = test::ledge({"compare", "unet", "--size", "63,64,72"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("size=63 cannot work"), HasSubstr("size=72 against coral-usb size=64")));
  EXPECT_EQ(test::ledge({"compare", "unet"}).status, 2);
}

}  // namespace
}  // namespace ledge::explain_test
