#include <nlohmann/json.hpp>

#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::test::mapping_test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using Flags = std::vector<std::string>;

const Flags kArray{"-c", "systolic-32x32"};

std::string block_model() {
  return write_scratch("block.yaml", R"(
input: 1x32x32x16
layers:
  - {op: conv, name: a, filters: 64, kernel: 3}
  - {op: depthwise, name: b, kernel: 3, dilation: 2}
  - {op: add, name: c, from: [a, b]}
  - {op: max_pool, name: d, kernel: 3, stride: 2}
  - {op: conv, name: e, filters: 24, kernel: 3, groups: 2}
  - {op: transposed_conv, name: up, filters: 6, kernel: 3, stride: 2}
  - {op: mean, name: layers}
  - {op: dense, name: last, units: 10}
)");
}

Outcome run(Flags arguments, const Flags& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
  return ledge(arguments);
}

std::string mapping_file(const std::string& stages) { return write_scratch("mapping.yaml", "stages:\n  - " + stages); }

Outcome check(const std::string& stages, const Flags& flags = kArray) {
  return run({"check", block_model(), "--json", "--mapping", mapping_file(stages)}, flags);
}

json valid(const std::string& stages, const Flags& flags = kArray) {
  const Outcome outcome = check(stages, flags);
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  return json::parse(outcome.out);
}

/// The violation of this kind, which must be found.
json violation(const std::string& fault, const std::string& stages, const Flags& flags = kArray) {
  const Outcome outcome = check(stages, flags);
  EXPECT_EQ(outcome.status, 1) << stages << outcome.err;
  const json result = json::parse(outcome.out);
  for (const json& found : result["violations"]) {
    if (found["fault"] == fault) return found;
  }
  ADD_FAILURE() << "no " << fault << " in " << outcome.out;
  return {};
}

void expect_round_trip(const std::string& model, const Flags& flags) {
  SCOPED_TRACE(model + " " + testing::PrintToString(flags));
  const std::string path = scratch_path("emitted.yaml");
  const Outcome own = run({"estimate", model, "--json", "--emit-mapping", path}, flags);
  ASSERT_EQ(own.status, 0) << own.err;
  const Outcome checked = run({"check", model, "--json", "--mapping", path}, flags);
  ASSERT_EQ(checked.status, 0) << checked.out << checked.err;
  const json result = json::parse(checked.out);
  EXPECT_GT(result["executed_layers"], 0);
  EXPECT_EQ(result["unexecuted_layers"].size(), 0);
  EXPECT_EQ(result["given"], result["best"]);
  EXPECT_LE(result["lower_bound"]["cycles"], result["best"]["cycles"]);
  EXPECT_LE(result["lower_bound"]["off_chip_bytes"], result["best"]["off_chip_bytes"]);
}

TEST(Mapping, EveryEmittedOnePassesAndCostsTheSame) {
  for (const std::string& model : Flags{block_model(), "small_cnn", "unet", "transformer"}) {
    for (const char* preset : {"systolic-32x32", "tpu-v1", "gemmini", "nvdla"})
      expect_round_trip(model, {"-c", preset});
  }
  for (const char* objective : {"latency", "energy", "edp", "traffic"}) {
    for (const char* dataflow : {"weight_stationary", "output_stationary", "input_stationary"}) {
      expect_round_trip(block_model(), {"-c", "systolic-32x32", "--objective", objective, "--batch", "2", "--set",
                                        std::string("array.dataflow=") + dataflow, "--set", "grid.columns=3", "--set",
                                        "memories.scratchpad.size=12KiB", "--set", "memories.accumulator.size=2KiB"});
    }
  }
  expect_round_trip("resnet50", kArray);
}

TEST(Mapping, IsEmittedForLayersOfAnyName) {
  std::string model = "input: 1x8x8x4\nlayers:\n";
  for (const std::string& name : Flags{"Band-Rows", "#0", "a: [b], c", "123", "null", std::string(250, 'x')}) {
    model += "  - {op: conv, filters: 4, name: '" + name + "'}\n";
  }
  expect_round_trip(write_scratch("names.yaml", model), kArray);
}

TEST(Mapping, FusedLayersRecomputeHalosAndSaveTraffic) {
  const Flags small{"-c", "systolic-32x32", "--set", "memories.scratchpad.size=60KiB"};
  for (const char* bands : {"", ", band_rows: 2", ", band_rows: 2, bands: 8, b: {halo: {rows: 4}}"}) {
    const json fused = valid(std::string("{layers: [a, b, c, d]") + bands + "}", small);
    EXPECT_EQ(fused["executed_layers"], 4);
    EXPECT_LT(fused["given"]["off_chip_bytes"], fused["best"]["off_chip_bytes"]);
    EXPECT_GT(fused["layers"][0]["cycles"]["given"], fused["layers"][0]["cycles"]["best"]);
  }
}

TEST(Mapping, RunsOnEitherEngineAndIsEmittedAgain) {
  const std::string path = mapping_file("{layers: [a, b, c], band_rows: 5, a: {tile: {filters: 24}}}");
  const std::string again = scratch_path("emitted_again.yaml");
  const auto cycles = [&](const Flags& flags) {
    return json::parse(run({"estimate", block_model(), "-c", "systolic-32x32", "--json"}, flags).out)["cycles"];
  };
  const json analytic = cycles({"--mapping", path, "--emit-mapping", again});
  const json systemc = cycles({"--mapping", path, "--engine", "systemc"});
  EXPECT_GT(analytic["total"], cycles({})["total"]);
  EXPECT_EQ(analytic["compute"], systemc["compute"]);
  EXPECT_NEAR(systemc["total"].get<double>() / analytic["total"].get<double>(), 1, 0.03);
  EXPECT_THAT(read_bytes(again), testing::AllOf(HasSubstr("band_rows: 5"), HasSubstr("filters: 24")));
  EXPECT_EQ(cycles({"--mapping", again}), analytic);
}

TEST(Mapping, CutsKernelsLikeAnyOtherLoop) {
  const auto stages = [](const std::string& more) {
    return "{layers: [a], a: {tile: {rows: 8, columns: all, filters: all, channels: all, kernel_rows: 1}, order: "
           "[rows, kernel_rows], hold: []" +
           more + "}}";
  };
  const json cut = valid(stages(""));
  EXPECT_EQ(cut["executed_layers"], 1);
  const json layer = json::parse(
      run({"estimate", block_model(), "--json", "--mapping", mapping_file(stages(""))}, kArray).out)["layers"][0];
  // Each row of the kernel loads the input again, but for the row of padding at the top or the bottom.
  EXPECT_EQ(layer["accesses"]["dram_input_reads"], (3 * 32 - 2) * 32 * 16);
  for (const char* fault : {"uncovered", "wrong_result"}) violation(fault, stages(", count: {kernel_rows: 2}"));
}

TEST(CoralMapping, ThatCannotFitGivesTheTruePeak) {
  const Flags tiny{"mobilenet_v2", "--json", "--set", "memories.activations.size=1KiB"};
  const std::string path = scratch_path("overfull.yaml");
  const json estimate = json::parse(run({"estimate", "--emit-mapping", path}, tiny).out);
  const int peak = estimate["bytes"]["activation_peak_per_tile"];
  EXPECT_GT(peak, 1024);
  EXPECT_THAT(estimate["assumptions"].dump(), HasSubstr("as if the compiler found room"));
  const Outcome checked = run({"check", "--mapping", path}, tiny);
  EXPECT_EQ(checked.status, 1);
  const json result = json::parse(checked.out);
  int most = 0;
  for (const json& found : result["violations"]) most = std::max(most, found["needed"].get<int>());
  EXPECT_EQ(most, peak);
}

TEST(BrokenMapping, MissesOrRepeatsOutputs) {
  const std::string short_count = "{layers: [a], a: {tile: {rows: 10}, count: {rows: 3}}}";
  const json missed = violation("uncovered", short_count);
  EXPECT_EQ(missed["layer"], "a");
  EXPECT_EQ(missed["loop"], "rows");
  EXPECT_EQ(missed["needed"], 32);
  EXPECT_EQ(missed["available"], 30);
  EXPECT_EQ(violation("wrong_result", short_count)["needed"], 32 * 32 * 64);
  EXPECT_EQ(violation("uncovered", "{layers: [a], a: {tile: {filters: 8}, step: {filters: 16}}}")["available"], 32);
  for (const char* fault : {"repeated", "wrong_result"}) {
    violation(fault, "{layers: [a], a: {tile: {channels: 8}, step: {channels: 4}}}");
  }
  EXPECT_EQ(violation("overrun", "{layers: [a], a: {tile: {rows: 10}, count: {rows: 5}}}")["needed"], 4);
  for (const char* fault : {"uncovered", "wrong_result"}) violation(fault, "{layers: [a], band_rows: 10, bands: 3}");
  valid("{layers: [a], a: {tile: {rows: 10}, count: {rows: 4}, step: {rows: 10}}}");
}

TEST(BrokenMapping, LoadsTooLittleHalo) {
  for (const char* stages : {"{layers: [b], b: {tile: {rows: 8}, halo: {rows: 3}}}",
                             "{layers: [b], b: {tile: {columns: 8}, halo: {columns: 3}}}",
                             "{layers: [a, b, c], band_rows: 8, b: {halo: {rows: 3}}}"}) {
    EXPECT_EQ(violation("halo", stages)["needed"], 4);
    violation("wrong_result", stages);
  }
  const auto traffic = [](const std::string& halo) {
    return valid("{layers: [a], a: {tile: {rows: 8, columns: all, filters: all}, halo: {rows: " + halo +
                 "}}}")["given"]["off_chip_bytes"]
        .get<int>();
  };
  EXPECT_EQ(traffic("3") - traffic("2"), 3 * 32 * 16);
}

TEST(BrokenMapping, FitsOnlyWithoutItsDoubleBuffer) {
  const std::string stages = "{layers: [a], a: {tile: {rows: 16, columns: all, filters: all, channels: all}}}";
  const json full = violation("capacity", stages);
  EXPECT_EQ(full["memory"], "accumulator");
  EXPECT_EQ(full["needed"], 2 * 16 * 32 * 64 * 4);
  EXPECT_EQ(full["available"], 128 << 10);
  EXPECT_THAT(full["message"].get<std::string>(), HasSubstr("262,144 B"));
  const Outcome refused = run({"estimate", block_model(), "--mapping", mapping_file(stages)}, kArray);
  EXPECT_EQ(refused.status, 1);
  EXPECT_EQ(refused.out, "");
  EXPECT_THAT(refused.err, HasSubstr("'a' #0, capacity"));

  const Flags small{"-c", "systolic-32x32", "--set", "memories.scratchpad.size=60KiB"};
  violation("capacity", "{layers: [a], a: {output: on_chip}}", small);
  EXPECT_EQ(violation("capacity", "{layers: [a, b, c], band_rows: 16}", small)["loop"], "rows");
}

TEST(BrokenMapping, PlacesBuffersBadly) {
  violation("overlap", "{layers: [a], a: {offsets: {inputs: 0, weights: 32}}}");
  violation("overlap", "{layers: [a], a: {offsets: {kept: 0}}}\n  - {layers: [b], b: {offsets: {kept: 65504}}}");
  valid("{layers: [a], a: {offsets: {kept: 0}}}\n  - {layers: [b], b: {offsets: {kept: 64 KiB}}}");
  violation("out_of_bounds", "{layers: [a], a: {offsets: {kept: 480 KiB}}}");
  EXPECT_EQ(violation("alignment", "{layers: [a], a: {offsets: {outputs: 64}}}")["needed"], 128);
  violation("cannot_keep", "{layers: [last], last: {output: on_chip}}");
}

TEST(BrokenMapping, AnOverlapGivesAWrongResultWithItsCycleAndAddress) {
  // The start of b's result lies on the last 32 B of a's, which c reads afterwards.
  const json wrong = violation(
      "wrong_result", "{layers: [a], a: {offsets: {kept: 0}}}\n  - {layers: [b], b: {offsets: {kept: 65504}}}");
  EXPECT_EQ(wrong["memory"], "scratchpad");
  EXPECT_GT(wrong["cycle"], 0);
  EXPECT_THAT(wrong["address"].get<int>(), testing::AllOf(testing::Ge(65504), testing::Lt(65536)));
  EXPECT_THAT(wrong["message"].get<std::string>(), HasSubstr("at address 65,5"));
}

TEST(BrokenMapping, LeavesTooManySumsOpen) {
  const auto stages = [](const std::string& order, const std::string& sums) {
    return "{layers: [a], a: {tile: {rows: 4, columns: all, filters: all, channels: 8}, order: " + order +
           ", partial_sums: " + sums + "}}";
  };
  const json open = violation("accumulation", stages("[channels, rows]", "on_chip"));
  EXPECT_EQ(open["loop"], "channels");
  EXPECT_EQ(open["needed"], 32 * 32 * 64 * 4);
  const int spilled = valid(stages("[channels, rows]", "off_chip"))["given"]["off_chip_bytes"];
  const int inner = valid(stages("[rows, channels]", "on_chip"))["given"]["off_chip_bytes"];
  EXPECT_EQ(spilled - inner, 2 * 32 * 32 * 64 * 4);
}

TEST(BrokenMapping, FusesWhatCannotBe) {
  EXPECT_EQ(violation("not_adjacent", "{layers: [a, c]}")["layer"], "c");
  EXPECT_EQ(violation("escapes_stage", "{layers: [a, b, c], band_rows: 4, a: {output: off_chip}}")["layer"], "a");
  EXPECT_EQ(violation("not_bandable", "{layers: [up, '#6'], band_rows: 4}")["layer"], "layers");
}

TEST(CoralMapping, IsCheckedBandByBand) {
  const Flags large{"--height", "256", "--width", "128"};
  expect_round_trip(block_model(), large);
  EXPECT_EQ(valid("{layers: [a, b, c, d], band_rows: 8}", large)["executed_layers"], 4);
  const json full = violation("capacity", "{layers: [a, b, c, d], band_rows: 127}", large);
  EXPECT_EQ(full["available"], 192 << 10);
  violation("uncovered", "{layers: [a, b, c, d], band_rows: 8, bands: 15}", large);
  violation("halo", "{layers: [a, b, c, d], band_rows: 8, b: {halo: {rows: 2}}}", large);
}

TEST(Mapping, BadInputNamesThePlaceAndTheRemedy) {
  const auto refuses = [](const std::string& stages, const std::string& phrase, const Flags& flags = kArray) {
    const Outcome outcome = check(stages, flags);
    EXPECT_EQ(outcome.status, 2) << stages;
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("mapping.yaml:2"), HasSubstr(phrase)));
  };
  refuses("{layers: [lost]}", "did you mean 'last'");
  refuses("{layers: [a, a]}", "list it once");
  refuses("{layers: [a], a: {tile: {filter: 8}}}", "did you mean 'filters'");
  refuses("{layers: [a], a: {tile: {rows: 0}}}", "whole number from 1");
  refuses("{layers: [a], a: {count: {rows: 2}}}", "under 'tile'");
  refuses("{layers: [a], a: {order: [rows, rows]}}", "listed twice");
  refuses("{layers: [a], a: {spread: channels}}", "other than channels");
  refuses("{layers: [a], bands: 2}", "'band_rows' too");
  refuses("{layers: [a], a: {tile: {rows: 8}}}", "only bands and halos", {});
  refuses("{layers: [d]}", "runs on the host", {"-c", "nvdla", "--set", "operators.MAX_POOL_2D=false"});
}

TEST(Mapping, NamesTheLoopsOfAProductAsCompilersDo) {
  const std::string model = write_scratch("product.yaml", "input: 96x200\nlayers: [{op: dense, name: p, units: 72}]");
  const auto schedule = [&](const std::string& keys) {
    return run({"schedule", model, "--mapping", mapping_file("{layers: [p], p: {" + keys + "}}")}, kArray);
  };
  const Outcome letters = schedule("tile: {M: 32, n: 24, K: 50}, step: {K: 50}, order: [N, K, M], spread: M");
  ASSERT_EQ(letters.status, 0) << letters.err;
  EXPECT_EQ(
      letters.out,
      schedule("tile: {rows: 32, filters: 24, channels: 50}, order: [filters, channels, rows], spread: rows").out);
  EXPECT_THAT(schedule("tile: {M: 32, rows: 16}").err, HasSubstr("rows is given twice"));
  EXPECT_THAT(check("{layers: [a], a: {order: [K]}}").err, HasSubstr("'a' is a CONV_2D; name its loops as batch, "));
}

}  // namespace
}  // namespace ledge::test::mapping_test
