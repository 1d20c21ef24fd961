#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::test::fusion_test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using Flags = std::vector<std::string>;

constexpr std::int64_t kMiB = 1 << 20;

const Flags kArray{"-c", "systolic-32x32"};
const Flags kLarge{"-c",
                   "systolic-32x32",
                   "--set=array.rows=128",
                   "--set=array.columns=128",
                   "--set=array.vector_lanes=1024",
                   "--set=bits.inputs=16",
                   "--set=bits.weights=16",
                   "--set=bits.outputs=16",
                   "--set=memories.scratchpad.size=8MiB",
                   "--set=memories.accumulator.size=2MiB",
                   "--set=link.bandwidth=100GB/s"};

Flags operator+(Flags flags, const Flags& more) {
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}

json json_of(const Flags& arguments, int status = 0) {
  const Outcome outcome = ledge(arguments + Flags{"--json"});
  EXPECT_EQ(outcome.status, status) << outcome.out << outcome.err;
  return json::parse(outcome.out);
}

json estimate(const std::string& model, const Flags& flags) { return json_of(Flags{"estimate", model} + flags); }

Flags mapped(const std::string& stage) { return {"--mapping", write_scratch("stage.yaml", "stages: [" + stage + "]")}; }

/// The check of a valid stage, all of whose layers were run on data.
json run_on_data(const std::string& model, const std::string& stage, const Flags& flags = kArray) {
  json result = json_of(Flags{"check", model} + mapped(stage) + flags);
  EXPECT_EQ(result["executed_layers"], result["layers"].size()) << stage;
  EXPECT_GT(result["executed_layers"], 1) << stage;
  return result;
}

std::string faults_of(const std::string& model, const std::string& stage) {
  return json_of(Flags{"check", model} + mapped(stage) + kArray, 1)["violations"].dump();
}

double cycles(const json& result) { return result["cycles"]["total"]; }
std::int64_t traffic(const json& result) { return result["bytes"]["off_chip"]; }

std::int64_t decisions(const json& result, const std::string& rule) {
  return std::ranges::count_if(result["decisions"], [&](const json& decision) { return decision["rule"] == rule; });
}

/// Super-resolution: no layer shrinks the image.
std::string upscaler() {
  return write_scratch("upscaler.yaml", R"(
input: 1x1080x1920x1
layers:
  - {op: conv, name: a, filters: 56, kernel: 5}
  - {op: conv, name: b, filters: 12}
  - {op: conv, name: c, filters: 12, kernel: 3}
  - {op: conv, name: d, filters: 12, kernel: 3}
  - {op: conv, name: e, filters: 56}
  - {op: conv, name: f, filters: 4, kernel: 3}
)");
}

const Flags kSlowLink = kArray + Flags{"--set", "link.bandwidth=2GB/s"};

std::string plain_attention(const std::string& shape) {
  return write_scratch("attention.yaml", fmt::format(R"(
inputs: {{q: {0}, k: {0}, v: {0}}}
layers:
  - {{op: matmul, name: scores, from: [q, k], transpose_b: true}}
  - {{op: softmax, name: p}}
  - {{op: matmul, name: context, from: [p, v]}}
)",
                                                     shape));
}

/// Four heads of queries on two of keys.
std::string masked_attention(std::int64_t tokens, const std::string& options) {
  return write_scratch("masked.yaml", fmt::format(R"(
inputs: {{q: 1x{0}x128, k: 1x{0}x64, v: 1x{0}x64}}
layers: [{{op: attention, name: it, from: [q, k, v], heads: 4, {1}}}]
)",
                                                  tokens, options));
}

/// The attention's two products and its softmax, as a mapping lists them.
std::string attention_layers(const std::string& model) {
  const json layers = estimate(model, kArray)["layers"];
  const auto softmax = std::ranges::find_if(layers, [](const json& layer) { return layer["op"] == "SOFTMAX"; });
  const auto at = softmax - layers.begin();
  return fmt::format("layers: ['#{}', '#{}', '#{}']", at - 1, at, at + 1);
}

TEST(Fusion, BeatsAUsersBandsOnALargeImage) {
  const Flags flags = kSlowLink + Flags{"--set", "memories.scratchpad.size=4MiB"};
  const json own = estimate(upscaler(), flags);
  for (const char* bands : {"band_rows: 14", "band_rows: 60, band_columns: 60"}) {
    const json given = estimate(upscaler(), flags + mapped(fmt::format("{{layers: [a, b, c, d, e, f], {}}}", bands)));
    EXPECT_LE(cycles(own), 1.01 * cycles(given));
  }
  EXPECT_LT(traffic(own), 12 * kMiB);
  const json apart = estimate(upscaler(), flags + Flags{"--no-fusion"});
  EXPECT_GT(traffic(apart), 500 * kMiB);
  EXPECT_EQ(decisions(apart, "fusion") + decisions(apart, "early_load"), 0);
}

std::string fault_file(const std::string& name) { return shared_file("faults/" + name); }

TEST(Fusion, IsNoSlowerThanTheMappingsThatUsersWrote) {
  LEDGE_NEEDS_SHARED();
  struct Case {
    std::string model;
    const char* mapping;
    Flags flags;
    std::int64_t most_mib;  ///< That the mapping moves.
  };
  const Flags roomy = kArray + Flags{"--set=memories.scratchpad.size=4MiB", "--set=link.bandwidth=4GB/s"};
  const Flags llm{"-c", fault_file("llm_hw.yaml")};
  const std::string fsrcnn = fault_file("fsrcnn.yaml");
  for (const auto& [model, mapping, flags, most_mib] :
       std::vector<Case>{{fsrcnn, "fsrcnn_b14.map.yaml", roomy, 26},
                         {fsrcnn, "fsrcnn_2d.map.yaml", roomy, 13},
                         {fault_file("attn.yaml"), "attn_fused.map.yaml", llm, 128},
                         {fault_file("mlp.yaml"), "mlp_hold.map.yaml", llm + Flags{"--set=bits.weights=16"}, 6},
                         {"unet", "unet.map.yaml", kArray, 2},
                         {"unet", "unet_skip.map.yaml", kArray, 2}}) {
    const json given = estimate(model, flags + Flags{"--mapping", fault_file(mapping)});
    EXPECT_LE(traffic(given), most_mib * kMiB) << mapping;
    EXPECT_LE(cycles(estimate(model, flags)), 1.01 * cycles(given)) << mapping;
  }
  EXPECT_LE(traffic(estimate(fsrcnn, roomy)), 13 * kMiB);
  const json cramped = estimate(fsrcnn, kArray + Flags{"--set=link.bandwidth=4GB/s"});
  EXPECT_EQ(decisions(cramped, "fusion"), 8);
  EXPECT_LT(cramped["latency_ms"]["steady"], 106);
}

TEST(Fusion, ALongProgramIsNoSlowerThanWithout) {
  for (const char* model : {"resnet50", "mobilenet_v2", "unet", "transformer"}) {
    for (const char* link : {"link.bandwidth=1GB/s", "link.bandwidth=100GB/s"}) {
      const Flags flags = kArray + Flags{"--set", link};
      EXPECT_LE(cycles(estimate(model, flags)), 1.01 * cycles(estimate(model, flags + Flags{"--no-fusion"})))
          << model << link;
    }
  }
}

TEST(Fusion, CutsColumnsWhereARowDoesNotFit) {
  const Flags flags = kSlowLink + Flags{"--set", "memories.scratchpad.size=256KiB"};
  EXPECT_LT(traffic(estimate(upscaler(), flags)), 100 * kMiB);
  EXPECT_THAT(ledge(Flags{"schedule", upscaler()} + flags).out,
              testing::ContainsRegex("for band .* of [0-9]+ columns"));
}

TEST(Fusion, KeepsThroughputAsTheBatchGrows) {
  const auto each = [](int batch) {
    return cycles(estimate("resnet50", {"-c", "tpu-v1", "--batch", std::to_string(batch)})) / batch;
  };
  EXPECT_LE(each(64), each(8));
}

TEST(Fusion, LineBuffersSaveTheHalosWork) {
  const auto run = [](const std::string& halos) {
    return run_on_data(upscaler(), "{layers: [a, b, c, d, e, f], band_rows: 2, band_halos: " + halos + "}",
                       kArray + Flags{"--size", "40"})["layers"][0]["cycles"]["given"]
        .get<double>();
  };
  // Two rows at the end need eight at the start.
  EXPECT_GT(run("recomputed"), 2 * run("kept"));
}

TEST(Fusion, RunsEveryCutOnDataThroughJoinsAndPastSkips) {
  const Flags flags = kArray + Flags{"--size", "32", "--batch", "3"};
  for (const char* layers : {"up1, skip1, conv_3, mask", "down1, max_pool_1, down2", "bottom, up3, skip3, conv_1"}) {
    for (const char* bands : {"band_rows: 3", "band_rows: 3, band_columns: 5, band_batch: 2", "band_rows: 1"}) {
      for (const char* halos : {"kept", "recomputed"})
        run_on_data("unet", fmt::format("{{layers: [{}], {}, band_halos: {}}}", layers, bands, halos), flags);
    }
  }
  const std::string stage = "{layers: [down1, max_pool_1, down2], band_rows: 8, band_halos: kept, ";
  run_on_data("unet", stage + "down1: {output: off_chip}}");
  EXPECT_THAT(faults_of("unet", stage + "bands: 7}"), HasSubstr("wrong_result"));
  EXPECT_THAT(faults_of("unet", stage + "down2: {halo: {rows: 1}}}"), HasSubstr("wrong_result"));
}

TEST(Fusion, HeldWeightsCrossTheLinkOnce) {
  const std::string model = write_scratch("mlp.yaml", R"(
input: 1x4096x256
layers: [{op: dense, name: a, units: 1024, bias: false}, {op: gelu, name: g}, {op: dense, name: b, units: 256, bias: false}]
)");
  const auto weights = [&](const std::string& keys) {
    const std::string stage = fmt::format("{{layers: [a, g, b], band_rows: 128, a: {0}, b: {0}}}", keys);
    return run_on_data(model, stage, kLarge)["given"]["off_chip_bytes"].get<std::int64_t>() - 4 * kMiB;
  };
  EXPECT_EQ(weights("{hold: [weights]}"), kMiB);
  EXPECT_EQ(weights("{across_bands: [weights]}"), kMiB);
  EXPECT_EQ(weights("{across_bands: []}"), 32 * kMiB);
}

TEST(Fusion, AnAdditionRidesOnItsProduct) {
  const std::string model = write_scratch("residual.yaml", R"(
input: 1x256x256x64
layers: [{op: conv, name: a, filters: 64, bias: false}, {op: add, from: [input, a]}, {op: gelu}]
)");
  const json fused = estimate(model, kArray);
  EXPECT_EQ(decisions(fused, "riding"), 2);
  // The input for the product and again for the sum, the weights, and the result.
  EXPECT_EQ(traffic(fused), 12 * kMiB + 64 * 64);
  EXPECT_EQ(fused["layers"][1]["cycles"], 0);
  // Lanes that cannot keep pace with the array get a step of their own.
  EXPECT_EQ(decisions(estimate(model, kArray + Flags{"--set", "array.vector_lanes=8"}), "riding"), 0);
}

TEST(Fusion, RidersAndEarlyLoadsWaitForASlowMemory) {
  const std::string model = write_scratch("slow.yaml", R"(
input: 1x32x32x64
layers: [{op: conv, name: a, filters: 64}, {op: add, from: [input, a]}, {op: conv, filters: 64}]
)");
  const json result = estimate(model, kArray + Flags{"--set", "memories.scratchpad.bandwidth=1GB/s"});
  EXPECT_EQ(decisions(result, "riding"), 1);
  double bytes = 0;
  for (const json& layer : result["layers"]) {
    for (const json& count : layer["memories"]) {
      if (count["name"] == "scratchpad") bytes += count["reads"].get<double>() + count["fills"].get<double>();
    }
  }
  // It moves one a cycle.
  EXPECT_THAT(cycles(result) / bytes, testing::AllOf(testing::Ge(1), testing::Lt(1.5)));
}

TEST(Fusion, ALayersFirstLoadsOverlapTheOneBefore) {
  const std::string model =
      write_scratch("dense.yaml", "{input: 1x64x64, layers: [{repeat: 8, layers: [{op: dense, units: 64}]}]}");
  for (const char* engine : {"analytic", "systemc"}) {
    const Flags flags = kArray + Flags{"--engine", engine};
    const json fused = estimate(model, flags);
    EXPECT_GE(decisions(fused, "early_load"), 6);
    // Each hides at least the link's latency of 80 cycles.
    EXPECT_LE(cycles(fused), cycles(estimate(model, flags + Flags{"--no-fusion"})) - 6 * 80);
  }
}

TEST(Attention, MovesOnlyItsOperands) {
  const std::string model = plain_attention("1x32x4096x128");
  EXPECT_EQ(traffic(estimate(model, kLarge + mapped("{layers: [scores, p, context], band_rows: 128}"))), 128 * kMiB);
  EXPECT_LE(traffic(estimate(model, kLarge)), 512 * kMiB);
  EXPECT_GT(traffic(estimate(model, kLarge + Flags{"--no-fusion"})), 4096 * kMiB);
}

TEST(Attention, RunsItsSoftmaxWhereARowOfScoresIsTooLong) {
  const json result = estimate(plain_attention("1x1x32768x64"), kSlowLink);
  EXPECT_EQ(decisions(result, "running_softmax"), 1);
  EXPECT_LT(traffic(result), 1024 * kMiB);  // The scores alone.
}

TEST(Attention, SkipsWhatItsMaskHides) {
  const auto under = [](const std::string& mask) { return estimate(masked_attention(4096, mask), kLarge); };
  const json open = under("causal: false");
  const json causal = under("causal: true");
  EXPECT_EQ(causal["macs"], open["macs"]);
  EXPECT_THAT(cycles(causal) / cycles(open), testing::AllOf(testing::Gt(0.5), testing::Lt(0.7)));
  EXPECT_LT(cycles(under("window: 256")) / cycles(open), 0.3);
  EXPECT_GT(decisions(causal, "masked_keys"), 0);
  EXPECT_THAT(ledge(Flags{"estimate", masked_attention(4096, "causal: true")} + kLarge).out,
              testing::Not(HasSubstr("what the mask hides")));
}

TEST(Attention, EqualsTheUnfusedOneOnData) {
  for (const char* mask : {"causal: false", "causal: true", "window: 20"}) {
    const std::string model = masked_attention(75, mask);
    const std::string layers = attention_layers(model);
    for (const char* bands :
         {"band_rows: 16", "band_rows: 7, band_keys: 9", "band_groups: 1, band_batch: 1, band_keys: 32"})
      run_on_data(model, fmt::format("{{{}, {}}}", layers, bands));
    EXPECT_THAT(faults_of(model, fmt::format("{{{}, band_rows: 16, bands: 4}}", layers)), HasSubstr("wrong_result"));
  }
  const std::string short_sum =
      "{layers: [scores, p, context], band_keys: 32, context: {tile: {channels: 31}, count: {channels: 1}}}";
  EXPECT_THAT(faults_of(plain_attention("1x2x96x16"), short_sum), HasSubstr("wrong_result"));
}

TEST(Fusion, BothEnginesAgree) {
  const auto agree = [](const std::string& model, const Flags& flags) {
    const json analytic = estimate(model, flags);
    const json systemc = estimate(model, flags + Flags{"--engine", "systemc"});
    EXPECT_GT(decisions(analytic, "fusion"), 0) << model;
    EXPECT_EQ(analytic["cycles"]["compute"], systemc["cycles"]["compute"]) << model;
    EXPECT_NEAR(cycles(systemc) / cycles(analytic), 1, 0.05) << model;
  };
  agree(upscaler(), kSlowLink + Flags{"--size", "400"});
  agree("unet", kSlowLink + Flags{"--size", "256"});
  agree("mobilenet_v2", kSlowLink);
  agree(masked_attention(1024, "causal: true"), kSlowLink);
}

TEST(Fusion, ASweepSaysWhereAStageNoLongerFits) {
  const Flags sweep{"sweep", upscaler(), "--height", "256", "--set", "memories.scratchpad.size=16KiB:64KiB:4KiB"};
  EXPECT_THAT(ledge(sweep + kSlowLink).out,
              testing::AllOf(HasSubstr("fused stage"), HasSubstr("stage of 6 fused layers")));
}

TEST(Fusion, PlansThatTieMakeNoCliffs) {
  const json sweep = json_of(Flags{"sweep", "mobilenet_v2", "--size", "320:400:4"} + kArray);
  ASSERT_EQ(sweep["points"].size(), 21);
  EXPECT_LE(sweep["cliffs"].size(), 2);
}

TEST(Fusion, BadInputNamesTheRemedy) {
  EXPECT_THAT(ledge({"estimate", "small_cnn", "--no-fusion"}).err, HasSubstr("--no-fusion"));
  const Flags check{"check", "unet"};
  EXPECT_THAT(ledge(check + kArray + mapped("{layers: [down1, max_pool_1], band_keys: 4}")).err, HasSubstr("softmax"));
  EXPECT_THAT(ledge(check + mapped("{layers: [down1], band_batch: 1}")).err, HasSubstr("rows and columns only"));
  EXPECT_THAT(
      ledge(check + kArray + Flags{"--width", "8192"} + mapped("{layers: [down1], band_rows: 8, band_columns: 1}")).err,
      HasSubstr("raise 'band_columns'"));
}

}  // namespace
}  // namespace ledge::test::fusion_test
