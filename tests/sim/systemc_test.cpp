#include <future>

#include "analysis/evaluation.hpp"
#include "configs/load.hpp"
#include "sim/roofline.hpp"
#include "sim/timeline.hpp"
#include "tests/files.hpp"

namespace ledge {
namespace {

Hardware hardware_with(const std::string& preset, const std::vector<std::string>& texts) {
  std::vector<Setting> settings;
  settings.reserve(texts.size());
  for (const std::string& text : texts) settings.push_back(parse_setting(text));
  return load_hardware(preset, settings);
}

Evaluation run(const Model& model, const Hardware& hardware, Engine engine = Engine::systemc) {
  return evaluate(model, {}, hardware, {.engine = engine});
}

Cycles stalled(const Estimate& estimate, StallCause cause) {
  return total_stalls(estimate)[static_cast<std::size_t>(cause)];
}

const Model& one_layer() {
  static const Model model = parse_model("x.yaml", "input: 1x56x56x64\nlayers: [{op: conv, filters: 128, kernel: 3}]");
  return model;
}

void expect_agreement(const Model& model, const Hardware& hardware) {
  SCOPED_TRACE(model.graph().name + " on " + hardware.name);
  const Evaluation analytic = run(model, hardware, Engine::analytic);
  Estimate events;
  simulate(analytic.program, hardware, Engine::systemc, events);
  EXPECT_NEAR(events.compute_cycles, analytic.estimate.compute_cycles, 0.002 * events.compute_cycles);
  const auto cycles = static_cast<double>(analytic.estimate.total_cycles());
  EXPECT_NEAR(events.total_cycles(), cycles, 0.03 * cycles);
}

TEST(Engines, AgreeOnTheExamplesWhereNothingContends) {
  for (const char* name : {"small_cnn", "mobilenet_v2", "resnet50", "transformer"}) {
    const Model model = load_model(name);
    for (const char* preset : {"coral-usb", "coral-usb2"}) expect_agreement(model, load_hardware(preset));
    for (const char* preset : {"systolic-32x32", "tpu-v1", "gemmini", "nvdla"}) {
      expect_agreement(model, hardware_with(preset, {"link.bandwidth=0", "link.latency=0"}));
    }
    expect_agreement(model, hardware_with("systolic-32x32", {"mapping=fixed_folds", "link.bandwidth=4 GB/s"}));
  }
}

TEST(Engines, AgreeOnRealArraysAndOnSingleBuffers) {
  const Model model = load_model("small_cnn");
  const auto gap = [&](const std::string& preset, const std::vector<std::string>& settings) {
    const Hardware hardware = hardware_with(preset, settings);
    const Estimate analytic = run(model, hardware, Engine::analytic).estimate;
    const Estimate events = run(model, hardware).estimate;
    EXPECT_NEAR(events.compute_cycles, analytic.compute_cycles, 0.002 * events.compute_cycles);
    return static_cast<double>(events.total_cycles()) / static_cast<double>(analytic.total_cycles()) - 1;
  };
  for (const char* preset : {"gemmini", "gemmini-firesim", "tpu-v3", "tpu-v6e"})
    EXPECT_NEAR(gap(preset, {}), 0, 0.08) << preset;
  EXPECT_NEAR(
      gap("systolic-32x32", {"link.bandwidth=2 GB/s", "memories.scratchpad.size=8 KiB", "memories.scratchpad.buffers=1",
                             "memories.accumulator.size=8 KiB", "memories.accumulator.buffers=1"}),
      0, 0.08);
}

TEST(Engines, AgreeOnTransfersAroundTheCall) {
  const Hardware hardware = load_hardware("coral-usb");
  const Model model = load_model("mobilenet_v2");
  const Estimate analytic = run(model, hardware, Engine::analytic).estimate;
  const Estimate events = run(model, hardware).estimate;
  EXPECT_NEAR(events.steady_latency(), analytic.steady_latency(), 0.01 * analytic.steady_latency());
  EXPECT_NEAR(events.first_latency, analytic.first_latency, 0.01 * analytic.first_latency);
  EXPECT_GT(events.first_latency, 2 * events.steady_latency());
}

TEST(SystemC, FindsAStarvedLink) {
  const Hardware starved = hardware_with("systolic-32x32", {"link.bandwidth=0.25 GB/s", "link.latency=0"});
  const Evaluation evaluation = run(one_layer(), starved);
  const RooflinePoint point = roofline(evaluation.program, starved, evaluation.estimate)[0];
  EXPECT_TRUE(point.link_bound);
  EXPECT_LE(point.macs_per_cycle, point.roof_macs_per_cycle);
  // The link takes four cycles a byte, and compute hides behind it.
  EXPECT_NEAR(evaluation.estimate.total_cycles(), 4 * point.off_chip_bytes, 0.4 * point.off_chip_bytes);
  EXPECT_EQ(stalled(evaluation.estimate, StallCause::link_bandwidth),
            evaluation.estimate.total_cycles() - evaluation.estimate.compute_cycles);
}

TEST(SystemC, TellsLatencyFromBandwidth) {
  const Estimate estimate =
      run(one_layer(), hardware_with("systolic-32x32", {"link.bandwidth=0", "link.latency=1 ms"})).estimate;
  EXPECT_GE(stalled(estimate, StallCause::link_latency), 2'000'000);
  EXPECT_EQ(stalled(estimate, StallCause::link_bandwidth), 0);
}

TEST(SystemC, FindsABankConflictThatMoreBanksRemove) {
  const auto with_banks = [](int banks) {
    return hardware_with("systolic-32x32", {"memories.scratchpad.port_width=16", "memories.scratchpad.ports=1",
                                            fmt::format("memories.scratchpad.banks={}", banks)});
  };
  const Hardware one_bank = with_banks(1);
  const Evaluation conflicted = run(one_layer(), one_bank);
  const Accesses& accesses = conflicted.estimate.layers[0].accesses;
  EXPECT_GE(conflicted.estimate.total_cycles(), (accesses.on_chip[0] + accesses.on_chip[1]) / 16);
  EXPECT_GT(stalled(conflicted.estimate, StallCause::bank_conflict), conflicted.estimate.compute_cycles / 2);
  const Cycles closed_form = run(one_layer(), one_bank, Engine::analytic).estimate.total_cycles();
  EXPECT_NEAR(conflicted.estimate.total_cycles(), closed_form, 0.1 * closed_form);
  EXPECT_EQ(stalled(run(one_layer(), with_banks(64)).estimate, StallCause::bank_conflict), 0);
}

TEST(SystemC, DmaAndArrayContendForOnePort) {
  // The array alone just fits the port, so whatever it waits for is the DMA's doing.
  const Model model = parse_model("x.csv", "Layer,M,N,K\nwide,8192,32,32\n");
  const auto conflicts = [&model](int ports) {
    const Hardware hardware = hardware_with(
        "systolic-32x32", {"mapping=fixed_folds", "link.bandwidth=64 GB/s", "link.latency=0",
                           "memories.scratchpad.size=64 KiB", "memories.scratchpad.banks=1",
                           "memories.scratchpad.port_width=36", fmt::format("memories.scratchpad.ports={}", ports)});
    return stalled(run(model, hardware).estimate, StallCause::bank_conflict);
  };
  EXPECT_GT(conflicts(1), 4000);
  EXPECT_EQ(conflicts(4), 0);
}

TEST(SystemC, TimelineHoldsEveryCycleOnceAndOverlapsLoadsWithCompute) {
  const Hardware hardware =
      hardware_with("systolic-32x32", {"link.bandwidth=2 GB/s", "memories.scratchpad.size=32 KiB"});
  const Evaluation evaluation = run(one_layer(), hardware);
  const Timeline timeline = record_timeline(evaluation.program, hardware);
  std::array<Cycles, 7> track_ends{};
  Cycles array_cycles = 0;
  Cycles all_cycles = 0;
  for (const Span& span : timeline.spans) {
    EXPECT_GE(span.start, std::exchange(track_ends[static_cast<std::size_t>(span.track)], span.end));
    if (span.track == Track::array) array_cycles += span.end - span.start;
    if (span.kind == SpanKind::compute || span.kind == SpanKind::transfer) all_cycles += span.end - span.start;
  }
  EXPECT_EQ(array_cycles, evaluation.estimate.total_cycles());
  EXPECT_GT(all_cycles, array_cycles);
}

TEST(SystemC, ThreadsGetTheSameResult) {
  const Hardware hardware = load_hardware("systolic-32x32");
  const auto cycles = [&hardware] { return run(one_layer(), hardware).estimate.total_cycles(); };
  auto first = std::async(std::launch::async, cycles);
  auto second = std::async(std::launch::async, cycles);
  const Cycles here = cycles();
  EXPECT_EQ(first.get(), here);
  EXPECT_EQ(second.get(), here);
}

TEST(SystemC, RefusesAProgramThatWouldTakeTooLong) {
  const Model model = parse_model("x.csv", "Layer,M,N,K\nhuge,1000000,4096,4096\n");
  const Hardware hardware = hardware_with("systolic-32x32", {"mapping=fixed_folds", "memories.accumulator.size=64"});
  EXPECT_THAT([&] { run(model, hardware); }, test::refuses("--engine analytic"));
  const Hardware vast = hardware_with("systolic-32x32", {"grid.rows=256", "grid.columns=256"});
  EXPECT_THAT([&] { run(one_layer(), vast); }, test::refuses("at most 4,096"));
}

}  // namespace
}  // namespace ledge
