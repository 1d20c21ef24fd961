#pragma once

#include "program/ids.hpp"
#include "program/rule.hpp"
#include "support/loops.hpp"
#include "support/units.hpp"

namespace ledge {

enum class Cargo : std::uint8_t {
  operand,  ///< The activation that the transfer names, or else all of the operand that is not on chip.
  partial_sums,
  side_inputs,   ///< What the steps that ride on a product read besides it. They come with each tile of its outputs.
  instructions,  ///< They take no room, so their destination only says that they come onto the chip.
};

/// What a transfer waits for, and what waits for it.
enum class Timing : std::uint8_t {
  // The host runs these around a call to the accelerator. They count in latency, and not in cycles.
  first_inference,
  before_call,
  after_call,
  // The array stands still for these.
  before_step,
  after_step,
  // These run beside the compute, and are listed in `Band::transfers`.
  stream,   ///< The compute takes the data as it comes.
  tile,     ///< One part each time that the loops move to another tile, as soon as its buffer has a free copy.
  swap,     ///< One part each time that the halves of its buffer change places, at even steps through the compute.
  untimed,  ///< It takes no time: it stays on chip, or falls outside the cycles that are counted.
};

inline bool is_around_call(Timing timing) { return timing <= Timing::after_call; }
inline bool is_beside_compute(Timing timing) { return timing >= Timing::stream; }

/// How the DMA moves data row by row.
struct Requests {
  double count = 0;
  double wire_bytes = 0;    ///< With what their aligned blocks hold besides the rows.
  double misses = 0;        ///< Lines, in the cache before DRAM.
  double outer_misses = 0;  ///< In the one behind that.
};

/// Data that moves from one memory to another in one inference.
struct Transfer {
  StepId step = 0;
  Timing timing{};
  Cargo cargo{};
  Operand operand{};
  Rule rule = Rule::memory_stall;  ///< Time spent waiting for it is booked to this rule and to the step's layer.
  MemoryId source = kOffChip;
  MemoryId destination = kOffChip;
  std::uint8_t bits = 8;      ///< Of an element.
  bool every_tile = false;    ///< Whether one tile after another has a part of it.
  bool blocks_array = false;  ///< Whether its buffer has no spare copy, so that the array waits for each part.
  bool evenly = false;  ///< Whether its parts follow an inner level's loops, and so come in step with the compute.
  ActivationId activation = kNoActivation;
  std::int32_t requests = -1;  ///< Into `Program::requests`, unless each part moves as one block.
  Bytes bytes = 0;             ///< Of all parts together.
  std::int64_t parts = 1;      ///< How many times it is issued.
  Bytes row_bytes = 0;         ///< How many lie next to each other off chip; 0 is a whole part.
  std::int64_t elements = 0;   ///< 0 for data in a vendor's packed form.
  // For `Timing::tile`.
  Bytes exposed_bytes = 0;  ///< Of each band's first load or last store, which no compute hides.
  double share = 0;         ///< Elements for each one that the loops name.

  bool is_load() const { return source == kOffChip; }
  bool is_store() const { return destination == kOffChip; }
  bool crosses_link() const { return is_load() || is_store(); }
};

}  // namespace ledge
