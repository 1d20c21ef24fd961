// Flash beside SRAM.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::ethos_test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

json estimate(const std::string& model, const std::string& config, const std::string& engine = "analytic") {
  const test::Outcome outcome = test::ledge({"estimate", model, "--config", config, "--engine", engine, "--json"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json::parse(outcome.out);
}

TEST(Ethos, NamesTheFlashWhereItIsTheBound) {
  const test::Outcome outcome =
      test::ledge({"estimate", "small_cnn", "--config=ethos-u55", "--set=off_chip.flash.bandwidth=5MB/s"});
  EXPECT_THAT(outcome.out, HasSubstr("Bound by the memory 'flash' in "));
}

TEST(Ethos, WeightBandwidthBindsASearch) {
  LEDGE_NEEDS_SHARED();
  const json result = estimate("mobilenet_v2", test::shared_file("faults/ethos.yaml"));
  EXPECT_GT(result["latency_ms"]["steady"], 3.4e6 / 0.05e9 * 1e3);  // Its weights, at the flash's rate.
  const auto dense =
      std::ranges::find_if(result["layers"], [](const json& layer) { return layer["name"] == "logits"; });
  EXPECT_EQ((*dense)["roofline"]["bound"], "weight_link");
}

// The figures are Vela's, from benchmarks/ethos.py.
TEST(Ethos, StandsBesideVela) {
  LEDGE_NEEDS_SHARED();
  struct Case {
    const char* model;
    double cycles;
    double sram_kib;
  };
  for (const Case& vela : {Case{"ad01_int8", 266'784, 0.8},
                           {"kws_ref_model", 84'508, 21.3},
                           {"pretrainedResnet_quant", 202'321, 50.6},
                           {"str_ww_ref_model", 58'659, 16},
                           {"vww_96_int8", 360'998, 72.7}}) {
    SCOPED_TRACE(vela.model);
    const std::string model = test::shared_file(std::string("models/public/tiny__") + vela.model + ".tflite.xz");
    const json result = estimate(model, "ethos-u55");
    const double cycles = result["cycles"]["total"];
    EXPECT_EQ(result["operators"]["host"], 0);
    EXPECT_NEAR(cycles, vela.cycles, 0.35 * vela.cycles);
    EXPECT_LE(result["bytes"]["activation_peak_per_tile"], 1024 * vela.sram_kib);
  }
}

}  // namespace
}  // namespace ledge::ethos_test
