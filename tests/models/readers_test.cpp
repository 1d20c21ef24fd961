#include <tflite_generated.h>

#include "models/model.hpp"
#include "tests/files.hpp"

namespace ledge::readers_test {
namespace {

using test::refuses;

/// A TFLite file with one 3x3 convolution of stride 2 to 8 filters, or with one custom operator.
std::string tflite_file(const char* custom_code = nullptr, std::int32_t filter_tensor = 1) {
  flatbuffers::FlatBufferBuilder b;
  const auto tensor = [&](const char* name, const std::vector<std::int32_t>& shape) {
    return tflite::CreateTensorDirect(b, &shape, static_cast<std::int8_t>(DataType::int8), 0, name);
  };
  const std::vector tensors{tensor("image", {1, 10, 12, 3}), tensor("filter", {8, 3, 3, 3}),
                            tensor("map", {1, 5, 6, 8})};
  const std::vector<std::int32_t> operands{0, filter_tensor};
  const std::vector<std::int32_t> first{0};
  const std::vector<std::int32_t> last{2};
  const std::vector operators{tflite::CreateOperatorDirect(b, 0, &operands, &last, tflite::Options::conv,
                                                           tflite::CreateConv2DOptions(b, 0, 2, 2).Union())};
  const std::vector codes{tflite::CreateOperatorCodeDirect(
      b, static_cast<std::int8_t>(custom_code != nullptr ? OpKind::custom : OpKind::conv_2d), custom_code)};
  const std::vector subgraphs{tflite::CreateSubGraphDirect(b, &tensors, &first, &last, &operators)};
  tflite::FinishModelBuffer(b, tflite::CreateModelDirect(b, 3, &codes, &subgraphs));
  return {reinterpret_cast<const char*>(b.GetBufferPointer()), b.GetSize()};
}

TEST(Tflite, IsKnownByItsContents) {
  const Model model = parse_model("model.bin", tflite_file());
  SizedGraph sized;
  model.resize(model.input_shapes({.width = 21}), sized);
  EXPECT_EQ(to_string(sized.shapes[2]), "1x5x11x8");
  EXPECT_EQ(sized.macs, 5 * 11 * 8 * 27);
}

TEST(Tflite, ReadsEveryElementwiseRowOfTheTable) {
  for (const OpTraits& row : kOpTraits) {
    if (row.tflite_code < 0 || (row.shape != ShapeRule::unary && row.shape != ShapeRule::broadcast)) continue;
    SCOPED_TRACE(row.name);
    flatbuffers::FlatBufferBuilder b;
    const std::vector<std::int32_t> shape{1, 10, 12, 3};
    const std::vector tensors{tflite::CreateTensorDirect(b, &shape, 0, 0, "x"),
                              tflite::CreateTensorDirect(b, &shape, 0, 0, "y")};
    const std::vector<std::int32_t> operands(row.shape == ShapeRule::broadcast ? 2 : 1, 0);
    const std::vector<std::int32_t> first{0};
    const std::vector<std::int32_t> last{1};
    const std::vector operators{tflite::CreateOperatorDirect(b, 0, &operands, &last)};
    const std::vector codes{tflite::CreateOperatorCodeDirect(b, 0, nullptr, 1, row.tflite_code)};
    const std::vector subgraphs{tflite::CreateSubGraphDirect(b, &tensors, &first, &last, &operators)};
    tflite::FinishModelBuffer(b, tflite::CreateModelDirect(b, 3, &codes, &subgraphs));

    const Model model = parse_model("m.tflite", {reinterpret_cast<const char*>(b.GetBufferPointer()), b.GetSize()});
    EXPECT_EQ(op_name(model.graph().operators.at(0)), row.name);
    SizedGraph sized;
    model.resize(model.input_shapes({.width = 21}), sized);
    EXPECT_EQ(to_string(sized.shapes[1]), "1x10x21x3");
    EXPECT_THAT(sized.assumptions, testing::IsEmpty());
  }
}

TEST(Tflite, BadFilesGetOneClearError) {
  EXPECT_THAT([] { parse_model("m.tflite", ""); }, refuses("m.tflite", "empty"));
  EXPECT_THAT([] { parse_model("m.tflite", tflite_file().substr(0, 100)); }, refuses("m.tflite", "cut short"));
  EXPECT_THAT([] { parse_model("m.tflite", "<!DOCTYPE html>"); }, refuses("m.tflite", "not a TFLite file"));
  EXPECT_THAT([] { parse_model("m.tflite", "version https://git-lfs.github.com/spec/v1"); }, refuses("git lfs pull"));
  EXPECT_THAT([] { parse_model("m.tflite", tflite_file("edgetpu-custom-op")); },
              refuses("already compiled", "ledge inspect"));
  EXPECT_THAT([] { parse_model("m.tflite", tflite_file(nullptr, 7)); }, refuses("m.tflite", "names no tensor"));
  EXPECT_THAT([] { parse_model("m.tflite", tflite_file(nullptr, 2)); }, refuses("already in use"));
  EXPECT_THAT([] { load_model("mobilenetv2"); }, refuses("mobilenet_v2"));
}

TEST(Foreign, FilesGetTheirConversion) {
  EXPECT_THAT([] { parse_model("frozen \"1\".pb", "\n\x01"); },
              refuses("SELECT_TF_OPS", R"(from_frozen_graph("frozen \"1\".pb")"));
  EXPECT_THAT([] { parse_model("export/saved_model.pb", "\n\x01"); }, refuses("from_saved_model(\"export\")"));
  EXPECT_THAT([] { parse_model("net.H5", "\x89HDF"); }, refuses("from_keras_model"));
  EXPECT_THAT([] { parse_model("net.pt", "PK"); }, refuses("torch.onnx.export"));
}

TEST(YamlModel, ErrorsNameTheLine) {
  const auto with = [](const std::string& layer) {
    return [=] { parse_model("m.yaml", "input: 1x8x8x3\nlayers:\n- " + layer); };
  };
  EXPECT_THAT(with("{op: conv, filter: 8}"), refuses("m.yaml:3", "filters"));
  EXPECT_THAT(with("{op: convv}"), refuses("m.yaml:3", "conv"));
  EXPECT_THAT(with("{op: relu, from: inptu}"), refuses("m.yaml:3", "'input'"));
  EXPECT_THAT(with("{op: max_pool, kernel: 9}"), refuses("m.yaml:3", "only 8"));
  EXPECT_THAT(with("{repeat: 100000, layers: [{repeat: 100000, layers: [{op: relu}]}]}"), refuses("limit"));
  EXPECT_THAT([] { parse_model("m.yaml", "format_version: 2\ninput: 1x2"); }, refuses("m.yaml", "version"));
}

TEST(YamlModel, ReadsAsPeopleTypeIt) {
  const Model model = parse_model(
      "M.YML",
      "\xEF\xBB\xBFInput: [1, 8, 8, 3]\r\n\r\nLayers:\r\n- {Op: CONV_2D, Filters: 4, Kernel: 3x1, Stride: 2}\r\n");
  EXPECT_EQ(to_string(model.graph().tensors[model.graph().outputs[0]].shape), "1x4x4x4");
}

TEST(YamlModel, RepeatedLayersGetNamesOfTheirOwn) {
  const Model model =
      parse_model("m.yaml", "input: 1x4\nlayers: [{repeat: 2, layers: [{op: relu, name: a}]}, {op: relu, name: a_2}]");
  EXPECT_THAT(model.graph().operators,
              testing::ElementsAre(testing::Field(&Operator::name, "a"), testing::Field(&Operator::name, "a_2"),
                                   testing::Field(&Operator::name, "a_2_2")));
}

}  // namespace
}  // namespace ledge::readers_test
