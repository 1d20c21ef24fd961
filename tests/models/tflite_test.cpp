#include <flatbuffers/flexbuffers.h>

#include "models/caveats.hpp"
#include "models/model.hpp"
#include "tests/files.hpp"
#include "tests/models/tflite_file.hpp"

namespace ledge::tflite_test {
namespace {

using test::refuses;
using test::TfliteFile;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Sized {
  explicit Sized(const std::string& bytes, const SizeRequest& size = {}, const ModelOptions& options = {})
      : model(parse_model("m.tflite", bytes, options)) {
    model.resize(model.input_shapes(size), sized);
    for (const TensorId id : sized.graph->outputs) outputs.push_back(to_string(sized.shapes[id]));
    for (const CaveatNote& note : caveat_notes(sized)) caveats.push_back(note.kind);
  }

  Model model;
  SizedGraph sized;
  std::vector<std::string> outputs;
  std::vector<std::string_view> caveats;
};

TEST(Tflite, AnOpenSideGetsASizeThatWorks) {
  TfliteFile f;
  const TensorId sound = f.tensor({-1, 1, -1, 1});
  const TensorId frames = f.tensor({-1, 1, -1, 4});
  f.op(OpKind::conv_2d, {sound, f.tensor({4, 1, 2048, 1})}, {frames},
       {tflite::Options::conv, tflite::CreateConv2DOptions(f.builder(), 1, 512, 1).Union()});
  f.end_subgraph({sound}, {frames});
  const std::string bytes = f.finish();
  EXPECT_THAT(Sized(bytes).caveats, ElementsAre("open_size"));
  const Sized given(bytes, {.width = 4096});
  EXPECT_THAT(given.outputs, ElementsAre("1x1x5x4"));
  EXPECT_THAT(given.caveats, IsEmpty());
}

TEST(Tflite, ASignatureIsChosenByName) {
  TfliteFile f;
  for (const auto& [name, units] : {std::pair{"encode", 3}, {"decode", 5}}) {
    const TensorId in = f.tensor({1, 8});
    f.end_subgraph({in}, {f.dense(in, 8, units)}, name);
  }
  const std::string bytes = f.finish();
  const Sized first(bytes);
  EXPECT_EQ(first.sized.macs, 24);
  EXPECT_THAT(first.model.graph().warnings, ElementsAre(HasSubstr("also has 'decode'")));
  const Sized second(bytes, {}, {.signature = "decode"});
  EXPECT_EQ(second.sized.macs, 40);
  EXPECT_THAT(second.model.graph().warnings, IsEmpty());
  EXPECT_THAT([&] { Sized(bytes, {}, {.signature = "train"}); }, refuses("m.tflite", "encode, decode"));
  EXPECT_THAT([] { load_model("unet", {.signature = "a"}); }, refuses("only a TFLite file"));
}

/// Ends a subgraph of one dense layer on 8 features.
void dense_subgraph(TfliteFile& f, std::int32_t units) {
  const TensorId in = f.tensor({1, 8});
  f.end_subgraph({in}, {f.dense(in, 8, units)});
}

/// Composites inside each other. The innermost is a dense layer, or else the outermost again.
std::string composites(std::int32_t depth, bool circle = false) {
  TfliteFile f;
  for (std::int32_t level = 1; level <= depth; ++level) {
    const TensorId in = f.tensor({1, 8});
    const TensorId out = f.tensor({1, 4});
    f.op(OpKind::stablehlo_composite, {in}, {out}, f.composite(circle ? level % depth : level));
    f.end_subgraph({in}, {out});
  }
  dense_subgraph(f, 4);
  return f.finish();
}

TEST(Tflite, ACompositeIsItsDecomposition) {
  const Sized deepest(composites(limits::kBodyDepth), {.batch = 3});
  EXPECT_EQ(deepest.sized.macs, 3 * 8 * 4);
  EXPECT_THAT(deepest.caveats, IsEmpty());
  EXPECT_THAT([] { Sized(composites(limits::kBodyDepth + 1)); }, refuses("m.tflite", "32 deep, the limit"));
  EXPECT_THAT([] { Sized(composites(2, true)); }, refuses("32 deep, the limit"));
}

TEST(Tflite, TheCostlierBranchIsPriced) {
  TfliteFile f;
  const TensorId chosen = f.tensor({}, DataType::boolean);
  const TensorId in = f.tensor({1, 8});
  const TensorId out = f.tensor({1, -1});
  f.op(OpKind::if_op, {chosen, in}, {out}, f.pair(tflite::Options::branches, 1, 2));
  f.end_subgraph({chosen, in}, {out});
  dense_subgraph(f, 2);
  dense_subgraph(f, 6);
  const Sized sized(f.finish());
  EXPECT_EQ(sized.sized.macs, 8 * 6);
  EXPECT_THAT(sized.caveats, ElementsAre("branch_assumed"));
}

/// A loop as Keras writes it, which puts a dense layer's result in row `i` of a list by joining the rows around it.
/// It runs `rows` times, unless the bound is an input.
std::string list_loop(std::int32_t rows, bool bound_is_input) {
  TfliteFile f;
  const auto state = [&] {
    return TfliteFile::Ints{f.tensor({1}, DataType::int32), f.tensor({1}, DataType::int32), f.tensor({1, 8}),
                            f.tensor({rows, 8})};
  };
  const auto made = [&](OpKind kind, const TfliteFile::Ints& operands, const TfliteFile::Ints& shape, DataType type) {
    const TensorId out = f.tensor(shape, type);
    f.op(kind, operands, {out});
    return out;
  };
  const TensorId bound = bound_is_input ? f.tensor({1}, DataType::int32) : f.integers({1}, {rows});
  const TensorId in = f.tensor({1, 8});
  const TfliteFile::Ints last = state();
  f.op(OpKind::while_op, {f.integers({1}, {0}), bound, in, f.tensor({rows, 8})}, last,
       f.pair(tflite::Options::loop, 1, 2));
  f.end_subgraph(bound_is_input ? TfliteFile::Ints{in, bound} : TfliteFile::Ints{in}, {last[3]});

  const TfliteFile::Ints asked = state();
  f.end_subgraph(asked, {made(OpKind::less, {asked[0], asked[1]}, {1}, DataType::boolean)});

  const TfliteFile::Ints now = state();
  const TensorId next = made(OpKind::add, {now[0], f.integers({1}, {1})}, {1}, DataType::int32);
  const TensorId row = f.dense(now[2], 8, 8);
  const TensorId count = made(OpKind::concatenation, {now[0], f.integers({1}, {-1})}, {2}, DataType::int32);
  const TensorId start = made(OpKind::concatenation, {next, f.integers({1}, {0})}, {2}, DataType::int32);
  const TensorId before = made(OpKind::slice, {now[3], f.integers({2}, {0, 0}), count}, {-1, 8}, DataType::int8);
  const TensorId after = made(OpKind::slice, {now[3], start, f.integers({2}, {-1, -1})}, {-1, 8}, DataType::int8);
  f.end_subgraph(now, {next, now[1], row, made(OpKind::concatenation, {before, row, after}, {-1, 8}, DataType::int8)});
  return f.finish();
}

TEST(Tflite, ALoopIsPricedForEachTrip) {
  const Sized counted(list_loop(5, false));
  EXPECT_THAT(counted.outputs, ElementsAre("5x8"));
  EXPECT_EQ(counted.sized.macs, 5 * 64);
  EXPECT_THAT(counted.caveats, IsEmpty());
  EXPECT_THAT(Sized(list_loop(5, true)).caveats, ElementsAre("trips_assumed"));
  const Sized given(list_loop(5, true), {}, {.trips = 3});
  EXPECT_EQ(given.sized.macs, 3 * 64);
  EXPECT_THAT(given.caveats, ElementsAre("trips_given"));
}

TEST(Tflite, NoSizeIsSoughtNearOneThatIsPastALimit) {
  const Model model = load_model((test::source_dir() / "tests/fuzz/seeds/tflite_bodies.tflite").string());
  EXPECT_EQ(model.suggest_sizes(model.input_shapes({.width = 1'000'000})), "Try a much smaller size.");
}

TEST(Tflite, AnOpenFileMeansWhatItsConstantsSay) {
  TfliteFile f;
  const TensorId photo = f.tensor({1, -1, -1, 3});
  const TensorId fitted = f.tensor({1, 128, 128, 3});
  f.op(OpKind::resize_bilinear, {photo, f.integers({2}, {128, 128})}, {fitted});
  f.end_subgraph({photo}, {fitted});
  EXPECT_THAT(Sized(f.finish(), {.width = 640, .height = 480}).outputs, ElementsAre("1x128x128x3"));
}

TEST(Tflite, TheFuzzersSeedsReachTheirOperators) {
  for (const char* seed : {"tflite_bodies.tflite", "tflite_operators.tflite"}) {
    EXPECT_GT(Sized(test::read_bytes(test::source_dir() / "tests/fuzz/seeds" / seed)).sized.macs, 0) << seed;
  }
}

TEST(Tflite, ReadsTheNewerTypesAndNamesALaterOne) {
  const auto with_weights = [](DataType type) {
    TfliteFile f;
    const TensorId in = f.tensor({1, 8});
    const TensorId out = f.tensor({1, 4});
    f.op(OpKind::fully_connected, {in, f.tensor({4, 8}, type)}, {out});
    f.end_subgraph({in}, {out});
    return f.finish();
  };
  for (const DataType type : {DataType::int2, DataType::uint4, DataType::float8, DataType::float8_e5m2}) {
    EXPECT_EQ(Sized(with_weights(type)).model.graph().tensors.at(2).type, type);
  }
  EXPECT_THAT([&] { Sized(with_weights(DataType::float4)); }, refuses("newer than this ledge"));
}

TEST(Tflite, ReadsMediaPipesOperators) {
  TfliteFile f;
  const TensorId image = f.tensor({1, 8, 8, 4});
  const TensorId pooled = f.tensor({1, 4, 4, 4});
  const TensorId places = f.tensor({1, 4, 4, 4});
  const TensorId unpooled = f.tensor({1, 8, 8, 4});
  const TensorId mask = f.tensor({1, 16, 16, 2});
  const auto custom = [](const char* code, const TfliteFile::Ints& fields) {
    return TfliteFile::Options{.custom_code = code, .custom = TfliteFile::bytes_of(fields)};
  };
  f.op(OpKind::custom, {image}, {pooled, places}, custom("MaxPoolingWithArgmax2D", {1, 2, 2, 2, 2, 0}));
  f.op(OpKind::custom, {pooled, places}, {unpooled}, custom("MaxUnpooling2D", {2, 2, 2, 2, 2, 0}));
  f.op(OpKind::custom, {unpooled, f.tensor({2, 2, 2, 4}), f.tensor({2})}, {mask},
       custom("Convolution2DTransposeBias", {1, 2, 2}));
  f.end_subgraph({image}, {places, mask});
  const Sized wider(f.finish(), {.width = 20});
  EXPECT_THAT(wider.outputs, ElementsAre("1x4x10x4", "1x16x40x2"));
  EXPECT_EQ(wider.sized.macs, 8 * 20 * 4 * 2 * 2 * 2);
  EXPECT_THAT(wider.caveats, IsEmpty());
}

TEST(Tflite, ADetectorsOutputsComeFromItsOptions) {
  flexbuffers::Builder options;
  options.Map([&] { options.Int("max_detections", 10); });
  options.Finish();
  TfliteFile f;
  const TensorId boxes = f.tensor({1, 100, 4});
  const TfliteFile::Ints outputs{f.tensor({}), f.tensor({}), f.tensor({}), f.tensor({})};
  f.op(OpKind::custom, {boxes}, outputs,
       {.custom_code = "TFLite_Detection_PostProcess", .custom = options.GetBuffer()});
  f.end_subgraph({boxes}, outputs);
  EXPECT_THAT(Sized(f.finish()).outputs, ElementsAre("1x10x4", "1x10", "1x10", "1"));
}

TEST(Tflite, AnUnknownOperatorIsOwnedUpTo) {
  TfliteFile f;
  const TensorId in = f.tensor({1, 8, 8, 4});
  const TensorId out = f.tensor({1, 8, 8, 2});
  f.op(OpKind::custom, {in}, {out}, {.custom_code = "FlexConv2D"});
  f.end_subgraph({in}, {out});
  const std::string bytes = f.finish();
  EXPECT_THAT(Sized(bytes).caveats, ElementsAre("work_left_out"));
  EXPECT_THAT(Sized(bytes, {.width = 9}).caveats, ElementsAre("work_left_out", "guessed_shape"));
}

TEST(Tflite, ASpectrumKeepsItsLengthAtAnyCountOfFrames) {
  TfliteFile f;
  const TensorId frames = f.tensor({1, 96, 1, 512});
  const TensorId spectrum = f.tensor({1, 96, 1, 257});
  f.op(OpKind::rfft2d, {frames, f.integers({2}, {1, 512})}, {spectrum});
  f.end_subgraph({frames}, {spectrum});
  const Sized longer(f.finish(), {.inputs = {"1x200x1x400"}});
  EXPECT_THAT(longer.outputs, ElementsAre("1x200x1x257"));
  EXPECT_THAT(longer.caveats, IsEmpty());
}

}  // namespace
}  // namespace ledge::tflite_test
