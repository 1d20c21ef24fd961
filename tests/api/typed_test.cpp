// These tests see only the public header and link libledge, as another program does.
#include <future>
#include <ledge/ledge.hpp>
#include <nlohmann/json.hpp>

#include "tests/files.hpp"

namespace {

using ledge::evaluate;
using ledge::Hardware;
using ledge::Model;
using ledge::Result;
using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kLayer = "input: 1x32x32x64\nlayers: [{op: conv, name: conv, filters: 64, kernel: 3}]";

auto fails_with(const std::string& phrase) { return testing::ThrowsMessage<ledge::Error>(HasSubstr(phrase)); }

std::string command_json(const std::string& model, const std::vector<std::string>& flags) {
  return ledge::predict(model, flags).json;
}

TEST(Typed, TotalsAreThoseOfTheCommand) {
  const Result result = evaluate(Model::load("text_reader"), Hardware::load("coral-usb"), {.width = 4001});
  const json want = json::parse(command_json("text_reader", {"--width", "4001"}));
  const ledge::Totals& got = result.totals();
  EXPECT_EQ(got.macs, want["macs"]);
  EXPECT_EQ(got.accelerator_operators, want["operators"]["accelerator"]);
  EXPECT_EQ(got.host_operators, want["operators"]["host"]);
  EXPECT_EQ(got.cached_parameter_bytes, want["bytes"]["cached_parameters"]);
  EXPECT_EQ(got.streamed_parameter_bytes, want["bytes"]["streamed_parameters"]);
  EXPECT_EQ(got.instruction_bytes, want["bytes"]["instructions"]);
  EXPECT_EQ(got.spill_bytes, want["bytes"]["spill"]);
  EXPECT_EQ(got.off_chip_bytes, want["bytes"]["off_chip"]);
  EXPECT_EQ(got.compiled_file_bytes, want["bytes"]["compiled_file"]);
  EXPECT_EQ(got.compute_cycles, want["cycles"]["compute"]);
  EXPECT_EQ(got.total_cycles, want["cycles"]["total"]);
  EXPECT_EQ(got.first_latency_ms, want["latency_ms"]["first"]);
  EXPECT_EQ(got.steady_latency_ms, want["latency_ms"]["steady"]);
  EXPECT_EQ(got.energy_pj, want["energy_pj"]);
  EXPECT_EQ(got.area_mm2, want["area_mm2"]);
  EXPECT_EQ(got.utilisation, want["utilisation"]);
  EXPECT_EQ(got.compiles, want["compiles"]);
}

TEST(Typed, LayersAndDecisionsAreThoseOfTheCommand) {
  const Hardware hardware = Hardware::load("coral-usb").with({"operators.MEAN.supported=false"});
  const Result result = evaluate(Model::load("mobilenet_v2"), hardware);
  const json want = json::parse(command_json("mobilenet_v2", {"--set", "operators.MEAN.supported=false"}));
  ASSERT_GT(result.totals().host_operators, 0);
  ASSERT_EQ(result.layers().size(), want["layers"].size());
  auto entry = want["layers"].begin();
  for (const auto& layer : result.layers()) {
    const json& expected = *entry++;
    EXPECT_EQ(layer->name, expected["name"]);
    EXPECT_EQ(layer->op, expected["op"]);
    EXPECT_EQ(json(layer->output_shape), expected["output_shape"]);
    EXPECT_EQ(layer->on_host, expected["placement"] == "host");
    EXPECT_EQ(layer->host_reason, expected.value("reason", ""));
    EXPECT_EQ(layer->cycles, expected["cycles"]);
    EXPECT_EQ(layer->latency_ms, expected["latency_ms"]);
    EXPECT_EQ(layer->cached_parameter_bytes, expected["bytes"]["cached_parameters"]);
    EXPECT_EQ(layer->instruction_bytes, expected["bytes"]["instructions"]);
  }
  ASSERT_EQ(result.decisions().size(), want["decisions"].size());
  entry = want["decisions"].begin();
  for (const auto& decision : result.decisions()) {
    const json& expected = *entry++;
    EXPECT_EQ(decision->layer, expected["layer"]);
    EXPECT_EQ(decision->rule, expected["rule"]);
    EXPECT_EQ(decision->tensor, expected.value("tensor", ""));
    EXPECT_EQ(decision->needed, expected["needed"]);
    EXPECT_EQ(decision->available, expected["available"]);
    EXPECT_EQ(decision->assumed, expected["assumed"]);
    EXPECT_EQ(decision->message, expected["message"]);
  }
}

TEST(Typed, OptionsAndSizesAreTheCommandsFlags) {
  const Model model = Model::load("small_cnn");
  const Hardware array = Hardware::load("systolic-32x32");
  EXPECT_EQ(
      evaluate(model, array, {.height = 40, .batch = 2}, ledge::Options().engine("systemc").objective("energy")).json(),
      command_json("small_cnn", {"-c", "systolic-32x32", "--height", "40", "--batch", "2", "--engine", "systemc",
                                 "--objective", "energy"}));
  const std::string second = evaluate(model, array).layers().at(1)->name;
  EXPECT_EQ(evaluate(model, Hardware::load("coral-usb"), {.inputs = {{"", {1, 48, 56, 3}}}},
                     ledge::Options().cut({second}).multiple_subgraphs())
                .json(),
            command_json("small_cnn", {"--input", "1x48x56x3", "--cut", second, "-a"}));
}

TEST(Typed, ChangingKeysLeavesTheOriginal) {
  const Model model = Model::parse("layer.yaml", kLayer);
  const Hardware small = Hardware::parse("mine.yaml", "extends: systolic-32x32");
  const std::string before = small.yaml();
  const Hardware large = small.with({"array.rows=64", "array.columns=64"});
  EXPECT_LT(evaluate(model, large).totals().compute_cycles, evaluate(model, small).totals().compute_cycles);
  EXPECT_EQ(small.yaml(), before);
  EXPECT_EQ(evaluate(model, Hardware::parse("mine.yaml", large.yaml())).json(), evaluate(model, large).json());
}

TEST(Typed, AResultOutlivesItsInputsAndLaterPoints) {
  std::optional<Model> model = Model::load("text_reader");
  std::optional<Hardware> hardware = Hardware::load("coral-usb");
  const Result kept = evaluate(*model, *hardware, {.width = 801});
  const auto layer = evaluate(*model, *hardware, {.width = 64}).layers().front();
  const std::vector<std::int64_t> shape = layer->output_shape;
  for (int width = 900; width < 940; ++width) evaluate(*model, hardware->with({"clock=1 MHz"}), {.width = width});
  model.reset();
  hardware.reset();
  evaluate(Model::load("unet"), Hardware::load("gemmini"));
  EXPECT_EQ(kept.json(), command_json("text_reader", {"--width", "801"}));
  EXPECT_EQ(layer->output_shape, shape);
}

TEST(Typed, ReusedStorageLeavesNoTraceAcrossThreadsOrHardware) {
  const std::vector<Hardware> chips{Hardware::load("coral-usb"), Hardware::load("gemmini"), Hardware::load("nvdla"),
                                    Hardware::load("systolic-32x32").with({"mapping=fixed_folds"})};
  const auto point = [&](const Model& model, int i) {
    return evaluate(model, chips[i % chips.size()], {.width = 32 + 8 * (i % 3)}).json();
  };
  constexpr int kPoints = 12;
  std::vector<std::string> fresh(kPoints);
  for (int i = 0; i < kPoints; ++i) fresh[i] = point(Model::load("unet"), i);

  const Model shared = Model::load("unet");
  std::vector<std::future<void>> threads(4);
  int start = 0;
  for (std::future<void>& thread : threads) {
    thread = std::async(std::launch::async, [&, first = start++] {
      EXPECT_THROW(evaluate(shared, chips[0], {.width = 801}), ledge::Error);
      for (int i = first; i < first + 2 * kPoints; ++i) EXPECT_EQ(point(shared, i), fresh[i % kPoints]);
    });
  }
  for (std::future<void>& thread : threads) thread.get();
}

TEST(Typed, BadInputIsTheOnePublicError) {
  const Model unet = Model::load("unet");
  const Hardware coral = Hardware::load("coral-usb");
  EXPECT_THAT([] { Model::load("absent.tflite"); }, fails_with("absent.tflite"));
  EXPECT_THAT([] { Model::parse("a.yaml", "layers: 3"); }, fails_with("a.yaml"));
  EXPECT_THAT([] { Model::load("unet", ledge::Reading().assume("nowhere", "fixed")); }, fails_with("nowhere"));
  EXPECT_THAT([] { Hardware::load("gemini"); }, fails_with("gemmini"));
  EXPECT_THAT([&] { return coral.with({"array.row=4"}); }, fails_with("array.rows"));
  EXPECT_THAT([] { return ledge::Options().engine("systemd"); }, fails_with("systemc"));
  EXPECT_THAT([&] { evaluate(unet, coral, {.width = 801}); }, fails_with("800 and 808"));
  EXPECT_THAT([&] { evaluate(unet, coral, {.width = 0}); }, fails_with("from 1 to"));
  EXPECT_THAT([&] { evaluate(unet, coral, {.batch = std::int64_t{1} << 40}); }, fails_with("from 1 to"));
  EXPECT_THAT([&] { evaluate(unet, coral, {.dims = {{"tokens", 4}}}); }, fails_with("tokens"));
  EXPECT_THAT([&] { evaluate(unet, coral, {.inputs = {{"", {1, -8, 8, 3}}}}); }, fails_with("-8"));
}

TEST(Typed, WarningsFollowTheInputs) {
  const Model model = Model::parse("net.csv", "Layer,H,W,R,S,C,M,Stride,Batch\na,8,8,3,3,5,1,1,2,\n");
  const Hardware hardware = Hardware::load(ledge::test::write_scratch(
      "ramulator.cfg",
      "[a]\nArrayHeight: 8\nArrayWidth: 8\nIfmapSramSzkB: 4\nFilterSramSzkB: 4\nOfmapSramSzkB: 4\nDataflow: ws\n"
      "UseRamulatorTrace: true\n"));
  EXPECT_THAT(evaluate(model, hardware.with({"array.rows=4"})).warnings(),
              ElementsAre(HasSubstr("UseRamulatorTrace"), HasSubstr("net.csv:2: the batch column")));
}

}  // namespace
