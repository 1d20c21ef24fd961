#include "models/model.hpp"
#include "tests/files.hpp"
#include "tests/language_models.hpp"

namespace ledge::language_test {
namespace {

using test::refuses;
using test::small_config;

SizedGraph at(const Model& model, const SizeRequest& size) {
  SizedGraph sized;
  model.resize(model.input_shapes(size), sized);
  return sized;
}

SizeRequest step(std::int64_t tokens, std::int64_t context, std::int64_t batch = 1) {
  return {.batch = batch, .dims = {{"tokens", tokens}, {"context", context}}};
}

std::int64_t macs(const std::string& config, const SizeRequest& size) {
  return at(parse_model("config.json", config), size).macs;
}

std::string output(const Model& model, const SizeRequest& size) {
  return to_string(at(model, size).shapes[model.graph().outputs[0]]);
}

// For one token of `small_config`.
constexpr std::int64_t kSquare = std::int64_t{64} * 64;
constexpr std::int64_t kInner = std::int64_t{64} * 96;
constexpr std::int64_t kHead = std::int64_t{64} * 500;
constexpr std::int64_t kEachKey = std::int64_t{2} * 64;
constexpr std::int64_t kLlamaBlock = 3 * kSquare + 3 * kInner;

TEST(ConfigJson, DecodersCountTheirProductsOverTheWholeSpan) {
  for (const auto& [tokens, context, batch] : {std::tuple{1, 0, 1}, {1, 700, 1}, {37, 0, 1}, {5, 11, 3}}) {
    const std::int64_t all = std::int64_t{batch} * tokens;
    const std::int64_t attention = kEachKey * (context + tokens);
    const SizeRequest size = step(tokens, context, batch);
    for (const char* const type : {"llama", "mistral", "qwen2", "qwen3"})
      EXPECT_EQ(macs(small_config(type), size), all * (3 * (kLlamaBlock + attention) + kHead)) << type;
    EXPECT_EQ(macs(small_config("gpt2"), size), all * (3 * (4 * kSquare + 2 * kInner + attention) + kHead));
    const std::int64_t routed = std::int64_t{64} * 8 + 2 * (3 * kInner);
    EXPECT_EQ(macs(small_config("mixtral"), size), all * (3 * (3 * kSquare + routed + attention) + kHead));
  }
}

TEST(ConfigJson, EncodersHaveTheirPoolerAndNoHead) {
  const auto blocks = [](std::int64_t tokens) { return 3 * tokens * (4 * kSquare + 2 * kInner + kEachKey * tokens); };
  EXPECT_EQ(macs(small_config("bert"), {.batch = 2, .dims = {{"tokens", 9}}}), 2 * (blocks(9) + kSquare));
  const std::int64_t patch = std::int64_t{8} * 8 * 3 * 64;
  EXPECT_EQ(macs(small_config("vit"), {}), 16 * patch + blocks(17) + kSquare);
  EXPECT_EQ(macs(small_config("vit"), {.width = 64, .batch = 2}), 2 * (32 * patch + blocks(33) + kSquare));
}

TEST(ConfigJson, ASlidingWindowBoundsTheCache) {
  const auto keys_read = [](const std::string& config, std::int64_t tokens, std::int64_t context) {
    return (macs(config, step(tokens, context)) / tokens - 3 * kLlamaBlock - kHead) / kEachKey;
  };
  const std::string mistral = small_config("mistral", R"(, "sliding_window": 32)");
  EXPECT_EQ(keys_read(mistral, 1, 20), 3 * 21);
  EXPECT_EQ(keys_read(mistral, 1, 5000), 3 * 32);
  EXPECT_EQ(keys_read(mistral, 100, 5000), 3 * 131);
  EXPECT_EQ(keys_read(small_config("mistral", R"(, "sliding_window": null)"), 1, 5000), 3 * 5001);

  const auto qwen = [&](std::string_view more) {
    return keys_read(small_config("qwen2", fmt::format(R"(, "sliding_window": 32, {})", more)), 1, 99);
  };
  EXPECT_EQ(qwen(R"("max_window_layers": 1)"), 3 * 100);
  EXPECT_EQ(qwen(R"("max_window_layers": 1, "use_sliding_window": true)"), 100 + 2 * 32);
  EXPECT_EQ(qwen(R"("use_sliding_window": true,
                    "layer_types": ["full_attention", "sliding_attention", "full_attention"])"),
            2 * 100 + 32);
}

TEST(ConfigJson, PositionsPastALearntTableAreAnAssumption) {
  const Model model = parse_model("config.json", small_config("gpt2", R"(, "n_positions": 64)"));
  EXPECT_THAT(at(model, step(4, 60)).assumptions, testing::IsEmpty());
  EXPECT_EQ(at(model, step(4, 61)).assumptions.at(0).kind, ShapeAssumptionKind::positions_past_table);
}

TEST(ConfigJson, WhatItCannotReadIsRefusedByName) {
  const auto reading = [](const std::string& text) { return [text] { parse_model("config.json", text); }; };
  EXPECT_THAT(reading(small_config("t5")), refuses("config.json", "'t5'", "llama, mistral"));
  EXPECT_THAT(reading("[1]"), refuses("model_type"));
  EXPECT_THAT(reading("{\n\"model_type\": llama}"), refuses("not JSON", "line 2"));
  EXPECT_THAT(reading(std::string(100, '[')), refuses("nested"));
  EXPECT_THAT(reading(R"({"model_type": "llama"})"), refuses("'hidden_size' is missing"));
  EXPECT_THAT(reading(small_config("llama", R"(, "hidden_size": -1)")), refuses("'hidden_size'"));
  EXPECT_THAT(reading(small_config("llama", R"(, "num_attention_heads": 5)")), refuses("num_key_value_heads"));
  EXPECT_THAT(reading(small_config("llama", R"(, "dtype": "flaot16")")), refuses("float16"));
  EXPECT_THAT(reading(small_config("mixtral", R"(, "num_local_experts": 1)")), refuses("num_experts_per_tok"));
  EXPECT_THAT(reading(small_config("gpt2", R"(, "add_cross_attention": true)")), refuses("add_cross_attention"));
  const Model llama = parse_model("config.json", small_config("llama"));
  EXPECT_THAT([&] { at(llama, step(0, 4)); }, refuses("tokens=0"));
  EXPECT_THAT([&] { at(llama, {.dims = {{"sequence", 4}}}); }, refuses("batch, tokens, context"));
}

TEST(ConfigJson, AFolderStandsForItsConfig) {
  const std::filesystem::path folder = test::scratch_path("checkpoint");
  std::filesystem::create_directory(folder);
  test::write_scratch("checkpoint/config.json", small_config("llama"));
  EXPECT_EQ(output(load_model(folder.string()), {.width = 7}), "1x7x500");
}

TEST(YamlDimensions, ReshapesAndConstantsFollowTheirNames) {
  const Model model = parse_model("m.yaml", R"(
dims: {text: 1, context: 1}
inputs: {a: 1xtextx8, b: [1, context, 8]}
layers:
  - {op: add, from: a, constant: [text, 8]}
  - {op: matmul, from: [-1, b], transpose_b: true}
  - {op: reshape, shape: 1 x context x -1 x Text}
)");
  EXPECT_EQ(output(model, {.batch = 2, .dims = {{"text", 5}, {"context", 3}}}), "2x3x1x5");
  EXPECT_EQ(at(model, {.dims = {{"text", 5}}}).shapes[model.graph().operators[0].inputs[1]], (Shape{5, 8}));
  EXPECT_THAT([] { parse_model("m.yaml", "dims: {n: 4}\ninput: [1, m]\nlayers: [{op: relu}]"); },
              refuses("m.yaml:2", "'m'", "dims"));
}

TEST(YamlAttention, TheDecoderSharesKeysAmongHeadsAndKeepsThem) {
  const Model model = load_model("decoder");
  const std::int64_t block = 256 * (256 + 128 + 128 + 256 + 3 * 768) + 2 * 256 * 50;
  EXPECT_EQ(at(model, step(10, 40, 2)).macs, 2 * 10 * (2 * block + std::int64_t{256} * 4096));
  EXPECT_EQ(to_string(model.input_shapes(step(10, 40, 2)).at(1)), "2x2x40x64");
  EXPECT_EQ(output(model, {.width = 12}), "1x12x4096");
}

TEST(YamlAttention, MistakesNameTheirLayer) {
  const auto reading = [](std::string_view keys) {
    return [text = fmt::format("inputs: {{q: 1x8x64, k: 1x8x24}}\nlayers: [{{op: attention, {}}}]", keys)] {
      parse_model("m.yaml", text);
    };
  };
  EXPECT_THAT(reading("from: [q, q]"), refuses("m.yaml:2", "queries"));
  EXPECT_THAT(reading("from: [q, q, q], heads: 5"), refuses("5 heads"));
  EXPECT_THAT(reading("from: [q, k, k], heads: 4"), refuses("keys of width 24"));
  EXPECT_THAT(reading("from: [q, q, q], cache: past"), refuses("dims: {past: 0}"));
  EXPECT_THAT(reading("from: [q, q, q], window: 4, causal: false"), refuses("causal"));
}

}  // namespace
}  // namespace ledge::language_test
