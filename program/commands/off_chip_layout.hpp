// Where everything lies off chip.
#pragma once

#include "program/commands/command.hpp"
#include "program/commands/operands.hpp"
#include "program/commands/options.hpp"

namespace ledge::machine {

struct Area {
  Bytes address = 0;
  Bytes bytes = 0;         ///< 0 for what never leaves the chip.
  Bytes repeat_pitch = 0;  ///< From one repeat's to the next one's, where each has its own.

  Area in_repeat(std::int64_t repeat) const { return {address + repeat * repeat_pitch, bytes}; }
};

/// What a step has off chip besides its activations. The first two are in the order of `Operand`.
enum class StepArea : std::uint8_t { constant_inputs, weights, partial_sums, constants, instructions };

class OffChipLayout {
 public:
  OffChipLayout(const Program& program, const Hardware& hardware, const StreamOptions& options = {});

  Bytes bytes() const { return bytes_; }
  const Area& of(ActivationId id) const { return activations_[roots_[id]]; }
  const Area& of(StepId step, StepArea kind) const { return steps_[step][slot(kind)]; }
  const Area& of(const TensorView& view, Operand operand) const {
    return view.tensor == kNoActivation ? of(view.reader, static_cast<StepArea>(operand)) : of(view.tensor);
  }
  /// For a transfer that moves plain bytes, and not the tiles of a tensor.
  const Area& of(const Transfer& transfer) const { return area_for(*this, transfer); }

  /// The model's own, in the order in which steps first use them.
  const std::vector<ActivationId>& inputs() const { return inputs_; }
  const std::vector<ActivationId>& outputs() const { return outputs_; }

 private:
  template <typename Self>
  static auto area_for(Self& self, const Transfer& transfer) -> decltype(self.activations_[0]) {
    const ActivationId id = self.activation_moved_by(transfer);
    if (id != kNoActivation) return self.activations_[self.roots_[id]];
    return self.steps_[transfer.step]
                      [slot(transfer.cargo == Cargo::instructions ? StepArea::instructions : StepArea::weights)];
  }
  ActivationId activation_moved_by(const Transfer& transfer) const;
  void measure(StepId id, const Hardware& hardware);

  const Program& program_;
  std::vector<ActivationId> roots_;
  std::vector<Area> activations_;  ///< By root.
  std::vector<std::array<Area, 5>> steps_;
  std::vector<ActivationId> inputs_;
  std::vector<ActivationId> outputs_;
  Bytes bytes_ = 0;
};

/// Appends the blocks of the tensor that hold what the loops read in `box`.
void add_read_blocks(const Area& area, const TensorView& view, Box box, std::vector<Block>& blocks);
/// The same for what they write.
void add_written_blocks(const Area& area, const TensorView& view, Box box, std::vector<Block>& blocks);

/// The next `bytes` of an area from `cursor` on, which it moves. At the area's end it starts again.
Block next_bytes(const Area& area, Bytes bytes, Bytes& cursor);

}  // namespace ledge::machine
