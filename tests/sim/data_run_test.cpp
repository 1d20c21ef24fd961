// Programs run on data: seeded networks, chips and mappings, and then the same with a fault put in.
#include "sim/data/data_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <set>

#include "analysis/mapping_check.hpp"
#include "support/error.hpp"
#include "tests/compiler/hierarchy.hpp"

namespace ledge::test::data_run {
namespace {

using machine::Command;
using machine::CommandKind;
using machine::DataRun;

template <typename T>
T pick(Dice& dice, std::initializer_list<T> choices) {
  return choices.begin()[dice.roll(0, std::ssize(choices) - 1)];
}

/// Each block reads the one before, and leaves 36 channels: with up to 32, the mapper would try every tiling.
std::string image_network(Dice& dice) {
  std::string yaml = fmt::format("input: {}x{}x{}x3\nlayers:\n  - {{op: conv, name: x0, filters: 36}}\n",
                                 dice.roll(1, 2), dice.roll(4, 9), dice.roll(4, 9));
  for (int i = 0, blocks = dice.roll(1, 3); i < blocks; ++i) {
    // NOLINTBEGIN(bugprone-suspicious-missing-comma): the long ones take two lines.
    const auto block = pick<std::string_view>(
        dice,
        {"{{op: conv, filters: 34, kernel: {k}}}, {{op: conv, name: y{i}, filters: 36}}, {{op: add, from: [x{i}, y{i}]",
         "{{op: conv, name: y{i}, filters: 36, kernel: {k}, dilation: 2}}, {{op: logistic}}, {{op: mul, from: [y{i}, "
         "-1]",
         "{{op: transposed_conv, filters: 36, kernel: 3, stride: {s}, groups: 2",
         "{{op: transposed_conv, filters: 36, kernel: {k}, stride: 2}}, {{op: gelu}}, {{op: depthwise, kernel: {k}",
         "{{op: depthwise, name: y{i}, kernel: {k}}}, {{op: concat, from: [x{i}, y{i}]}}, {{op: conv, filters: 36",
         "{{op: conv, filters: 36, kernel: {k}, stride: {s}, groups: 3",
         "{{op: max_pool, kernel: {k}, stride: {s}, padding: same}}, {{op: softmax",
         "{{op: mean, name: y{i}, keep_dims: true}}, {{op: conv, filters: 36}}, {{op: mul, from: [x{i}, -1]",
         "{{op: resize, scale: 2}}, {{op: pad, pads: [[0, 0], [1, 0], [0, 2], [0, 0]]}}, {{op: conv, filters: 36, "
         "stride: 2",
         "{{op: depthwise, multiplier: 2, kernel: {k}}}, {{op: conv, filters: 36}}, {{op: add, constant: [36]"});
    // NOLINTEND(bugprone-suspicious-missing-comma)
    yaml += fmt::format("  - {{repeat: 1, layers: [{}, name: x{}}}]}}\n",
                        fmt::format(fmt::runtime(block), fmt::arg("i", i), fmt::arg("k", dice.roll(1, 4)),
                                    fmt::arg("s", dice.roll(1, 3))),
                        i + 1);
  }
  return yaml;
}

std::string attention_network(Dice& dice) {
  const char* const mask = pick(dice, {"causal: false", "causal: true", "window: 5", "causal: true, cache: context"});
  const int context = dice.roll(0, 24);
  return fmt::format(R"(
dims: {{context: {}}}
inputs: {{x: 1x{}x34}}
layers:
  - {{op: dense, name: q, units: 132}}
  - {{op: dense, name: k, from: x, units: 66}}
  - {{op: dense, name: v, from: x, units: 66}}
  - {{op: attention, from: [q, k, v], heads: 4, {}}}
  - {{op: dense, units: 34}}
  - {{op: add, from: [x, -1]}}
)",
                     context, dice.roll(1, 16), mask);
}

Hardware random_chip(Dice& dice) {
  const bool flat = dice.roll(0, 2) > 0;
  Hardware hardware = flat ? dice.real_chip() : hierarchy(dice, dice.roll(1, 2), dice.roll(0, 1) == 0);
  const std::int64_t scale = 1 << dice.roll(4, 8);
  for (Memory& memory : hardware.memories) {
    if (flat || &memory == &hardware.memories.front()) memory.size_bytes *= scale;
  }
  hardware.system_cache = {};
  if (dice.roll(0, 3) > 0) hardware.issue.layer_cycles = 0;
  hardware.grid.sum_bytes_per_second = hardware.grid.cores() > 1 ? 4e9 * dice.roll(0, 1) : 0;
  hardware.keep_parameters = dice.roll(0, 3) == 0;
  hardware.keep_activations = dice.roll(0, 5) > 0;
  hardware.bits = {pick(dice, {8, 8, 4, 16}), pick(dice, {8, 4, 16}), 0, pick(dice, {32, 24, 16}), {true, true, true}};
  hardware.bits.outputs = pick<std::int64_t>(dice, {hardware.bits.inputs, hardware.bits.inputs, 16});
  if (hardware.bits.weights == 16 && dice.roll(0, 1) == 0) hardware.sparsity = {.any_pattern = true, .assumed = {2, 4}};
  return hardware;
}

std::string random_keys(Dice& dice) {
  std::vector<std::string_view> loops(kLoopNames.begin(), kLoopNames.end());
  for (std::size_t i = 1; i < loops.size(); ++i) std::swap(loops[i], loops[dice.roll(0, static_cast<std::int64_t>(i))]);
  return fmt::format("tile: {{rows: {}, channels: {}, filters: {}{}}}, order: [{}], partial_sums: {}{}",
                     dice.roll(2, 5), dice.roll(7, 20), dice.roll(7, 20),
                     pick(dice, {"", "", ", kernel_rows: 1", ", groups: 2, columns: 4"}), fmt::join(loops, ", "),
                     pick(dice, {"on_chip", "off_chip"}),
                     pick(dice, {"", ", halo: {rows: 7}", ", single_buffer: [inputs, outputs]",
                                 ", hold: [inputs, weights]", ", spread: [columns, rows]"}));
}

/// Cuts the steps of the mapper's own program into stages. Some of them cannot be.
std::string random_mapping(Dice& dice, const Program& program) {
  std::string yaml = "stages:\n";
  for (std::size_t id = 0; id < program.steps.size();) {
    std::vector<std::string> names;
    std::string keys;
    const bool attends = id + 1 < program.steps.size() && program.steps[id].op == OpKind::batch_matmul &&
                         program.steps[id + 1].op == OpKind::softmax;
    for (int left = attends ? 3 : dice.roll(1, 3); left > 0 && id < program.steps.size(); ++id) {
      const Step& step = program.steps[id];
      if (!attends && !names.empty() &&
          (step.op == OpKind::batch_matmul || step.kind == StepKind::copy || step.op == OpKind::mean))
        break;
      if (step.bands.count == 0) continue;
      names.push_back(fmt::format("'#{}'", step.layer));
      if (step.multiplies() && dice.roll(0, 2) == 0)
        keys += fmt::format(", {}: {{{}}}", names.back(), random_keys(dice));
      left = step.kind == StepKind::copy ? 0 : left - 1;
    }
    if (attends) keys += fmt::format(", band_keys: {}, band_groups: {}", dice.roll(2, 9), dice.roll(1, 2));
    if (names.size() > 1) {
      keys += fmt::format(", band_rows: {}, band_halos: {}{}", dice.roll(1, 6), pick(dice, {"kept", "recomputed"}),
                          pick(dice, {"", "", ", band_columns: 4", ", band_batch: 1"}));
    }
    if (!names.empty() && (attends || dice.roll(0, 3) > 0))
      yaml += fmt::format("  - {{layers: [{}]{}}}\n", fmt::join(names, ", "), keys);
  }
  return yaml;
}

void note_features(const Program& program, const Hardware& hardware, std::multiset<std::string>& seen) {
  std::set<std::string> found;
  const auto note = [&](bool has, const char* name) {
    if (has) found.insert(name);
  };
  for (const Step& step : program.steps) {
    note(step.rides, "rider");
    note(step.cached, "cached weights");
    note(step.holds_weights, "held weights");
    note(step.early != ByOperand<bool>{}, "early load");
    note(!step.sparsity.dense(), "sparse weights");
    note(step.levels.count > 1, "inner levels");
  }
  for (const BandCut& cut : program.cuts) {
    note(cut.keeps_halos, "line buffer");
    constexpr ByBandAxis<const char*> kNames{"heads", "batch", "columns", "rows", "running softmax"};
    for (const BandAxis axis : kBandAxes) note(cut.cuts(axis), kNames[slot(axis)]);
  }
  for (const Activation& activation : program.activations) {
    note(activation.residence == Residence::on_chip, activation.state ? "kept cache" : "kept tensor");
    note(activation.residence == Residence::spilled, "spill");
  }
  for (const Transfer& transfer : program.transfers) {
    note(transfer.cargo == Cargo::partial_sums, "partial sums");
    note(transfer.cargo == Cargo::side_inputs, "side inputs");
    note(transfer.evenly, "passing operand");
  }
  note(hardware.grid.cores() > 1, "grid");
  seen.insert(found.begin(), found.end());
}

std::string first_fault(const Evaluation& point) {
  DataRun run(point.program, *point.hardware);
  if (!run.left_out().empty()) return "too large";
  const std::vector<Violation> faults = run.run();
  if (faults.empty()) return "";
  const Violation& fault = faults.front();
  return fmt::format("layer {}: {} of {} right; memory {}, address {}", fault.layer, fault.available, fault.needed,
                     static_cast<int>(fault.memory.value_or(-1)), fault.address.value_or(-1));
}

TEST(DataRun, RandomNetworksChipsAndMappingsGiveTheReferencesResult) {
  const char* const asked = std::getenv("LEDGE_DATA_TRIALS");
  const int trials = asked != nullptr ? std::stoi(asked) : 80;
  std::multiset<std::string> seen;
  for (int trial = 0; trial < trials; ++trial) {
    Dice dice(trial);
    const std::string yaml = trial % 4 == 3 ? attention_network(dice) : image_network(dice);
    const Model model = parse_model("random.yaml", yaml);
    const Hardware hardware = random_chip(dice);
    try {
      const Evaluation own = evaluate(model, {}, hardware, {});
      EXPECT_EQ(first_fault(own), "") << "trial " << trial << "\n" << yaml;
      note_features(own.program, hardware, seen);
      seen.insert("search");
      const std::string mapping = random_mapping(dice, own.program);
      const MappingCheck given = apply_mapping(model, {}, hardware, {}, TextFile("random.yaml", mapping));
      if (!given.valid()) continue;
      EXPECT_EQ(first_fault(given.given), "") << "trial " << trial << "\n" << yaml << mapping;
      note_features(given.given.program, hardware, seen);
      seen.insert("mapping");
    } catch (const InputError&) {
      // The chip is too small for the network, or the mapping does not suit it.
    }
  }
  EXPECT_GT(seen.count("search"), trials * 3 / 4);
  EXPECT_GT(seen.count("mapping"), trials / 4);
  for (const char* feature : {"rider", "cached weights", "held weights", "early load", "sparse weights", "inner levels",
                              "line buffer", "heads", "batch", "columns", "rows", "running softmax", "kept cache",
                              "kept tensor", "spill", "partial sums", "side inputs", "passing operand", "grid"}) {
    EXPECT_GT(seen.count(feature), 1) << feature;
    RecordProperty(feature, static_cast<int>(seen.count(feature)));
  }
  for (const char* kind : {"search", "mapping"}) RecordProperty(kind, static_cast<int>(seen.count(kind)));
}

TEST(DataRun, TheExamplesGiveItOnThePresets) {
  for (const char* name : {"small_cnn", "decoder"}) {
    const Model model = load_model(name);
    for (const char* preset : {"systolic-32x32", "gemmini", "eyeriss", "ethos-u55", "tpu-v3"}) {
      const Hardware hardware = array_with({}, preset);
      EXPECT_EQ(first_fault(evaluate(model, {}, hardware, {})), "") << name << " on " << preset;
    }
  }
}

TEST(DataRun, SaysWhyAProgramCannotCarryData) {
  const Model model = load_model("small_cnn");
  const auto why = [&](const std::string& preset, const SizeRequest& size) {
    const Hardware hardware = array_with({}, preset);
    return machine::why_no_data(evaluate(model, size, hardware, {}).program, hardware).value_or("");
  };
  EXPECT_EQ(why("gemmini", {}), "");
  EXPECT_NE(why("coral-usb", {}).find("addresses"), std::string::npos);
  EXPECT_NE(why("gemmini", {.batch = 4096}).find("too large"), std::string::npos);
}

TEST(DataRun, PassesThroughTheBytesOfInnerMemories) {
  const Model model = parse_model("one.yaml", "{input: 1x8x8x4, layers: [{op: conv, filters: 40, kernel: 3}]}");
  const Hardware hardware = array_with({}, "eyeriss");
  const Program sound = evaluate(model, {}, hardware, {}).program;
  int inner = 0;
  for (std::size_t i = 0; i < sound.buffers.size(); ++i) {
    if (sound.buffers[i].contents != Contents::inner_tiles) continue;
    ++inner;
    Program program = sound;
    program.buffers[i].bytes /= 2;
    const std::vector<Violation> faults = DataRun(program, hardware).run();
    ASSERT_EQ(faults.size(), 1);
    EXPECT_EQ(faults[0].memory, sound.buffers[i].memory);
  }
  EXPECT_EQ(inner, 3);
}

TEST(DataRun, GivesTheSameInASecondInferenceOnTheWeightsThatStayed) {
  const Model model = load_model("decoder");
  const Hardware hardware = array_with({"keep_parameters=true"});
  const Program program = evaluate(model, {}, hardware, {}).program;
  const auto infer = [&](DataRun& run, bool first) {
    machine::StreamOptions options = run.stream_options();
    options.first_inference = first;
    return run.run(machine::CommandStream(program, hardware, options).source()).empty();
  };
  DataRun run(program, hardware);
  EXPECT_FALSE(infer(run, false));
  EXPECT_TRUE(infer(run, true));
  EXPECT_TRUE(infer(run, false));
}

/// Convolutions in tiles: one whose result is spilled, one whose partial sums leave and come back, and one with a
/// single buffer for its outputs.
class InjectedFault : public testing::Test {
 protected:
  MappingCheck compile(const std::string& link = "4GB/s") {
    hardware_ = array_with({"link.bandwidth=" + link});
    return apply_mapping(model_, {}, hardware_, {}, TextFile("mapping.yaml", R"(
stages:
  - {layers: [a], a: {tile: {rows: 2, columns: all, filters: all, channels: all}, output: off_chip}}
  - {layers: [b], b: {tile: {rows: 6, columns: all, filters: all, channels: 4}, order: [channels, rows], hold: [], partial_sums: off_chip, output: on_chip}}
  - {layers: [c], c: {tile: {rows: 6, columns: all, filters: all, channels: all}, single_buffer: [outputs]}}
)"));
  }

  Buffer& tiles(Program& program, StepId step, Operand operand) {
    return *std::ranges::find_if(program.buffers, [&](const Buffer& buffer) {
      return buffer.contents == Contents::tiles && buffer.owner == step && buffer.operand == operand;
    });
  }

  void expect_in(const std::vector<Violation>& faults, const Buffer& buffer) {
    ASSERT_EQ(faults.size(), 1);
    const Violation& fault = faults.front();
    EXPECT_LT(fault.available, fault.needed);
    EXPECT_EQ(fault.layer, buffer.owner);
    EXPECT_GT(fault.cycle, 0);
    EXPECT_EQ(fault.memory, buffer.memory);
    EXPECT_GE(fault.address, buffer.address);
    EXPECT_LT(fault.address, buffer.address + buffer.bytes);
  }

  const Model model_ = parse_model("three.yaml", R"(
input: 1x12x12x8
layers: [{op: conv, name: a, filters: 16, kernel: 3}, {op: conv, name: b, filters: 8, kernel: 3}, {op: conv, name: c, filters: 32}]
)");
  Hardware hardware_;
};

TEST_F(InjectedFault, AnOverlapShowsInTheBytesThatAreShared) {
  Program program = compile().given.program;
  ASSERT_TRUE(DataRun(program, hardware_).run().empty());
  Buffer& weights = tiles(program, 0, Operand::weights);
  Buffer shared = tiles(program, 0, Operand::inputs);
  weights.address = shared.address += 32;
  shared.bytes -= 32;
  expect_in(DataRun(program, hardware_).run(), shared);
}

TEST_F(InjectedFault, AShortHaloShowsAtTheEndOfATile) {
  Program program = compile().given.program;
  program.levels[program.steps[1].levels.first].tiling.halo = {1, kKernelHalo};
  expect_in(DataRun(program, hardware_).run(), tiles(program, 1, Operand::inputs));
}

TEST_F(InjectedFault, EachKindOfWaitIsNeeded) {
  using enum machine::Queue;
  // A wait matters only where what it waits for comes late, so some need a slow link and some a fast one.
  // A load of inputs cannot overtake their store on one link, so that wait is left out.
  for (const auto& [queue, awaited, link] : {std::tuple{compute, input_loads, "1GB/s"},
                                             {compute, weight_loads, "1GB/s"},
                                             {compute, output_loads, "1GB/s"},
                                             {input_loads, compute, "64GB/s"},
                                             {weight_loads, compute, "64GB/s"},
                                             {stores, compute, "64GB/s"},
                                             {output_loads, stores, "1GB/s"},
                                             {compute, stores, "1GB/s"}}) {
    SCOPED_TRACE(fmt::format("queue {} for queue {}", slot(queue), slot(awaited)));
    const Program program = compile(link).given.program;
    DataRun run(program, hardware_);
    machine::CommandStream stream(program, hardware_, run.stream_options());
    const std::vector<Violation> faults = run.run([&, queue = queue, awaited = awaited](Command& command) {
      const bool more = stream.next(command);
      if (command.kind == CommandKind::wait && command.queue == queue) command.after[slot(awaited)] = 0;
      return more;
    });
    ASSERT_FALSE(faults.empty());
    EXPECT_LT(faults[0].available, faults[0].needed);
    EXPECT_TRUE(faults[0].cycle && faults[0].address && faults[0].memory);
  }
}

}  // namespace
}  // namespace ledge::test::data_run
