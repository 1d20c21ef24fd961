#pragma once

#include "sim/machine/fold_runner.hpp"

namespace ledge::machine {

/// One core's share of a tile of a step's first level, with all that its time depends on.
struct TileShare {
  const Band* band = nullptr;
  Sizes sizes{};
  double cores = 1;                    ///< That have a share.
  ByOperand<double> sharers{1, 1, 1};  ///< Of those, how many take the same elements of the operand.
  ByOperand<bool> fresh{};             ///< Whether the operand's tile is another than the last.
  bool resumes_sums = false;           ///< Whether earlier tiles have added to its outputs.
  double unpadded_inputs = 1;          ///< The share of the positions under its windows that hold data.

  bool operator==(const TileShare&) const = default;
};

struct TileRun {
  double array_cycles = 0;
  double held_cycles = 0;     ///< In which the array waited for the memories further in.
  ByOperand<double> bytes{};  ///< Read and written in the first level's memories.
  double sums_written = 0;    ///< To there, in elements.
  double ramp_cycles = 0;     ///< Of the array, if this is the step's last tile.
};

/// Runs the loops of a step's inner levels over the share, as their busiest instances see them: each memory is filled
/// from the one before it, at the bandwidth of both, and the array takes the innermost pieces.
TileRun run_tile(const TileShare& share, const Step& step, std::span<const Level> levels, const Hardware& hardware,
                 FoldRunner& array);

/// The inputs under the windows of a part of a nest, padding included. A `solid` window also holds what a stride skips.
double inputs_under(const Sizes& sizes, const Nest& nest, bool solid = false);

}  // namespace ledge::machine
