#include "models/model.hpp"
#include "tests/files.hpp"

namespace ledge::resize_test {
namespace {

using test::refuses;

Model yaml(const std::string& input, const std::string& layers, const std::vector<std::string>& readings = {}) {
  return parse_model("m.yaml", "input: " + input + "\nlayers:\n" + layers, {.readings = readings});
}

SizedGraph at(const Model& model, const SizeRequest& size) {
  SizedGraph sized;
  model.resize(model.input_shapes(size), sized);
  return sized;
}

std::string output(const Model& model, const std::string& input) {
  return to_string(at(model, {.inputs = {input}}).file_shape(model.graph().outputs[0]));
}

TEST(Resize, ExamplesHaveThePublishedWork) {
  // The papers give 300 million for MobileNetV2 and 3.8 billion for ResNet-50.
  EXPECT_EQ(at(load_model("mobilenet_v2"), {}).macs, 300'774'272);
  EXPECT_EQ(at(load_model("resnet50"), {}).macs, 3'857'973'248);
}

TEST(Resize, BakedReshapeFollowsWhatItMerged) {
  const Model model = yaml("1x11x19x3", "- {op: conv, filters: 21}\n- {op: reshape, shape: [1, 627, 7]}");
  EXPECT_EQ(output(model, "2x5x8x3"), "2x120x7");
}

TEST(Resize, MapThatShrankToOnePixelStillFollows) {
  const Model model = yaml("1x1x1x3", "- {op: conv, filters: 24}\n- {op: reshape, shape: [1, 6, 4]}");
  EXPECT_EQ(output(model, "1x2x5x3"), "1x60x4");
}

TEST(Resize, TokensGoBackToTheirRowsAndColumnsButHeadsDoNot) {
  const Model model = yaml("1x8x8x3", R"(
- {op: conv, filters: 64}
- {op: reshape, shape: [1, 64, 64]}
- {op: dense, units: 64}
- {op: reshape, shape: [1, 64, 8, 8]}
- {op: reshape, shape: [1, 8, 8, 8, 8]})");
  EXPECT_EQ(output(model, "1x5x12x3"), "1x5x12x8x8");
}

TEST(Resize, ReshapeThatNoLongerDividesIsRefused) {
  const Model model = yaml("1x14x14x4", "- {op: reshape, name: windows, shape: [1, 2, 7, 2, 7, 4]}");
  EXPECT_EQ(output(model, "1x21x28x4"), "1x3x7x4x7x4");
  EXPECT_THAT([&] { output(model, "1x15x14x4"); }, refuses("windows"));
}

constexpr auto kHalved =
    "- {op: conv, name: skip, filters: 8}\n- {op: conv, filters: 8, stride: 2}\n- {op: resize, name: up, size: 16}\n";

TEST(Resize, ResizeIntoAnAddFollowsTheOtherMap) {
  EXPECT_EQ(output(yaml("1x16x16x3", std::string(kHalved) + "- {op: add, from: [skip, up]}"), "1x9x21x3"), "1x9x21x8");
}

TEST(Resize, ResizeIntoAConcatenationIsAFactorUnlessOverruled) {
  const std::string layers = std::string(kHalved) + "- {op: concat, name: join, from: [skip, up]}";
  const Model model = yaml("1x16x16x3", layers);
  EXPECT_THAT([&] { output(model, "1x16x21x3"); }, refuses("join", "1x16x21x8", "1x16x22x8"));
  EXPECT_EQ(model.suggest_sizes({{1, 16, 21, 3}}), "The nearest widths that work: 20 and 22.");
  EXPECT_EQ(output(yaml("1x16x16x3", layers, {"up=like:skip"}), "1x16x21x3"), "1x16x21x16");
}

TEST(Resize, LastResizeFollowsTheInputUnlessOverruled) {
  EXPECT_EQ(output(yaml("1x16x16x3", kHalved), "1x9x21x3"), "1x9x21x8");
  EXPECT_EQ(output(yaml("1x16x16x3", kHalved, {"up=factor"}), "1x9x21x3"), "1x10x22x8");
  EXPECT_EQ(output(yaml("1x16x16x3", kHalved, {"UP = Fixed"}), "1x9x21x3"), "1x16x16x8");
  EXPECT_THAT([] { yaml("1x16x16x3", kHalved, {"skip=factor"}); }, refuses("--assume skip=factor", "does not apply"));
}

TEST(Resize, WindowOverTheMapStaysSoAndSaysSo) {
  const std::string layers = "- {op: average_pool, name: pool, kernel: 7}";
  const Model model = yaml("1x7x7x8", layers);
  EXPECT_EQ(output(model, "1x14x21x8"), "1x1x1x8");
  EXPECT_THAT(at(model, {}).assumptions, testing::IsEmpty());
  EXPECT_EQ(at(model, {.width = 9}).assumptions.at(0).kind, ShapeAssumptionKind::window_spans_map);
  EXPECT_EQ(output(yaml("1x7x7x8", layers, {"pool=fixed"}), "1x14x21x8"), "1x2x3x8");
}

TEST(Resize, DenseWeightsFollowAFlattenUnlessOverruled) {
  const std::string layers = "- {op: flatten}\n- {op: dense, name: head, units: 10}";
  const Model model = yaml("1x4x4x2", layers);
  const SizedGraph sized = at(model, {.width = 8});
  EXPECT_EQ(sized.macs, 4 * 8 * 2 * 10);
  EXPECT_EQ(sized.assumptions.at(0).kind, ShapeAssumptionKind::weights_follow_size);
  EXPECT_THAT([&] { output(yaml("1x4x4x2", layers, {"head=fixed"}), "1x4x8x2"); }, refuses("head", "32 inputs"));
}

TEST(Resize, ConstantsFollowTheMap) {
  EXPECT_EQ(output(load_model("transformer"), "1x77x256"), "1x77x256");
  const Model grid = yaml("1x6x8x3", R"(
- {op: conv, name: map, filters: 4}
- {op: mean, keep_dims: true}
- {op: sub, constant: 6x8x1}
- {op: mul, from: [map, -1]})");
  EXPECT_EQ(output(grid, "1x10x12x3"), "1x10x12x4");
}

TEST(Resize, SliceBoundsKeepTheirMargins) {
  const Model model = yaml("1x20x20x8", "- {op: slice, begin: [0, 2, 0, 0], end: [1, 17, 20, 4]}");
  EXPECT_EQ(output(model, "1x30x50x8"), "1x25x50x4");
}

TEST(Resize, UnknownOperatorFollowsOnTheAxesThatMatched) {
  const Model model = yaml("1x8x8x3", "- {op: custom, code: Warp, shape: 1x8x8x2}");
  EXPECT_EQ(output(model, "1x5x9x3"), "1x5x9x2");
  EXPECT_EQ(at(model, {.width = 9}).assumptions.at(0).kind, ShapeAssumptionKind::unknown_operator_shape);
}

TEST(Resize, FlagsFindTheirAxes) {
  const auto shape = [](const Model& model, const SizeRequest& size) { return to_string(model.input_shapes(size)[0]); };
  EXPECT_EQ(shape(yaml("1x3x8x9", "- {op: transpose, order: [0, 2, 3, 1]}"), {.width = 20, .height = 10}), "1x3x10x20");
  EXPECT_EQ(shape(yaml("1x8x9", "- {op: reshape, shape: [1, 8, 9, 1]}"), {.width = 20, .height = 10}), "1x10x20");
  const Model signal = yaml("1x100x13", "- {op: conv, filters: 4, kernel: [1, 3]}");
  EXPECT_EQ(shape(signal, {.width = 20, .batch = 4}), "4x20x13");
  EXPECT_THAT([&] { shape(signal, {.height = 2}); }, refuses("no height"));

  const Model stereo = parse_model("m.yaml", "inputs: {a: 1x8x8x3, b: 1x8x8x3}\nlayers: [{op: concat, from: [a, b]}]");
  EXPECT_THAT([&] { shape(stereo, {.width = 9}); }, refuses("--input a=1x8x8x3 --input b=1x8x8x3"));
  EXPECT_EQ(to_string(at(stereo, {.inputs = {"b=1x4x4x1", "a=1x4x4x3"}}).shapes.back()), "1x4x4x4");
}

TEST(Resize, SizeThatOverflowsIsRefused) {
  EXPECT_THAT([] { at(load_model("small_cnn"), {.width = 2'000'000'000, .height = 2'000'000'000}); }, refuses("size"));
}

TEST(Resize, YoloMatchesTheFilesConvertedAtOtherSizes) {
  LEDGE_NEEDS_SHARED();
  const auto yolo = [](int side) {
    return load_model(test::shared_file(fmt::format("coral/corpus/yolo_anchor_free/yolov8n_{0}x{0}.tflite.xz", side)));
  };
  const Model base = yolo(320);
  for (const int side : {224, 640}) {
    const Model converted = yolo(side);
    const SizedGraph resized = at(base, {.width = side, .height = side});
    EXPECT_EQ(resized.shapes[base.graph().outputs[0]], converted.graph().tensors[converted.graph().outputs[0]].shape);
    EXPECT_EQ(resized.macs, at(converted, {}).macs);
  }
}

}  // namespace
}  // namespace ledge::resize_test
