#include <gtest/gtest.h>

#include <map>

#include "program/commands/stream.hpp"
#include "tests/compiler/tiled.hpp"

namespace ledge::test {
namespace {

using machine::Command;
using machine::CommandKind;

struct Compiled {
  Compiled(const std::string& name, Hardware chip) : hardware(std::move(chip)), model(load_model(name)) {
    SizedGraph sized;
    model.resize(model.input_shapes({}), sized);
    Compiler().compile(sized, hardware, {}, program);
  }

  Hardware hardware;
  Model model;
  Program program;
};

/// Checks what holds of every stream, and returns the bytes that it moves.
Bytes play(const Compiled& compiled, const machine::StreamOptions& options = {}) {
  const Program& program = compiled.program;
  machine::CommandStream stream(program, compiled.hardware, options);
  std::vector<Bytes> moved(program.transfers.size());
  std::map<const Band*, std::int64_t> ended;
  machine::ByQueue<std::int64_t> given{};
  for (Command command; stream.next(command);) {
    if (command.kind == CommandKind::wait) {
      EXPECT_TRUE(std::ranges::equal(command.after, given, std::less_equal()));
      continue;
    }
    ++given[slot(command.queue)];
    if (command.ends_band) ++ended[command.band];
    if (command.transfer == nullptr) continue;
    moved[command.transfer - program.transfers.data()] += command.bytes;
    EXPECT_FALSE(command.blocks.empty());
    for (const machine::Block& block : command.blocks) {
      std::int64_t end = block.first_bit + block.element_bits;
      for (const auto& [count, pitch_bits] : block.axes) end += (count - 1) * pitch_bits;
      EXPECT_TRUE(block.first_bit >= 0 && end <= stream.off_chip_bytes() * 8) << "step " << command.step;
    }
  }
  const auto runs = [&](const Step& step) { return options.every_repeat ? step.repeats : 1; };
  Bytes total = 0;
  for (std::size_t i = 0; i < moved.size(); ++i) {
    const Transfer& transfer = program.transfers[i];
    const bool left_out =
        transfer.timing == Timing::untimed || (transfer.timing == Timing::first_inference && !options.first_inference);
    const std::int64_t times = left_out ? 0 : runs(program.steps[transfer.step]);
    EXPECT_LE(std::abs(moved[i] - transfer.bytes * times), times)
        << "step " << transfer.step << " of " << transfer.bytes;
    total += moved[i];
  }
  for (const Step& step : program.steps) {
    for (const Band& band : program.bands_of(step))
      EXPECT_EQ(ended[&band], step.rides || band.nest.rows == 0 ? 0 : band.count * runs(step));
  }
  return total;
}

TEST(CommandStream, MovesEachTransfersBytesAndRunsEachBandUnderEveryPolicy) {
  for (const char* model : {"small_cnn", "mobilenet_v2", "unet", "transformer", "decoder"}) {
    for (const char* preset : {"systolic-32x32", "gemmini", "eyeriss", "ethos-u55", "tpu-v3", "coral-usb"}) {
      SCOPED_TRACE(std::string(model) + " on " + preset);
      play(Compiled(model, array_with({}, preset)));
    }
    SCOPED_TRACE(model);
    play(Compiled(model, array_with({"memories.scratchpad.size=24KiB", "memories.accumulator.size=4KiB"})));
    play(Compiled(model, array_with({"mapping=fixed_folds", "memories.scratchpad.size=16KiB"})));
    play(
        Compiled(model, array_with({"memories.activations.size=8KiB", "memories.parameters.size=16KiB"}, "coral-usb")));
  }
}

TEST(CommandStream, RepeatsABlockAndLeavesOutCachedWeightsWhenAsked) {
  Compiled compiled("decoder", array_with({"keep_parameters=true"}));
  for (Step& step : compiled.program.steps) step.repeats = 3;
  const Bytes once = play(compiled);
  EXPECT_GT(play(compiled, {.every_repeat = true}), 2 * once);
  EXPECT_LT(play(compiled, {.first_inference = false}), once);
}

}  // namespace
}  // namespace ledge::test
