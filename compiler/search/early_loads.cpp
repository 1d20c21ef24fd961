#include "compiler/search/early_loads.hpp"

#include <algorithm>
#include <deque>

#include "program/cost/overlap.hpp"

namespace ledge {
namespace {

class EarlyLoads {
 public:
  EarlyLoads(const Job& job, const TensorLives& lives, Program& program)
      : hardware_(job.hardware), link_(hardware_), lives_(lives), program_(program), live_(program.steps.size()) {
    for (const Buffer& buffer : program.buffers) {
      if (!hardware_.memories[buffer.memory].holds(Operand::inputs) &&
          !hardware_.memories[buffer.memory].holds(Operand::weights))
        continue;
      for (StepId id = buffer.first; id <= buffer.last; ++id) live_[id].push_back(&buffer);
    }
  }

  void run() {
    for (const Stage& stage : program_.stages) {
      for (StepId id = stage.steps.first; id < stage.steps.end(); ++id) {
        const Step& step = program_.steps[id];
        if (step.bands.count > 0 && !step.rides && step.array.start_cycles == 0) try_step(stage, id);
      }
    }
    program_.buffers.insert(program_.buffers.end(), added_.begin(), added_.end());
  }

 private:
  /// Whether the step before may still be writing an operand that this one loads. `first` starts its stage.
  bool waits_for(const Step& step, Operand operand, StepId before, StepId first) const {
    if (operand == Operand::weights && step.parameter_bytes > 0) return false;
    std::span<const ActivationId> inputs = program_.inputs_of(step);
    if (step.multiplies() && inputs.size() == 2 && traits_of(step.op).data_operand == 0)
      inputs = inputs.subspan(slot(operand), 1);
    return std::ranges::any_of(inputs, [&](ActivationId id) {
      const Activation& source = program_.activations[lives_.root[id]];
      const bool in_band = source.producer >= first;
      return source.producer >= before && source.residence != Residence::on_chip && !in_band;
    });
  }

  bool is_free(const Buffer& tile, StepId during) const {
    return std::ranges::none_of(live_[during], [&](const Buffer* other) {
      return other->memory == tile.memory && other->address < tile.address + tile.bytes &&
             tile.address < other->address + other->bytes;
    });
  }

  /// The lowest or the highest tile of the operand's buffer, if the steps before leave it free.
  std::optional<Buffer> free_tile(StepId id, Operand operand, const StepsBefore& before) const {
    const auto buffer = std::ranges::find_if(live_[id], [&](const Buffer* b) {
      return b->contents == Contents::tiles && b->operand == operand && b->owner == id;
    });
    if (buffer == live_[id].end()) return std::nullopt;
    Buffer tile = **buffer;
    tile.contents = Contents::early_tile;
    tile.bytes = round_up(ceil_div(tile.bytes, tile.copies), hardware_.memories[tile.memory].alignment_bytes);
    tile.copies = 1;
    for (const Bytes offset : {Bytes{0}, (*buffer)->bytes - tile.bytes}) {
      tile.address = (*buffer)->address + offset;
      if (is_free(tile, before.first_band) && is_free(tile, before.later_bands)) return tile;
    }
    return std::nullopt;
  }

  void reserve(Buffer tile, StepId during) {
    tile.first = tile.last = during;
    live_[during].push_back(&added_.emplace_back(tile));
  }

  void try_step(const Stage& stage, StepId id) {
    const std::optional<StepsBefore> before = steps_before(program_, id);
    if (!before) return;
    Step& step = program_.steps[id];
    std::array<std::optional<Buffer>, 2> tiles;
    for (const Operand operand : {Operand::inputs, Operand::weights}) {
      const bool held = operand == Operand::weights && (step.holds_weights || step.cached);
      if (held || waits_for(step, operand, before->first_band, stage.steps.first) ||
          early_bytes(program_, step, operand) == 0)
        continue;
      tiles[slot(operand)] = free_tile(id, operand, *before);
      step.early[slot(operand)] = tiles[slot(operand)].has_value();
    }
    if (step.early == ByOperand<bool>{}) return;
    if (hidden_cycles(program_, hardware_, link_, step) == 0) {
      step.early = {};
      return;
    }
    Decision decision{step.layer, Rule::early_load, Choice::fused};
    for (std::optional<Buffer>& tile : tiles) {
      if (!tile) continue;
      decision.needed += early_bytes(program_, step, tile->operand);
      decision.available += tile->bytes;
      reserve(*tile, before->first_band);
      if (before->later_bands != before->first_band) reserve(*tile, before->later_bands);
    }
    program_.decisions.push_back(decision);
  }

  const Hardware& hardware_;
  const LinkTiming link_;
  const TensorLives& lives_;
  Program& program_;
  std::vector<std::vector<const Buffer*>> live_;  ///< By step, in the memories that loads fill.
  std::deque<Buffer> added_;
};

}  // namespace

void start_loads_early(const Job& job, const TensorLives& lives, Program& program) {
  EarlyLoads(job, lives, program).run();
}

}  // namespace ledge
