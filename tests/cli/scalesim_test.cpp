#include <nlohmann/json.hpp>

#include "tests/cli/run.hpp"
#include "tests/files.hpp"

namespace ledge::test::scalesim_test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

constexpr std::string_view kHeader =
    "Layer name, IFMAP Height, IFMAP Width, Filter Height, Filter Width, Channels, Num Filter, Strides,\n";

std::string config(std::string_view dataflow = "ws", int kilobytes = 4, std::string_view more = "") {
  return write_scratch("array.cfg",
                       fmt::format("[general]\nrun_name = run\n[architecture_presets]\nArrayHeight: 8\nArrayWidth: 12\n"
                                   "IfmapSramSzkB: {1}\nFilterSramSzkB: {1}\nOfmapSramSzkB: {1}\nDataflow : {0}\n{2}",
                                   dataflow, kilobytes, more));
}

std::string topology(std::string_view rows) {
  return write_scratch("net.csv", std::string(kHeader) + std::string(rows));
}

json estimate(const std::string& model, const std::string& cfg, const std::string& engine = "analytic") {
  const Outcome outcome = ledge({"estimate", model, "-c", cfg, "--engine", engine, "--json"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json::parse(outcome.out);
}

TEST(ScaleSim, OutputSizesRoundUp) {
  EXPECT_EQ(estimate(topology("c,224,224,7,7,3,64,2,\n"), config())["layers"][0]["output_shape"],
            json({1, 110, 110, 64}));
}

// The figures are those that SCALE-Sim 3.0.0 reports for this layer.
TEST(ScaleSim, WritesThePeersReports) {
  const std::string folder = scratch_path("reports");
  const auto report = [&](const char* dataflow, const char* name) {
    EXPECT_EQ(
        ledge({"estimate", "-t", topology("A,12,12,3,3,8,20,1,\n"), "-c", config(dataflow), "-p", folder, "-i", "conv"})
            .status,
        0);
    return read_bytes(folder + "/run/" + name + "_REPORT.csv");
  };
  EXPECT_THAT(report("ws", "COMPUTE"),
              testing::ContainsRegex(", 2267, 0, 66.16674[0-9]*, 83.33333[0-9]*, 60.82725[0-9]*,\n"));
  EXPECT_THAT(report("os", "COMPUTE"), HasSubstr("\n0, 2649, 2339, 0, 64.12997"));
  EXPECT_THAT(report("ws", "DETAILED_ACCESS"),
              HasSubstr("\n0, 9, 2257, 14400, 1, 2150, 1440, 15, 2263, 18000, -116, -1, 1152, -144, -1, 1440,"));
  EXPECT_THAT(report("is", "DETAILED_ACCESS"), HasSubstr("\n0, 1, 3688, 7200, 9, 3715, 12960, 15, 3717, 18000,"));
  EXPECT_THAT(report("ws", "BANDWIDTH"), HasSubstr("Avg OFMAP DRAM BW,\n0, 6.352"));
}

TEST(ScaleSim, UntidyFilesGiveTheCleanResult) {
  const json clean = estimate(topology("a,9,8,3,2,5,7,2,\nb,4,4,1,1,7,3,1,\n"), config())["cycles"];
  for (const std::string& text : {
           "\xEF\xBB\xBFMy net\r\n" + std::string(kHeader) +
               ",,,,\r\n\r\n a , 9,8,3,2,5,7,2,#dw\r\nTitle,\nb,4,4,1,1,7,3,1",
           std::string("a\t9\t8\t3\t2\t5\t7\t2\nb\t4\t4\t1\t1\t7\t3\t1\n"),
           std::string("L;IFMAP Width;IFMAP Width;fh;fw;c;n;s;;;x\na;9;8;3;2;5;7;2;;;110\na;4.0;4;1;1;7;3;1\n"),
           std::string("STRIDES,Layer,Num Filter,Channels,Filter Width,Filter Height,IFMAP Width,IFMAP "
                       "Height\n2,a,7,5,2,3,8,9\n1,b,3,7,1,1,4,4\n"),
       }) {
    EXPECT_EQ(estimate(write_scratch("untidy.csv", text), config())["cycles"], clean) << text;
  }
}

TEST(ScaleSim, GemmFormEqualsItsConvolution) {
  EXPECT_EQ(estimate(write_scratch("gemm.csv", "Layer,M,N,K,\n1,24,49,51,\n"), config())["layers"][0]["accesses"],
            estimate(topology("c,24,51,1,51,1,49,1,\n"), config())["layers"][0]["accesses"]);
}

TEST(ScaleSim, DpMakesALayerOfEachChannel) {
  const json layers = estimate(topology("aDP,8,8,3,3,5,1,1,\n"), config())["layers"];
  ASSERT_EQ(layers.size(), 5);
  EXPECT_EQ(layers[4]["name"], "aDPChannel_4");
}

TEST(ScaleSim, FaultsNameTheirLine) {
  const auto refusal = [](const std::string& model, const std::string& cfg) {
    const Outcome outcome = ledge({"estimate", model, "-c", cfg, "-p", scratch_path("unwritten")});
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  };
  EXPECT_THAT(refusal(topology("a,8,8,3,3,5,1,1,\nb,8,8,,3 3,5,1,1,\n"), config()),
              HasSubstr("net.csv:3: 'Filter Height' is missing"));
  EXPECT_THAT(refusal(topology("a,H,W,1,1,C,4,1,\n"), config()), HasSubstr("net.csv:2: 'IFMAP Height' is 'H'"));
  EXPECT_THAT(refusal(topology("a,2,2,3,3,5,1,1,\n"), config()), HasSubstr("net.csv:2: the 3x3 filter is larger"));
  EXPECT_THAT(refusal(topology("a,8,8,3,3,5,1,0,\n"), config()), HasSubstr("net.csv:2: 'Strides' is '0'"));
  EXPECT_THAT(refusal(topology("DP,8,8,3,3,2000000000,1,1,\n"), config()), HasSubstr("the limit"));
  EXPECT_THAT(refusal(topology("a,8,8,3,3,2.000,1,1,\n"), config()), HasSubstr("'Channels' is '2.000'"));
  EXPECT_THAT(refusal(topology(""), config()), HasSubstr("has no layers"));
  const std::string good = topology("a,8,8,3,3,5,1,1,\n");
  EXPECT_THAT(refusal(good, config("rs")), HasSubstr("array.cfg:9: Dataflow"));
  EXPECT_THAT(refusal(good, config("ws", 4, "InterfaceBandwidth: USER\n")), HasSubstr("'Bandwidth' is missing"));
  EXPECT_THAT(refusal(good, config("ws", 4, "arrayheight = 9\n")), HasSubstr("already set on line 4"));
  EXPECT_THAT(refusal(good, "systolic-32x32"), HasSubstr("mapping=fixed_folds"));
  EXPECT_THAT(ledge({"estimate", good, "-c", config(), "--set", "run_name=../x", "-p", scratch_path("unwritten")}).err,
              HasSubstr("plain folder name"));
  EXPECT_FALSE(std::filesystem::exists(scratch_path("unwritten")));
}

// The cycles are those that SCALE-Sim 3.0.0 reports.
TEST(ScaleSim, SparseLayersTakeThePeersCycles) {
  const auto cycles = [](std::string_view dataflow, std::string_view more) {
    const std::string cfg = write_scratch(
        "sparse.cfg", fmt::format("[a]\nArrayHeight: 8\nArrayWidth: 6\nIfmapSramSzkB: 16\nFilterSramSzkB: 16\n"
                                  "OfmapSramSzkB: 16\nDataflow: {}\nSparsitySupport: {}\n",
                                  dataflow, more));
    const json report = estimate(topology("a,5,5,3,3,7,21,1,3:4,\nb,7,7,3,3,8,22,1,05:08:00,\n"), cfg);
    return json{report["layers"][0]["cycles"], report["layers"][1]["cycles"]};
  };
  EXPECT_EQ(cycles("ws", "true"), json({695, 1079}));
  EXPECT_EQ(cycles("os", "true"), json({479, 911}));
  EXPECT_EQ(cycles("is", "true"), json({491, 1259}));
  EXPECT_EQ(cycles("ws", "true\nOptimizedMapping: true\nBlockSize: 4"), json({463, 899}));
  EXPECT_EQ(cycles("ws", "false")[0], 8 * 4 * 29 - 1);
  EXPECT_THAT(ledge({"estimate", topology("a,5,5,3,3,7,21,1,4:2,\n")}).err,
              HasSubstr("net.csv:2: '4:2' is no sparsity"));
}

TEST(ScaleSim, WarnsOfWhatItDoesNotModel) {
  const Outcome outcome = ledge({"estimate", topology("a,8,8,3,3,5,1,1,x,\nTotal,8,8,3,3,5,1,1,\n"), "-c",
                                 config("ws", 4, "UseRamulatorTrace: true\nBandwith: 3\n")});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err,
              testing::AllOf(HasSubstr("net.csv:2: cells after"), HasSubstr("net.csv:3: this row looks like a total"),
                             HasSubstr("array.cfg:10: UseRamulatorTrace"), HasSubstr("did you mean 'Bandwidth'")));
}

TEST(ScaleSim, UserBandwidthStallsBothEngines) {
  // 48,000 partial sums leave at two a cycle, but for the last half buffer.
  const std::string model = topology("B,20,20,1,1,40,24,1,\n");
  for (const char* engine : {"analytic", "systemc"}) {
    const json cycles =
        estimate(model, config("ws", 4, "Bandwidth: 2,2,2\nInterfaceBandwidth: USER\n"), engine)["cycles"];
    EXPECT_EQ(cycles["compute"], 4259);
    EXPECT_NEAR(cycles["total"].get<double>(), (48000 - 2048) / 2.0, 200);
    EXPECT_EQ(estimate(model, config("ws", 4, "Bandwidth: 2\nInterfaceBandwidth: CALC\n"), engine)["cycles"]["total"],
              4259);
  }
}

TEST(ScaleSim, TrafficFallsToTheCompulsoryAsSramGrows) {
  const std::string model = topology("a,30,30,3,3,40,50,1,\n");
  for (const char* dataflow : {"ws", "os", "is"}) {
    std::array<std::int64_t, 2> reads{std::numeric_limits<std::int64_t>::max(),
                                      std::numeric_limits<std::int64_t>::max()};
    for (int kilobytes = 1; kilobytes <= 128; kilobytes *= 2) {
      const json accesses = estimate(model, config(dataflow, kilobytes))["layers"][0]["accesses"];
      EXPECT_LE(accesses["dram_input_reads"], reads[0]);
      EXPECT_LE(accesses["dram_weight_reads"], reads[1]);
      reads = {accesses["dram_input_reads"], accesses["dram_weight_reads"]};
    }
    EXPECT_THAT(reads, testing::ElementsAre(30 * 30 * 40, 9 * 40 * 50));
  }
}

TEST(ScaleSim, EveryShippedFileGivesAResult) {
  LEDGE_NEEDS_SHARED();
  const std::filesystem::path root = shared_dir() / "peers/scalesim-files";
  const std::string scale = (root / "configs/scale.cfg").string();
  const std::string mobilenet = (root / "topologies/conv_nets/mobilenet.csv").string();
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    const std::string path = entry.path().string();
    if (path.ends_with(".csv") || path.ends_with(".cfg")) {
      EXPECT_GT((path.ends_with(".csv") ? estimate(path, scale) : estimate(mobilenet, path))["cycles"]["total"], 0)
          << path;
    }
  }
  EXPECT_EQ(estimate(mobilenet, scale, "systemc")["cycles"]["total"], 1'433'453);
}

TEST(Trace, IsJsonWhateverTheNames) {
  const std::string path = scratch_path("trace.json");
  const Outcome outcome = ledge({"estimate", topology("\"a\"\"\\\",20,20,1,1,40,24,1,\n"), "-c",
                                 config("ws", 4, "Bandwidth: 2\nInterfaceBandwidth: USER\n"), "--trace", path});
  EXPECT_THAT(outcome.out, HasSubstr("Cycles stalled, by cause"));
  const json trace = json::parse(read_bytes(path));
  std::set<std::string> names;
  for (const json& event : trace["traceEvents"]) names.insert(event["name"].get<std::string>());
  EXPECT_THAT(names, testing::IsSupersetOf({"a\"\\", "stall: link_bandwidth"}));
}

TEST(ArrayCommand, ChecksAProduct) {
  EXPECT_EQ(json::parse(ledge({"array", "7x10x9", "-c", config("os"), "--json"}).out)["cycles"]["clocked"],
            10 + 8 + 12 - 2);
  EXPECT_THAT(ledge({"array", "7x10"}).err, HasSubstr("MxKxN"));
}

}  // namespace
}  // namespace ledge::test::scalesim_test
