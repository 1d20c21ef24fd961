// One chip for several models, and fronts on which every choice costs something.
#include <algorithm>
#include <array>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "support/text.hpp"
#include "support/units.hpp"
#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::designs_test {
namespace {

using Arguments = std::vector<std::string>;
using nlohmann::json;
using test::scratch_path;
using testing::HasSubstr;

test::Outcome two_models(const Arguments& more) {
  Arguments all{"sweep",
                "small_cnn",
                "transformer",
                "--config=systolic-32x32",
                "--set=array.rows=4,16,64",
                "--set=link.bandwidth=0.5GB/s,2GB/s,8GB/s"};
  all.insert(all.end(), more.begin(), more.end());
  return test::ledge(all);
}

json json_of(const test::Outcome& outcome) {
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json::parse(outcome.out);
}

/// The values that a key takes on the front.
std::set<std::string> on_front(const json& sweep, const std::string& key) {
  std::set<std::string> values;
  for (const json& point : sweep["pareto"])
    values.insert(sweep["points"][point.get<int>()]["set"][key].get<std::string>());
  return values;
}

TEST(Designs, AddUpTheirModelsAndTheFrontIsThoseThatNoneBeats) {
  const json sweep = json_of(two_models({"--rates=2000fps,500", "--pareto=load,power,area", "--json"}));
  ASSERT_EQ(sweep["designs"].size(), 9U);
  std::multiset<int> front;
  int overloaded = 0;
  for (const json& design : sweep["designs"]) {
    const json& first = sweep["points"][design["points"][0].get<int>()];
    const json& second = sweep["points"][design["points"][1].get<int>()];
    EXPECT_EQ(first["set"], second["set"]);
    const auto total = [&](const char* key) {
      return 2000 * first.at(json::json_pointer(key)).get<double>() +
             500 * second.at(json::json_pointer(key)).get<double>();
    };
    EXPECT_NEAR(design["load"], total("/latency_ms/steady") / 1e3, 1e-9);
    EXPECT_NEAR(design["power_mw"], total("/energy_pj") / 1e9 + first["leakage_mw"].get<double>(), 1e-6);
    EXPECT_EQ(design["feasible"], design["load"] <= 1);
    overloaded += design["load"] > 1 ? 1 : 0;
    const bool beaten = std::ranges::any_of(sweep["designs"], [&](const json& other) {
      return other != design && other["load"] <= design["load"] && other["power_mw"] <= design["power_mw"] &&
             other["area_mm2"] <= design["area_mm2"];
    });
    EXPECT_EQ(design["on_front"], design["feasible"] && !beaten);
    if (design["on_front"]) front.insert({first["point"].get<int>(), second["point"].get<int>()});
  }
  EXPECT_GT(overloaded, 0);
  EXPECT_GT(front.size(), 2U);
  EXPECT_EQ(sweep["pareto"].get<std::multiset<int>>(), front);
}

TEST(Designs, MeetALimitOnLatencyInEveryModelAndOneOnLoadInAll) {
  const json plain = json_of(two_models({"--rates=100,100", "--json"}));
  const json limited = json_of(two_models({"--rates=100,100", "--where=latency<=0.5ms,load<=5%", "--json"}));
  std::set<bool> outcomes;
  for (std::size_t i = 0; i < 9; ++i) {
    const bool meets = plain["points"][i]["latency_ms"]["steady"] <= 0.5 &&
                       plain["points"][i + 9]["latency_ms"]["steady"] <= 0.5 && plain["designs"][i]["load"] <= 0.05;
    EXPECT_EQ(limited["designs"][i]["feasible"], meets) << i;
    outcomes.insert(meets);
  }
  EXPECT_EQ(outcomes.size(), 2U);
}

TEST(Designs, ComeFromMergedShardsAtAnyRates) {
  const std::string whole = scratch_path("designs.csv");
  Arguments merge{"merge", "--csv", whole};
  for (const char* shard : {"0/2", "1/2"}) {
    merge.push_back(scratch_path(fmt::format("designs-{}.csv", shard[0])));
    const test::Outcome part =
        two_models({"--rates=1,1", "--where=load<=50%", "--shard", shard, "--csv", merge.back()});
    EXPECT_THAT(part.out, HasSubstr("Left out for want of a model's point: 9 designs."));
  }
  ASSERT_EQ(test::ledge(merge).status, 0);
  EXPECT_EQ(json_of(two_models({"--rates=900,30", "--where=load<=50%", "--csv", whole, "--resume", "--json"})),
            json_of(two_models({"--rates=900,30", "--where=load<=50%", "--json"})));
}

TEST(Designs, RefuseRatesThatDoNotMatchTheModels) {
  for (const char* rates : {"--rates=30", "--rates=30,0", "--rates=30,fast", "--rates=1,000,30"}) {
    EXPECT_THAT(two_models({rates}).err, HasSubstr("for each of the 2 models")) << rates;
  }
  EXPECT_THAT(two_models({"--pareto=load,area"}).err, HasSubstr("load needs the calls a second"));
  EXPECT_THAT(two_models({"--rates=1,1", "--width=1:100000"}).err, HasSubstr("the limit with --rates"));
  const std::string plan = scratch_path("rates.yaml");
  std::ofstream(plan) << "models: [unet, small_cnn]\nrates: [30]\n";
  EXPECT_THAT(test::ledge({"sweep", "--plan", plan}).err, HasSubstr("rates.yaml:2"));
}

TEST(Designs, SayThatKeptWeightsWouldHaveToBeShared) {
  EXPECT_THAT(test::ledge({"sweep", "small_cnn", "unet", "--rates=1,1"}).out,
              HasSubstr("its own weights kept on chip"));
}

TEST(Fronts, TradeBandwidthBanksPortsAndDataflow) {
  const json sweep = json_of(
      test::ledge({"sweep", "transformer", "--config=systolic-32x32", "--set=memories.scratchpad.port_width=4",
                   "--set=link.bandwidth=2GB/s,32GB/s", "--set=memories.scratchpad.banks=1,4",
                   "--set=memories.scratchpad.ports=1,2", "--set=array.dataflow=weight_stationary,output_stationary",
                   "--pareto=latency,area,energy", "--json"}));
  for (const char* key :
       {"link.bandwidth", "memories.scratchpad.banks", "memories.scratchpad.ports", "array.dataflow"}) {
    EXPECT_EQ(on_front(sweep, key).size(), 2U) << key;
  }
}

TEST(Fronts, TheDesignStudyTradesBandwidthSramAndArraySize) {
  const std::string plan = (test::source_dir() / "sweeps/examples/design_study.yaml").string();
  const json sweep = json_of(test::ledge({"sweep", "--plan", plan, "--json"}));
  std::vector<std::array<double, 3>> front;
  for (const json& design : sweep["designs"]) {
    if (!design["on_front"]) continue;
    EXPECT_LE(design["area_mm2"], 8);
    EXPECT_LE(design["load"], 0.8);
    const json& keys = sweep["points"][design["points"][0].get<int>()]["set"];
    const auto value = [&](const char* key, Unit unit) { return parse_quantity(keys[key].get<std::string>(), unit); };
    front.push_back({value("array.rows", Unit::none) * value("array.columns", Unit::none),
                     value("memories.scratchpad.size", Unit::bytes), value("link.bandwidth", Unit::bytes_per_second)});
  }
  // For any two of the three, some design has more of one than another design, and less of the other.
  for (const auto& pair : {std::pair{0, 1}, {0, 2}, {1, 2}}) {
    EXPECT_TRUE(std::ranges::any_of(front,
                                    [&](const auto& one) {
                                      return std::ranges::any_of(front, [&](const auto& other) {
                                        return one[pair.first] > other[pair.first] &&
                                               one[pair.second] < other[pair.second];
                                      });
                                    }))
        << pair.first << " against " << pair.second;
  }
}

TEST(Fronts, ARiseWithMoreMemoryIsLaidToTheVendorsRule) {
  LEDGE_NEEDS_SHARED();
  const json sweep = json_of(test::ledge({"sweep", test::shared_file("models/zoo/densenet121_224.tflite.xz"),
                                          "--set=memories.activations.size=56KiB,64KiB,88KiB", "--json"}));
  EXPECT_THAT(sweep["findings"][0]["message"].get<std::string>(), HasSubstr("The vendor's rule causes that"));
  const json falls = json_of(test::ledge({"sweep", test::shared_file("models/zoo/densenet121_224.tflite.xz"),
                                          "--set=memories.activations.size=64KiB,88KiB", "--json"}));
  EXPECT_THAT(falls["findings"][0]["message"].get<std::string>(), testing::Not(HasSubstr("vendor's rule")));
}

}  // namespace
}  // namespace ledge::designs_test
