#pragma once

#include <optional>

#include "configs/hardware.hpp"
#include "program/loop_nest.hpp"
#include "support/ids.hpp"

namespace ledge {

/// What can be wrong with a program or a mapping. Each says what `needed` and `available` count.
enum class Fault : std::uint8_t {
  // Faults that only a bug in a pass can cause.
  stage_order,  ///< The step that the stage should start at, and the one it does.
  dead_buffer,  ///< The step that reads `tensor`, and the nearest in which it lives.
  bad_tiling,
  malformed,         ///< A buffer or a transfer names a step, memory or activation that is not there.
  missing_transfer,  ///< What must be moved, and what is: bytes, or elements for a step's outputs.
  undersized,        ///< Bytes that a buffer must hold, and its size.

  uncovered,      ///< Positions of `loop`, and those that the tiles reach.
  repeated,       ///< The size of a tile of `loop`, and the step from one to the next.
  overrun,        ///< Tiles that `loop` has room for, and how many it runs.
  halo,           ///< Input rows or columns that a tile reads past its strides, and those that it loads.
  capacity,       ///< Bytes of `memory`, needed and there.
  out_of_bounds,  ///< Where the buffer ends, and where `memory` does.
  overlap,        ///< Where the buffer ends, and where `other` starts.
  alignment,      ///< The alignment of `memory`, and the buffer's offset.
  accumulation,   ///< As `capacity`, where the order leaves too many partial sums open.
  fan_out,        ///< Instances of `memory`, or else cells, that one side's loops are split among, and those there.
  not_adjacent,   ///< The layer does not run next after the one before it in its stage.
  not_bandable,   ///< A band of the layer's output needs all of `tensor`.
  escapes_stage,  ///< `tensor` exists a band at a time, and is not for the stage alone.
  cannot_keep,    ///< `tensor` must leave the chip.
  wrong_result,   ///< Outputs of the run on seeded data, and those that equal the reference.
};

/// The name in JSON.
std::string_view to_string(Fault fault);

/// What occupies part of a memory: a kept tensor, or else the tiles of an operand.
struct Tenant {
  TensorId tensor = kNoTensor;
  Operand operand = Operand::inputs;

  bool operator==(const Tenant&) const = default;
};

struct Violation {
  Fault fault{};
  LayerId layer = kWholeModel;
  std::optional<Loop> loop;
  std::optional<std::size_t> memory;  ///< Index into `Hardware::memories`.
  Tenant tenant;
  Tenant other;
  std::int64_t needed = 0;
  std::int64_t available = 0;
  // For a wrong result: the first bad read. Without a `memory`, the address is off chip.
  std::optional<Cycles> cycle;
  std::optional<Bytes> address;

  bool operator==(const Violation&) const = default;
};

}  // namespace ledge
