#pragma once

#include <random>

#include "compiler/compiler.hpp"
#include "compiler/passes/tiled_layer.hpp"
#include "configs/load.hpp"
#include "models/model.hpp"

namespace ledge::test {

inline Hardware array_with(const std::vector<std::string>& settings, const std::string& preset = "systolic-32x32") {
  std::vector<Setting> parsed;
  parsed.reserve(settings.size());
  for (const std::string& setting : settings) parsed.push_back(parse_setting(setting));
  return load_hardware(preset, parsed);
}

/// Seeded small layers and small chips, the same with every standard library.
class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  std::int32_t roll(std::int64_t least, std::int64_t most) {
    return static_cast<std::int32_t>(least + static_cast<std::int64_t>(random_() % (most - least + 1)));
  }

  /// A convolution with loops of at most `longest`.
  Nest nest(std::int32_t longest) {
    Nest nest{roll(1, 2),       roll(0, 2) == 0 ? 2 : 1, roll(1, longest),
              roll(1, longest), roll(1, longest),        roll(1, longest)};
    const auto axis = [&](std::int64_t outputs, auto& inputs, auto& kernel, auto& stride, auto& dilation, auto& pad) {
      kernel = roll(1, 3);
      stride = roll(1, 3);
      dilation = stride == 1 ? roll(1, 2) : 1;
      const std::int32_t extent = (kernel - 1) * dilation + 1;
      pad = roll(0, extent / 2);
      inputs = std::max<std::int64_t>((outputs - 1) * stride + extent - pad - roll(0, extent / 2), 1);
    };
    axis(nest.rows, nest.input_rows, nest.kernel_rows, nest.row_stride, nest.row_dilation, nest.pad_top);
    axis(nest.columns, nest.input_columns, nest.kernel_columns, nest.column_stride, nest.column_dilation,
         nest.pad_left);
    return nest;
  }

  Hardware chip() {
    static const Hardware base = array_with({});
    Hardware hardware = base;
    hardware.array = {static_cast<ArrayKind>(roll(0, 1)), roll(1, 4), roll(1, 4), static_cast<Dataflow>(roll(0, 2)),
                      roll(1, 4)};
    if (roll(0, 3) == 0) hardware.grid = {roll(1, 2), roll(1, 3)};
    hardware.bits.weights = roll(0, 3) == 0 ? 4 : 8;
    hardware.link = {
        .bytes_per_second = roll(1, 8) * 0.5e9, .latency_seconds = roll(0, 5) * 1e-9, .burst_bytes = roll(1, 4)};
    for (Memory& memory : hardware.memories) {
      memory.size_bytes = roll(80, 300);
      memory.alignment_bytes = roll(1, 4);
      memory.shared = roll(0, 1) == 0;
    }
    return hardware;
  }

  /// One with some of a real array's costs.
  Hardware real_chip() {
    Hardware hardware = chip();
    const auto coin = [this] { return roll(0, 1) == 0; };
    Array& array = hardware.array;
    array.weight_buffers = roll(1, 2);
    array.weight_rows_per_cycle = roll(1, 2);
    array.drains_outputs = coin();
    array.packed_taps = static_cast<PackedTaps>(roll(0, 2));
    array.packs_pixels = coin();
    array.longest_command = roll(0, 2);
    array.shortest_command_cycles = roll(0, 3);
    array.command_overhead_cycles = roll(0, 1);
    hardware.issue = {1.0 * roll(0, 9), 1.0 * roll(0, 9), 1.0 * roll(0, 9)};
    hardware.dma = {static_cast<DmaRows>(roll(0, 2)),
                    4 * roll(0, 2),
                    1.0 * roll(0, 2),
                    0,
                    1.0 * roll(0, 2),
                    roll(0, 3),
                    roll(0, 3),
                    coin(),
                    coin()};
    hardware.system_cache = {64 * roll(0, 3), 8, 2, 6, 9, 256, 5, 4, coin()};
    for (Memory& memory : hardware.memories) {
      memory.row_bytes = 2 * roll(0, 2);
      memory.buffers = roll(0, 3) == 0 ? 1 : 2;
    }
    return hardware;
  }

 private:
  std::mt19937 random_;
};

/// A layer whose operands are all off chip.
inline TiledLayer lone_layer(const Nest& nest, const Hardware& hardware, bool on_array = true) {
  const OperandBits& bits = hardware.bits;
  return {nest,
          on_array ? loops_on_array(hardware.array) : kGroupsOnLanes,
          {{{1, bits.inputs, bits.inputs}, {1, bits.weights, bits.weights}, {1, bits.accumulators, bits.outputs}}},
          {{{1, 1}, {1, 1}, {1, 1}}}};
}

}  // namespace ledge::test
