// What a page shows in parts adds up to the totals.
#include "analysis/profile.hpp"
#include "configs/load.hpp"
#include "tests/files.hpp"

namespace ledge::test {
namespace {

void expect_parts_add_up(const Evaluation& evaluation) {
  Nanoseconds time = 0;
  Bytes file = 0;
  for (const RuleShare& share : shares_by_rule(evaluation)) {
    time += share.time;
    file += share.file_bytes;
  }
  EXPECT_EQ(time, evaluation.estimate.steady_latency());
  EXPECT_EQ(file, evaluation.program.has_file() ? evaluation.summary().amounts.compiled_file() : 0);

  LayerTime all;
  for (const LayerTime& layer : times_by_layer(evaluation)) {
    EXPECT_GE(layer.link, 0);
    all.compute += layer.compute;
    all.host += layer.host;
  }
  EXPECT_EQ(all.host, evaluation.estimate.host_time);
  const auto rounding = static_cast<double>(evaluation.estimate.layers.size());
  EXPECT_NEAR(all.compute, evaluation.estimate.compute_time, rounding);
}

TEST(Shares, AddUpOnEveryKindOfHardware) {
  for (const char* name : {"text_reader", "transformer", "unet"}) {
    for (const char* preset : {"coral-usb", "gemmini", "nvdla"}) {
      SCOPED_TRACE(std::string(name) + " on " + preset);
      const Model model = load_model(name);
      const Hardware hardware = load_hardware(preset);
      expect_parts_add_up(evaluate(model, {}, hardware));
    }
  }
}

TEST(Shares, StartWithTheCacheWhereAMatrixNoLongerFitsIt) {
  const Model model = load_model("text_reader");
  const Hardware hardware = load_hardware("coral-usb");
  const Evaluation evaluation = evaluate(model, {.width = 1277}, hardware);
  const RuleShare leading = shares_by_rule(evaluation).front();
  EXPECT_EQ(leading.rule, Rule::cache_capacity);
  EXPECT_EQ(evaluation.graph().operators[leading.layer].name, "flatten");
}

}  // namespace
}  // namespace ledge::test
