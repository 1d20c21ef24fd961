#include <google/protobuf/text_format.h>
#include <onnx/onnx_pb.h>

#include "models/model.hpp"
#include "support/text.hpp"
#include "tests/files.hpp"

namespace ledge::onnx_test {
namespace {

using testing::ElementsAre;

std::string node(std::string_view type, std::string_view inputs, std::string_view output, std::string_view rest = "") {
  std::string text = fmt::format("node {{ op_type: '{}' output: '{}' {}", type, output, rest);
  for (const std::string_view input : split(inputs, " ")) text += fmt::format(" input: '{}'", input);
  return text + "}";
}

std::string ints(std::string_view name, std::string_view values) {
  return fmt::format("attribute {{ name: '{}' ints: [{}] }}", name, values);
}

/// Its data is in a file that is not there.
std::string weights(std::string_view name, std::string_view dims, int type = 1) {
  return fmt::format("initializer {{ name: '{}' data_type: {} dims: [{}] data_location: EXTERNAL }}", name, type, dims);
}

std::string integer(std::string_view name, int value) {
  return fmt::format("attribute {{ name: '{}' i: {} }}", name, value);
}

/// A scalar if `dims` is empty.
std::string numbers(std::string_view name, std::string_view dims, std::string_view values) {
  return fmt::format("initializer {{ name: '{}' data_type: 7 dims: [{}] int64_data: [{}] }}", name, dims, values);
}

std::string body(std::string_view key, std::string_view inputs, std::string_view outputs, const std::string& nodes) {
  std::string text = fmt::format("attribute {{ name: '{}' g {{ {}", key, nodes);
  for (const std::string_view name : split(inputs, " "))
    text += name.empty() ? "" : fmt::format("input {{ name: '{}' }}", name);
  for (const std::string_view name : split(outputs, " ")) text += fmt::format("output {{ name: '{}' }}", name);
  return text + "} }";
}

/// Makes 'w', the width of the input.
std::string width_of_input() {
  return numbers("three", "", "3") + node("Shape", "x", "s") + node("Gather", "s three", "w");
}

/// The input is 'x', n x 3 x h x w, and the output 'y'.
std::string onnx_file(const std::string& graph, const std::string& functions = "") {
  onnx::ModelProto model;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
      "opset_import { version: 99 } graph { output { name: 'y' } input { name: 'x' type { tensor_type { elem_type: 1 "
      "shape {"
      "dim { dim_param: 'n' } dim { dim_value: 3 } dim { dim_param: 'h' } dim { dim_param: 'w' } } } } }" +
          graph + "}" + functions,
      &model));
  return model.SerializeAsString();
}

SizedGraph at(const Model& model, const SizeRequest& size) {
  SizedGraph sized;
  model.resize(model.input_shapes(size), sized);
  return sized;
}

std::string output(const Model& model, const SizeRequest& size) {
  const SizedGraph sized = at(model, size);
  return to_string(sized.file_shape(sized.graph->outputs[0]));
}

Model model_of(const std::string& graph, const ModelOptions& options = {}) {
  return parse_model("m.onnx", onnx_file(graph), options);
}

std::vector<CaveatKind> caveats(const Model& model, const SizeRequest& size) {
  std::vector<CaveatKind> kinds;
  for (const Caveat& caveat : at(model, size).caveats) kinds.push_back(caveat.kind);
  return kinds;
}

TEST(Onnx, SameNetworkHasTheSameWorkAsChannelsLast) {
  const std::string pads = ints("pads", "1, 1, 1, 1");
  const Model from_onnx = parse_model(
      "m.onnx", onnx_file(weights("w1", "16, 3, 3, 3") + weights("w2", "32, 16, 3, 3") + weights("w3", "64, 32, 3, 3") +
                          weights("w4", "64, 10") + node("Conv", "x w1", "a", pads + ints("strides", "2, 2")) +
                          node("Relu", "a", "b") + node("Conv", "b w2", "c", pads) +
                          node("MaxPool", "c", "d", ints("kernel_shape", "2, 2") + ints("strides", "2, 2")) +
                          node("Conv", "d w3", "e", pads) + node("GlobalAveragePool", "e", "f") +
                          node("Flatten", "f", "g") + node("Gemm", "g w4", "y")));
  const Model channels_last = load_model("small_cnn");
  for (const SizeRequest& size :
       {SizeRequest{.width = 64, .height = 64}, SizeRequest{.width = 801, .height = 37, .batch = 2}}) {
    EXPECT_EQ(at(from_onnx, size).macs, at(channels_last, size).macs);
  }
  EXPECT_EQ(from_onnx.graph().operators.size(), 7);
}

TEST(Onnx, SymbolicDimensionsAreSetByName) {
  const Model model = parse_model("m.onnx", onnx_file(weights("w1", "8, 3, 1, 1") + node("Conv", "x w1", "y")));
  EXPECT_EQ(output(model, {.dims = {{"n", 2}, {"h", 5}, {"w", 7}}}), "2x8x5x7");
  EXPECT_EQ(at(model, {.width = 9}).assumptions.at(0).kind, ShapeAssumptionKind::open_size);
  EXPECT_THAT([&] { output(model, {.dims = {{"rows", 2}}}); }, test::refuses("n, h, w"));
}

TEST(Onnx, QuantizationPairsBecomeTypes) {
  const Model model = parse_model(
      "m.onnx",
      onnx_file(weights("s", "") + weights("z", "", 3) + weights("scales", "8") + weights("q", "8, 3, 1, 1", 3) +
                node("QuantizeLinear", "x s z", "a") + node("DequantizeLinear", "a s z", "b") +
                node("DequantizeLinear", "q scales", "w1") + node("Conv", "b w1", "c") + node("Relu", "c", "d") +
                node("QuantizeLinear", "d s z", "e") + node("DequantizeLinear", "e s z", "y")));
  const Graph& graph = model.graph();
  ASSERT_EQ(graph.operators.size(), 1);
  EXPECT_EQ(graph.tensors[graph.operators[0].inputs[1]].scales, 8);
  EXPECT_EQ(graph.tensors[graph.outputs[0]].type, DataType::int8);
}

TEST(Onnx, AxesAreTheFilesOwn) {
  const Model model = parse_model(
      "m.onnx",
      onnx_file(weights("w1", "8, 3, 1, 1") + weights("gain", "8, 1, 1") +
                "initializer { name: 'to' data_type: 7 dims: 3 int64_data: [0, 0, -1] }" + node("Conv", "x w1", "a") +
                node("Mul", "a gain", "b") + node("Pad", "b", "c", ints("pads", "0, 0, 1, 0, 0, 0, 0, 2")) +
                node("Slice", "c", "d", ints("starts", "2") + ints("ends", "9223372036854775807") + ints("axes", "1")) +
                node("Reshape", "d to", "y")));
  EXPECT_EQ(output(model, {.width = 8, .height = 4}), "1x6x50");
}

TEST(Onnx, ReadsEveryElementwiseRowOfTheTable) {
  int names = 0;
  for (const OpTraits& row : kOpTraits) {
    if (row.onnx.empty()) continue;
    for (const std::string_view type : split(row.onnx, " ")) {
      SCOPED_TRACE(type);
      const bool two = row.shape == ShapeRule::broadcast;
      const Model model = parse_model("m.onnx", onnx_file(node(type, two ? "x x x x" : "x", "y")));
      EXPECT_EQ(op_name(model.graph().operators.at(0)), row.name);
      EXPECT_EQ(output(model, {.dims = {{"h", 5}, {"w", 7}}}), "1x3x5x7");
      ++names;
    }
  }
  EXPECT_GT(names, 0);
}

TEST(Onnx, UnknownOperatorKeepsItsName) {
  const Model model = parse_model("m.onnx", onnx_file(node("NewThing", "x", "y")));
  EXPECT_EQ(op_name(model.graph().operators[0]), "NewThing");
  EXPECT_EQ(model.graph().operators[0].kind, OpKind::unknown);
}

TEST(Onnx, AnUnknownOperatorTakesItsDeclaredShapeOrOwnsUp) {
  const Model declared = model_of(
      node("NewThing", "x", "y") +
      "value_info { name: 'y' type { tensor_type { shape { dim { dim_param: 'w' } dim { dim_value: 5 } } } } }");
  EXPECT_EQ(output(declared, {.width = 9}), "9x5");
  EXPECT_THAT(caveats(declared, {.width = 9}), ElementsAre(CaveatKind::work_left_out));
  EXPECT_THAT(caveats(model_of(node("NewThing", "x", "y")), {}),
              ElementsAre(CaveatKind::guessed_shape, CaveatKind::work_left_out));
  const Model later = model_of(weights("k", "8, 7, 1, 1") + node("NewThing", "x", "a") + node("Conv", "a k", "y"));
  EXPECT_THAT([&] { at(later, {}); }, test::refuses("Conv 'y'", "the likely cause is NewThing 'a'"));
}

TEST(Onnx, PadsThatAreComputedAsAMatrixFollowTheSize) {
  // PyTorch lists pairs from the last axis, and then reverses and transposes them.
  const Model model = model_of(
      width_of_input() + numbers("zero", "1", "0") + numbers("rest", "7", "2, 3, 4, 0, 0, 0, 0") +
      numbers("pairs", "2", "-1, 2") + numbers("last", "1", "-1") + numbers("far", "1", "-99") +
      node("Unsqueeze", "w zero", "left") + node("Concat", "left rest", "list", integer("axis", 0)) +
      node("Reshape", "list pairs", "table") + node("Slice", "table last far zero last", "reversed") +
      node("Transpose", "reversed", "sides") + node("Reshape", "sides last", "pads") + node("Pad", "x pads", "y"));
  EXPECT_EQ(output(model, {.width = 10, .height = 5}), "1x3x12x22");
  EXPECT_EQ(at(model, {.width = 10}).graph, &model.graph());
}

TEST(Onnx, NodesMayComeInAnyOrderButNoCircle) {
  EXPECT_EQ(output(model_of(node("Flatten", "a", "y") + node("Relu", "x", "a")), {.width = 2, .height = 5}), "1x30");
  EXPECT_THAT([] { model_of(node("Relu", "a", "y") + node("Relu", "y", "a")); }, test::refuses("circle"));
}

TEST(Onnx, OneSymbolHasOneValueAndACacheMayBeEmpty) {
  const Model model = model_of(
      "input { name: 'past' type { tensor_type { elem_type: 1 shape { dim { dim_param: 'n' } dim { dim_value: 3 } "
      "dim { dim_param: 'p' } dim { dim_param: 'w' } } } } }" +
      node("Concat", "past x", "y", integer("axis", 2)));
  EXPECT_EQ(output(model, {.inputs = {"x=2x3x5x8"}, .dims = {{"p", 4}}}), "2x3x9x8");
  EXPECT_EQ(output(model, {.inputs = {"past=2x3x0x8"}, .dims = {{"h", 5}}}), "2x3x5x8");
}

TEST(Onnx, AConvolutionOfNoChannelsIsRefused) {
  const Model model = model_of(weights("k", "8, 3, 1, 1") +
                               node("Slice", "x", "a", ints("starts", "3") + ints("ends", "3") + ints("axes", "1")) +
                               node("Conv", "a k", "y"));
  EXPECT_THAT([&] { at(model, {}); }, test::refuses("does not suit 0 channels"));
}

TEST(Onnx, CountsAttentionEinsumAndGates) {
  const SizeRequest size{.inputs = {"2x3x5x8"}};
  EXPECT_EQ(at(model_of(node("Attention", "x x x", "y", integer("is_causal", 1))), size).macs, 2 * (2 * 3 * 5 * 5 * 8));
  const Model einsum =
      model_of(node("Einsum", "x x", "y", "attribute { name: 'equation' s: '...ik, ...jk -> ...ij' }"));
  EXPECT_EQ(output(einsum, size), "2x3x5x5");
  EXPECT_EQ(at(einsum, size).macs, 2 * 3 * 5 * 5 * 8);
  const Model lstm =
      model_of(numbers("to", "3", "-1, 1, 8") + weights("i", "2, 16, 8") + weights("r", "2, 16, 4") +
               node("Reshape", "x to", "steps") + node("LSTM", "steps i r", "y", integer("hidden_size", 4)));
  EXPECT_EQ(output(lstm, size), "30x2x1x4");
  EXPECT_EQ(at(lstm, size).macs, 30 * 2 * 16 * (8 + 4));
}

std::string two_convolutions(std::string_view condition) {
  return weights("small", "4, 3, 1, 1") + weights("large", "8, 3, 9, 9") +
         node("If", condition, "y",
              body("then_branch", "", "a", node("Conv", "x small", "a")) +
                  body("else_branch", "", "b", node("Conv", "x large", "b")));
}

TEST(Onnx, ShapesSettleABranchAtEachSize) {
  const Model model =
      model_of(width_of_input() + numbers("limit", "", "20") + node("Less", "w limit", "c") + two_convolutions("c"));
  EXPECT_EQ(output(model, {.width = 19, .height = 9}), "1x4x9x19");
  EXPECT_EQ(output(model, {.width = 20, .height = 9}), "1x8x1x12");
  EXPECT_EQ(output(model, {.width = 3, .height = 3}), "1x4x3x3");
  EXPECT_THAT(caveats(model, {.width = 19}), testing::IsEmpty());
}

TEST(Onnx, OtherwiseTheCostlierBranchThatWorksIsPriced) {
  const Model model = model_of(node("ReduceMax", "x", "c") + two_convolutions("c"));
  EXPECT_EQ(at(model, {.width = 10, .height = 9}).macs, 2 * 8 * 3 * 81);
  EXPECT_EQ(at(model, {.width = 8, .height = 9}).macs, 72 * 4 * 3);
  EXPECT_THAT(caveats(model, {}), ElementsAre(CaveatKind::branch_assumed));
}

TEST(Onnx, ALoopOverASequenceRunsAsOftenAsShapesSay) {
  const std::string trip = node("Conv", "x k", "a") + node("SequenceInsert", "list a", "longer");
  const Model model = model_of(
      width_of_input() + weights("k", "4, 3, 1, 1") + "node { op_type: 'SequenceEmpty' output: 'none' }" +
      "node { op_type: 'Loop' input: ['w', '', 'none'] output: 'all' " + body("body", "i go list", "go longer", trip) +
      "}" + node("ConcatFromSequence", "all", "y", integer("axis", 1)));
  EXPECT_EQ(output(model, {.width = 5, .height = 2}), "1x20x2x5");
  EXPECT_EQ(at(model, {.width = 5, .height = 2}).macs, 5 * (10 * 4 * 3));
  EXPECT_THAT(caveats(model, {.width = 5}), testing::IsEmpty());
}

TEST(Onnx, TheUserCountsTheTripsThatTheDataEnds) {
  const std::string loop =
      weights("k", "3, 3, 1, 1") + node("ReduceMax", "x", "c") +
      "node { op_type: 'Loop' input: ['', 'c', 'x'] output: 'y' " +
      body("body", "i go a", "again b", node("Conv", "a k", "b") + node("ReduceMax", "b", "again")) + "}";
  const SizeRequest size{.width = 2, .height = 2};
  EXPECT_EQ(at(model_of(loop), size).macs, 36);
  EXPECT_THAT(caveats(model_of(loop), size), ElementsAre(CaveatKind::trips_assumed));
  EXPECT_EQ(at(model_of(loop, {.trips = 7}), size).macs, 7 * 36);
  EXPECT_THAT(caveats(model_of(loop, {.trips = 7}), size), ElementsAre(CaveatKind::trips_given));
}

TEST(Onnx, FunctionsTakeTheirCallsAttributesAndNestUpToALimit) {
  const auto nested = [](int depth) {
    std::string functions;
    for (int level = 1; level <= depth; ++level) {
      const std::string passed = "attribute { name: 'axis' ref_attr_name: 'axis' }";
      functions +=
          fmt::format("functions {{ name: 'F{}' domain: 'own' input: 'a' output: 'b' {} }}", level,
                      level == depth ? node("Flatten", "a", "b", passed)
                                     : node(fmt::format("F{}", level + 1), "a", "b", "domain: 'own' " + passed));
    }
    return output(
        parse_model("m.onnx", onnx_file(node("F1", "x", "y", "domain: 'own' " + integer("axis", 3)), functions)),
        {.width = 7, .height = 5});
  };
  EXPECT_EQ(nested(limits::kBodyDepth), "15x7");
  EXPECT_THAT([&] { nested(limits::kBodyDepth + 1); }, test::refuses("more than 32 deep"));
}

TEST(Onnx, BadFilesGetOneClearError) {
  const std::string whole = onnx_file(node("Relu", "x", "y"));
  EXPECT_THAT([&] { parse_model("m.onnx", whole.substr(0, whole.size() / 2)); }, test::refuses("m.onnx", "cut short"));
  EXPECT_THAT([] { parse_model("m.onnx", onnx_file(node("Relu", "nowhere", "y"))); },
              test::refuses("m.onnx", "nowhere"));
}

}  // namespace
}  // namespace ledge::onnx_test
