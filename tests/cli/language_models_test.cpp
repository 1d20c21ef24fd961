#include "tests/language_models.hpp"

#include <nlohmann/json.hpp>

#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::language_models_test {
namespace {

using Flags = std::vector<std::string>;
using nlohmann::json;
using testing::HasSubstr;

json run(const std::string& command, const std::string& model, Flags flags, const char* config = "systolic-32x32") {
  flags.insert(flags.begin(), {command, model, "-c", config, "--json"});
  const test::Outcome outcome = test::ledge(flags);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json::parse(outcome.out);
}

Flags step(std::int64_t tokens, std::int64_t context, Flags more = {}) {
  more.insert(more.end(), {"--dim", fmt::format("tokens={}", tokens), "--dim", fmt::format("context={}", context)});
  return more;
}

std::string small(std::string_view type, std::string_view more = R"(, "dtype": "int8")") {
  return test::write_scratch(fmt::format("{}.json", type), test::small_config(type, more));
}

std::string llama_8b() {
  return test::write_scratch("llama_8b.json", R"({"model_type": "llama", "dtype": "bfloat16", "hidden_size": 4096,
      "intermediate_size": 14336, "num_hidden_layers": 32, "num_attention_heads": 32, "num_key_value_heads": 8,
      "vocab_size": 128256})");
}

json layer_of(const json& report, std::string_view name) {
  for (const json& layer : report["layers"]) {
    if (layer["name"] == name) return layer;
  }
  ADD_FAILURE() << "no layer " << name;
  return {};
}

std::vector<json> findings_of(const json& sweep, std::string_view rule) {
  std::vector<json> found;
  for (const json& finding : sweep["findings"]) {
    if (finding["rule"] == rule) found.push_back(finding);
  }
  return found;
}

double latency_ms(const json& report) { return report["latency_ms"]["steady"]; }

TEST(LanguageModels, EveryTypeRunsWhollyOnAnArrayAndBothEnginesAgree) {
  for (const std::string_view type : {"llama", "mistral", "mixtral", "qwen2", "qwen3", "gpt2", "bert", "vit"}) {
    SCOPED_TRACE(type);
    Flags flags = type == "vit" ? Flags{} : type == "bert" ? Flags{"--dim", "tokens=40"} : step(40, 9);
    const json analytic = run("estimate", small(type), flags);
    EXPECT_EQ(analytic["operators"]["host"], 0);
    double by_layer = 0;
    for (const json& layer : analytic["layers"]) by_layer += layer["latency_ms"].get<double>();
    EXPECT_NEAR(by_layer, latency_ms(analytic), 1e-6);
    flags.insert(flags.end(), {"--engine", "systemc"});
    EXPECT_NEAR(latency_ms(run("estimate", small(type), flags)) / latency_ms(analytic), 1, 0.1);
  }
}

TEST(LanguageModels, OneRepeatedBlockCostsWhatItsCopiesDo) {
  // The example writes each block out, and has no embedding.
  const std::string twin =
      test::write_scratch("twin.json", R"({"model_type": "llama", "dtype": "int8", "hidden_size": 256,
      "intermediate_size": 768, "num_hidden_layers": 2, "num_attention_heads": 4, "num_key_value_heads": 2,
      "vocab_size": 4096})");
  const Flags cached{"--set", "keep_parameters=true", "--set", "memories.scratchpad.size=8MiB"};
  for (const Flags& flags : {step(1, 300), step(1, 4000), step(200, 0), step(8, 300, cached)}) {
    const json repeated = run("estimate", twin, flags);
    const json written_out = run("estimate", "decoder", flags);
    EXPECT_EQ(repeated["macs"], written_out["macs"]);
    for (const char* const figure : {"/latency_ms/steady", "/latency_ms/first", "/bytes/off_chip", "/energy_pj"}) {
      const json::json_pointer at(figure);
      EXPECT_NEAR(repeated.at(at).get<double>() / written_out.at(at).get<double>(), 1, 0.06) << figure << flags[1];
    }
    EXPECT_EQ(repeated["bytes"]["cached_parameters"], written_out["bytes"]["cached_parameters"]);
  }
}

TEST(LanguageModels, EachRepeatReadsItsWeightsOnce) {
  const json layer = layer_of(run("estimate", small("llama"), step(1, 0)), "block/up_proj");
  const auto off_chip = std::ranges::find_if(layer["memories"], [](const json& count) {
    return count["name"] == "off_chip" && count["operand"] == "weights";
  });
  ASSERT_NE(off_chip, layer["memories"].end());
  EXPECT_EQ((*off_chip)["reads"], layer["bytes"]["streamed_parameters"]);
}

TEST(LanguageModels, ACoralCachesTheWeightsOfEveryRepeat) {
  const auto cached = [](int blocks) {
    const std::string model = small("gpt2", fmt::format(R"(, "dtype": "int8", "n_layer": {})", blocks));
    return run("estimate", model, {"-a"}, "coral-usb")["bytes"]["cached_parameters"].get<std::int64_t>();
  };
  EXPECT_GT(cached(3), cached(2));
  EXPECT_EQ(cached(4) - cached(3), cached(3) - cached(2));
  EXPECT_LE(cached(3000), 8 << 20);
}

TEST(LanguageModels, ASweepFileTakesTheDimensionsAndTypes) {
  const std::string plan = test::write_scratch(
      "contexts.yaml", "models: decoder\nconfigs: systolic-32x32\ndims: {context: [0, 4000]}\nkv_cache: int4");
  const test::Outcome swept = test::ledge({"sweep", "--plan", plan, "--json"});
  ASSERT_EQ(swept.status, 0) << swept.err;
  EXPECT_EQ(json::parse(swept.out)["points"][1]["bytes"]["spill"], 4001 * 2 * 256 / 2);
}

TEST(KvCache, IsAppendedInPlaceAndReadOnceAtItsOwnWidth) {
  // Each of 3 blocks has keys and values of 2 heads of 16.
  constexpr std::int64_t kElementsPerToken = 192;
  for (const auto& [type, bits] : {std::pair{"int4", 4}, {"int8", 8}, {"float16", 16}}) {
    const Flags flags{"--kv-cache", type};
    const json near = run("estimate", small("llama"), step(1, 8000, flags));
    const json far = run("estimate", small("llama"), step(1, 9000, flags));
    EXPECT_EQ(far["bytes"]["off_chip"].get<std::int64_t>() - near["bytes"]["off_chip"].get<std::int64_t>(),
              1000 * kElementsPerToken * bits / 8);
    EXPECT_EQ(layer_of(far, "block/attention/keys")["accesses"]["dram_output_writes"], 3 * 32);
  }
}

TEST(KvCache, StaysOnChipWhileItFits) {
  const json empty = run("estimate", small("llama"), step(1, 0));
  const json kept = run("estimate", small("llama"), step(1, 2000));
  EXPECT_EQ(kept["bytes"]["off_chip"], empty["bytes"]["off_chip"]);
  EXPECT_EQ(kept["bytes"]["spill"], 0);
  EXPECT_GE(kept["bytes"]["activation_peak_per_tile"], 2001 * 192);
  EXPECT_EQ(run("estimate", small("llama"), step(1, 2999))["bytes"]["spill"], 3000 * 192);
}

TEST(KvCache, AnEmittedMappingIsValidWhereverItLies) {
  for (const std::int64_t context : {100, 2000, 5000}) {
    const std::string mapping = test::scratch_path(fmt::format("cache_{}.map.yaml", context));
    const json emitted = run("estimate", small("llama"), step(1, context, {"--emit-mapping", mapping}));
    const json applied = run("estimate", small("llama"), step(1, context, {"--mapping", mapping}));
    EXPECT_EQ(applied["cycles"], emitted["cycles"]);
    EXPECT_EQ(applied["bytes"], emitted["bytes"]);
  }
}

TEST(Experts, OnlyThoseInUseAreRead) {
  const auto experts_read = [](std::int64_t tokens) {
    const json layer = layer_of(run("estimate", small("mixtral"), step(tokens, 0)), "block/up_proj");
    return layer["accesses"]["dram_weight_reads"].get<std::int64_t>() / (std::int64_t{3} * 64 * 96);
  };
  EXPECT_EQ(experts_read(1), 2);
  EXPECT_EQ(experts_read(3), 6);
  EXPECT_EQ(experts_read(64), 8);
  EXPECT_THAT(run("estimate", small("mixtral"), step(3, 0))["assumptions"].dump(), HasSubstr("6 of 8"));
}

TEST(Generation, APromptIsFollowedByTheNextToken) {
  const json prefill = run("estimate", "decoder", step(64, 0, {"--batch", "2"}));
  const json decode = run("estimate", "decoder", step(1, 64, {"--batch", "2"}));
  EXPECT_EQ(prefill["generation"]["tokens_per_second"], decode["generation"]["tokens_per_second"]);
  EXPECT_EQ(prefill["generation"]["time_to_first_token_ms"], latency_ms(prefill));
  EXPECT_NEAR(prefill["generation"]["tokens_per_second"], 2000 / latency_ms(decode), 0.01);
  const std::string text = test::ledge({"estimate", "decoder", "-c", "systolic-32x32", "--dim", "tokens=64"}).out;
  EXPECT_THAT(text, testing::AllOf(HasSubstr("tokens=64, context=0"), HasSubstr("Time to the first token"),
                                   HasSubstr("Tokens a second")));
  EXPECT_FALSE(run("estimate", small("bert"), {}).contains("generation"));
}

TEST(Llama8B, DecodingIsBoundByItsWeightsAndCache) {
  constexpr double kWeights = 32.0 * 4096 * (2 * 4096 + 2 * 1024 + 3 * 14336) + 4096.0 * 128256;
  for (const std::int64_t context : {700, 4096, 32768}) {
    const json report = run("estimate", llama_8b(), step(1, context), "tpu-v6e");
    const double cache = 32.0 * 2 * 1024 * static_cast<double>(context + 1);
    const double needed_ms = 2 * (kWeights + cache) / 1440e6;
    EXPECT_THAT(latency_ms(report) / needed_ms, testing::AllOf(testing::Ge(1), testing::Le(1.3))) << context;
    EXPECT_EQ(report["bound"], "link");
  }
}

TEST(Llama8B, SweepsFindWhereTheCacheLeavesAndWherePrefillTurns) {
  // A token takes 128 KiB of the 128 MiB.
  const json contexts = run("sweep", llama_8b(), {"--dim", "context=0:1280:32"}, "tpu-v6e");
  const std::vector<json> leaves = findings_of(contexts, "kv_cache");
  ASSERT_EQ(leaves.size(), 1);
  EXPECT_EQ(leaves[0]["largest"]["to"], 1024);
  EXPECT_THAT(leaves[0].dump(), HasSubstr("128.12 MiB, lies off chip"));

  const json prompts = run("sweep", llama_8b(), {"--dim", "tokens=64:512:x2"}, "tpu-v6e");
  const std::vector<json> turns = findings_of(prompts, "link_bound");
  ASSERT_EQ(turns.size(), 1);
  EXPECT_THAT(turns[0].dump(), testing::ContainsRegex("is memory-bound.*is compute-bound"));
}

}  // namespace
}  // namespace ledge::language_models_test
