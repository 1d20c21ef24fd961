// What the transfers and the computes of a run on data share.
#pragma once

#include <optional>

#include "program/commands/off_chip_layout.hpp"
#include "sim/data/holdings.hpp"
#include "sim/data/reference.hpp"

namespace ledge::machine {

/// Where and when something other was found than belongs there.
struct Mismatch {
  StepId step = 0;
  Cycles cycle = 0;
  MemoryId memory = kOffChip;
  Bytes address = 0;
};

/// How one tensor compares with the reference.
struct Agreement {
  std::int64_t equal = 0;
  std::optional<Mismatch> first_wrong;
};

/// Some points of a tensor on chip, with what they should hold.
struct Reading {
  Holding holding;
  Offsets flat;  ///< In the tensor.
  const Values* expected = nullptr;
  const Area* home = nullptr;
};

struct ChipData {
  ChipData(const Program& compiled, const Hardware& chip, StreamOptions options, const std::vector<bool>& spare)
      : program(compiled),
        hardware(chip),
        plan(compiled, chip, std::move(options), spare),
        bad_reads(plan.steps.size()) {}

  /// Remembers a stage's first. What has no address on chip is reported at `flat` in its `home`.
  void note_bad_read(StepId step, const Cells& cells, std::int64_t index, const Area* home = nullptr,
                     std::int64_t flat = 0) {
    std::optional<Mismatch>& first = bad_reads[plan.steps[step].stage->frames.steps.first];
    ++bad_read_count;
    if (first) return;
    const bool passes = cells.memory == kOffChip && home != nullptr;
    first = {step, now, cells.memory, passes ? home->address + flat * cells.bits / 8 : cells.address_of(index)};
  }

  /// The comparison only finds where a result went wrong. The values go on as they are.
  void read(StepId step, const Reading& reading, std::span<float> values, std::size_t half = 0,
            std::size_t halves = 1) {
    const Cells cells = reading.holding.cells;
    const std::uint8_t* const expected = reading.expected->empty() ? nullptr : reading.expected->data();
    std::int64_t latest = -1;
    const auto read_one = [&](std::size_t i, std::int64_t at, std::int64_t flat) {
      // Stray bytes must not take a product past what a whole number holds.
      const std::uint32_t value = cells.get(at) & 0xFFFFU;
      values[i] = static_cast<float>(value);
      if (at >= 0) latest = at;
      if (expected != nullptr && flat >= 0 && value != expected[flat])
        note_bad_read(step, cells, at >= 0 ? at : latest + 1, reading.home, flat);
    };
    for_each_element(reading.holding.offsets, reading.flat, read_one, half, halves);
  }

  Reading reading_of(Holding holding, const TensorView& view, Operand operand, Points points) const {
    return {std::move(holding), flat_offsets(view, std::move(points)), &reference.of(view, operand),
            &layout.of(view, operand)};
  }

  /// A partial sum, which should be what the array last left for that output.
  std::uint32_t read_sum(StepId step, const Cells& cells, std::int64_t index, std::int64_t flat) {
    const std::uint32_t sum = cells.get(index);
    if (sum != latest_sums[flat]) note_bad_read(step, cells, index, &layout.of(step, StepArea::partial_sums), flat);
    return sum;
  }

  /// Where the sums of `piece` lie among all of the step's.
  Offsets flat_sums(const TileJob& job, const Tile& piece) {
    const Nest& nest = job.frame.member->nest;
    if (std::ssize(latest_sums) < nest.outputs()) latest_sums.resize(nest.outputs());
    return Ring(space_of(nest, Operand::outputs)).offsets(points_of(job.frame.box_of(piece, Operand::outputs)));
  }

  const Program& program;
  const Hardware& hardware;
  const DataPlan plan;
  const OffChipLayout layout{program, hardware, plan.options};
  const Reference reference{program, plan};
  Holdings holdings{program, hardware, plan};
  Cycles now = 0;
  std::vector<std::optional<Mismatch>> bad_reads;  ///< By the first step of a stage.
  std::int64_t bad_read_count = 0;
  std::vector<std::uint32_t> latest_sums;
};

}  // namespace ledge::machine
