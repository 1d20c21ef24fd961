// The commands of docs/how-to/coral-questions.md, one test each, in its order.
#include "tests/cli/advice.hpp"

namespace ledge::test::questions_test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr double kMiB = 1 << 20;

Json ask(const std::string& command, const std::string& model, std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {command, question(model)});
  return run_json(flags);
}

double parameters(const Json& figures) {
  return figures.at("bytes").at("cached_parameters").get<double>() +
         figures.at("bytes").at("streamed_parameters").get<double>();
}

Json layer(const Json& estimate, const std::string& name) { return where(estimate.at("layers"), "name", name); }

TEST(Question, WhichWidthsAreCheap) {
  const Json advice = ask("advise", "one_channel", {"--width", "32:5000", "--near", "801"});
  EXPECT_GT(parameters(layer(advice["baseline"], "flatten")), 2 * kMiB);
  ASSERT_EQ(advice["sizes"]["best_near"].size(), 6);
  for (const Json& size : advice["sizes"]["best_near"]) EXPECT_EQ(size["extent"].get<int>() % 4, 0);
}

TEST(Question, WhyTheCompiledFileIsSoLarge) {
  const Json advice = ask("advise", "flatten_30");
  EXPECT_GT(parameters(layer(advice["baseline"], "flatten")), 2 * kMiB);
  EXPECT_EQ(change(advice, "pad_channels")["to"], 32);
  EXPECT_EQ(change(advice, "cut")["command"], "edgetpu_compiler -s -i features flatten_30.tflite");
}

TEST(Question, WhyAnotherCompilerVersionGivesAnotherSize) {
  const Json difference = ask("explain", "signal", {"--set", "compiler.version=14,16"});
  EXPECT_EQ(difference["causes"][0]["layer"], "flatten");
  EXPECT_LT(difference["delta"]["compiled_file"], -10 * kMiB);
  EXPECT_GT(parameters(layer(ask("estimate", "signal"), "flatten")), 2 * kMiB);
}

TEST(Question, WhyAnUnrolledRnnExplodes) {
  const Json estimate = ask("estimate", "unrolled");
  EXPECT_NEAR(parameters(estimate) / 28, 0.77 * kMiB, 0.02 * kMiB);
  EXPECT_GT(estimate["bytes"]["streamed_parameters"], 10 * kMiB);
}

TEST(Question, WhyLatencyOutgrowsThePixels) {
  const Json advice = run_json({"advise", "unet", "--width", "1152"});
  EXPECT_GT(steady_ms(advice["baseline"]), 9 * steady_ms(run_json({"estimate", "unet"})));
  EXPECT_GT(advice["baseline"]["latency_ms"]["link"], advice["baseline"]["latency_ms"]["compute"]);
  const Json strips = change(advice, "split_input");
  EXPECT_LT(strips["calls"].get<double>() * steady_ms(strips), steady_ms(advice["baseline"]));
}

TEST(Question, TheLargestInputThatCompiles) {
  const Json runs = run_json({"advise", "unet", "--height", "1080", "--width", "16:1920:16"})["sizes"]["runs"];
  EXPECT_EQ(runs.front()["compiles"], "likely");
  EXPECT_NE(runs.back()["compiles"], "likely");
  EXPECT_EQ(runs.back()["last"], 1920);
}

TEST(Question, WhichTensorIsTooLarge) {
  const Json estimate = run_json({"estimate", "unet", "--width", "640", "--height", "192"});
  EXPECT_EQ(where(estimate["decisions"], "rule", "activation_spill")["tensor"], "down1");
}

TEST(Question, WhySegmentationAbortsOrCrawls) {
  const Json advice = ask("advise", "segmenter");
  EXPECT_EQ(where(advice["blockers"], "op", "RESIZE_BILINEAR")["rule"], "size_limit");
  EXPECT_EQ(advice["largest_part"]["command"], "edgetpu_compiler -s -i logits segmenter.tflite");
}

TEST(Question, WhyAConcatenationAborts) {
  EXPECT_EQ(where(ask("estimate", "concatenation")["decisions"], "rule", "relayout_matrix")["layer"], "join");
  EXPECT_EQ(layer(ask("estimate", "concatenation", {"--cut", "right"}), "join")["placement"], "host");
}

TEST(Question, WhyGlobalPoolingAborts) {
  const Json advice = ask("advise", "global_mean");
  EXPECT_NE(advice["baseline"]["compiles"], "likely");
  EXPECT_EQ(change(advice, "pool_in_stages")["compiles"], "likely");
}

TEST(Question, WhyUpsamplingMapsOnlyWhenSmall) {
  const Json runs = ask("advise", "upsampling", {"--size", "128:512"})["sizes"]["runs"];
  EXPECT_EQ(runs.front()["host_operators"], 0);
  EXPECT_EQ(runs.back()["host_operators"], 1);
  EXPECT_EQ(runs.back()["layer"], "enlarge");
}

TEST(Question, WhichDetectorSizesWork) {
  const std::vector verdicts =
      column(ask("advise", "anchor_head", {"--size", "128:512:8"})["sizes"]["runs"], "compiles");
  // A size that is safe follows one that is not.
  EXPECT_NE(std::find(std::ranges::find(verdicts, "at_risk"), verdicts.end(), "likely"), verdicts.end());
}

TEST(Question, TheLargestSizeThatStaysOnTheChip) {
  const Json advice = ask("advise", "transposed_head", {"--size", "32:640:32", "--require-accelerator"});
  const int largest = advice["sizes"]["largest"]["extent"];
  const auto on_host = [](int size) {
    return ask("estimate", "transposed_head", {"--size", std::to_string(size)})["operators"]["host"];
  };
  EXPECT_EQ(on_host(largest), 0);
  EXPECT_GT(on_host(largest + 32), 0);
  EXPECT_THAT(column(advice["blockers"], "op"), ElementsAre("TRANSPOSE"));
}

TEST(Question, WhySupportedOperatorsAreOnTheHost) {
  const Json advice = ask("advise", "leaky");
  EXPECT_THAT(column(advice["blockers"], "op"), ElementsAre("LEAKY_RELU"));
  // A second call costs more than it saves here, so -a is not offered.
  EXPECT_GT(steady_ms(ask("estimate", "leaky", {"-a"})), 0.98 * steady_ms(advice["baseline"]));
  EXPECT_THAT(column(advice["changes"], "kind"), testing::Not(Contains("multiple_subgraphs")));
  EXPECT_EQ(change(advice, "spell_out_activation")["operators"]["host"], 0);
}

TEST(Question, HowToBatch) {
  const Json advice = ask("advise", "convolutions", {"--batch", "30", "--size", "32"});
  EXPECT_THAT(column(advice["blockers"], "rule"), ElementsAre("rank_limit"));
  EXPECT_EQ(change(advice, "fold_batch")["to"], 960);
  EXPECT_LT(steady_ms(change(advice, "fold_batch")), 30 * steady_ms(change(advice, "single_batch")));
}

TEST(Question, WhyOnlySomeDepthwiseLayersMap) {
  const Json advice = ask("advise", "dilated");
  EXPECT_EQ(layer(advice["baseline"], "plain")["placement"], "accelerator");
  EXPECT_EQ(layer(advice["baseline"], "dilated")["reason"], "rank_limit");
  EXPECT_EQ(change(advice, "native_dilation")["operators"], Json({{"accelerator", 3}, {"host", 0}}));
}

TEST(Question, WhyAMatrixProductDoesNotMap) {
  const Json blocker = where(ask("advise", "runtime_weights")["blockers"], "rule", "runtime_weights");
  EXPECT_THAT(blocker["remedy"], HasSubstr("constant"));
}

TEST(Question, WhichTensorIsDynamic) {
  const Json estimate = ask("estimate", "dynamic");
  EXPECT_EQ(estimate["compiles"], "fails");
  EXPECT_EQ(estimate["compiles_cause"]["tensor"], "found");
}

TEST(Question, WhyTheCompilerCannotReadTheFile) {
  EXPECT_EQ(ask("estimate", "too_new")["compiles_cause"]["rule"], "unreadable_operator");
}

TEST(Question, WhyItStreamsWithMemoryFree) {
  const Json bytes = ask("estimate", "scaled")["bytes"];
  EXPECT_GT(bytes["streamed_parameters"], 0);
  EXPECT_LT(bytes["streamed_parameters"], 16 * 1024);
  EXPECT_GT(bytes["cache_remaining"], 7 * kMiB);
}

TEST(Question, WhyTheCacheHoldsSoLittle) {
  const Json estimate = ask("estimate", "large_kernel");
  EXPECT_GT(layer(estimate, "backbone")["bytes"]["cached_parameters"], 0);
  EXPECT_GT(layer(estimate, "large")["bytes"]["streamed_parameters"], 3 * kMiB);
  EXPECT_LT(parameters(estimate), 4 * kMiB);
}

TEST(Question, WhyAWideDenseLayerIsSlow) {
  const Json advice = ask("advise", "wide_dense");
  EXPECT_EQ(where(advice["baseline"]["decisions"], "rule", "cache_tile_capacity")["layer"], "wide");
  EXPECT_EQ(change(advice, "pool_before_flatten")["bytes"]["streamed_parameters"], 0);
}

TEST(Question, InWhichOrderToCoCompile) {
  const auto best = [](const char* rates) {
    return ask("advise", "large_cnn", {question("small_rnn"), "--rates", rates})["orders"][0];
  };
  EXPECT_EQ(best("30,1")["command"], "edgetpu_compiler -s large_cnn.tflite small_rnn.tflite");
  EXPECT_EQ(best("1,30")["command"], "edgetpu_compiler -s small_rnn.tflite large_cnn.tflite");
}

TEST(Question, WhyTheHostIsFaster) {
  const Json advice = ask("advise", "tiny");
  EXPECT_EQ(advice["changes"][0]["kind"], "host_only");
  EXPECT_GT(advice["baseline"]["latency_ms"]["link"].get<double>(), 0.8 * steady_ms(advice["baseline"]));
}

TEST(Question, WhyItIsSlowerThanAdvertised) {
  const Json slow = run_json({"explain", "mobilenet_v2", "--config", "coral-usb", "coral-usb2"});
  const double usb3_ns = 1e6 * steady_ms(run_json({"estimate", "mobilenet_v2"}));
  EXPECT_GT(slow["delta"]["latency_ns"], 2 * usb3_ns);
  EXPECT_THAT(column(slow["causes"], "rule"), Contains("input_transfer"));
  const double at_max = steady_ms(run_json({"estimate", "mobilenet_v2", "--config", "coral-usb2"}));
  EXPECT_LT(steady_ms(run_json({"estimate", "mobilenet_v2", "--config", "coral-usb2", "--clock", "std"})),
            1.2 * at_max);
}

TEST(Question, WhyFewerFiltersAreSlower) {
  const Json explanation = ask("explain", "flatten_32", {question("flatten_30")});
  EXPECT_GT(explanation["delta"]["latency_ns"], 0);
  EXPECT_EQ(where(explanation["causes"], "rule", "relayout_matrix")["layer"], "flatten");
}

TEST(Question, HowLargeAnLstmMayBe) {
  EXPECT_EQ(ask("estimate", "lstm")["compiles"], "likely");
  EXPECT_EQ(ask("estimate", "lstm", {"--input", "1x5x1100"})["compiles_cause"]["layer"], "lstm");
}

TEST(Question, WhyOneTransposedConvolutionDoesNotMap) {
  const Json estimate = run_json({"estimate", "unet", "--size", "512"});
  EXPECT_THAT(column(estimate["assumptions"], "message"), Contains(HasSubstr("TRANSPOSE_CONV")));
  EXPECT_THAT(column(estimate["decisions"], "rule"), Contains("row_bands"));
}

}  // namespace
}  // namespace ledge::test::questions_test
