// Plays the program step by step, and follows where each tensor's contents are.
#include <algorithm>
#include <numeric>

#include "program/verify/checks.hpp"

namespace ledge::verifier {
namespace {

/// Where the contents of a tensor, or of any view of it, are.
struct Whereabouts {
  bool off_chip = false;
  std::int32_t on_chip_in = -1;  ///< The accelerator call that has them.
  int last_stage = -1;           ///< The latest stage that has had them, whole or in slices.
  int buffers = 0;               ///< That are set aside for them now.
};

/// What one step's transfers move without naming an activation.
struct Moved {
  ByOperand<bool> any{};
  ByOperand<std::int64_t> elements{};
  Bytes weight_bytes = 0;
  Bytes cached_bytes = 0;
  Bytes side_bytes = 0;        ///< For the steps that ride on it.
  Bytes unfinished_bytes = 0;  ///< Partial sums that left, less those that came back.
};

class Playback {
 public:
  Playback(const Program& program, std::vector<Violation>& found)
      : program_(program),
        found_(found),
        transfers_(by_step(program, program.transfers, &Transfer::step)),
        opening_(by_step(program, program.buffers, &Buffer::first)),
        closing_(by_step(program, program.buffers, &Buffer::last)),
        original_(program.activations.size()),
        where_(program.activations.size()),
        sliced_(program.steps.size()),
        has_cache_(program.steps.size()) {
    std::iota(original_.begin(), original_.end(), 0);
    for (const Step& step : program.steps) {
      if (step.kind != StepKind::view || step.inputs.count == 0) continue;
      for (const ActivationId view : program.outputs_of(step)) original_[view] = original_[program.inputs_of(step)[0]];
    }
    for (const Buffer& buffer : program.buffers) {
      if (buffer.contents == Contents::slices) sliced_[buffer.owner] = true;
      if (buffer.contents == Contents::parameters)
        has_cache_[buffer.owner] = !program.steps[buffer.owner].holds_weights;
    }
    for (std::size_t id = 0; id < where_.size(); ++id) where_[id].off_chip = program.activations[id].producer < 0;
  }

  void run() {
    for (const Stage& stage : program_.stages) {
      for (StepId id = stage.steps.first; id < stage.steps.end(); ++id) play(id);
      ++stage_;
    }
    for (ActivationId id = 0; id < std::ssize(where_); ++id) {
      const Activation& activation = program_.activations[id];
      if (activation.last_use < std::ssize(program_.steps) || activation.producer < 0) continue;
      require_off_chip(program_.steps[activation.producer], id, Operand::outputs);
    }
  }

 private:
  Whereabouts& where(ActivationId id) { return where_[original_[id]]; }

  void report(Fault fault, const Step& step, Tenant tenant, std::int64_t needed, std::int64_t available) {
    found_.push_back({.fault = fault, .layer = step.layer, .tenant = tenant, .needed = needed, .available = available});
  }

  void require_off_chip(const Step& step, ActivationId id, Operand operand) {
    const Activation& activation = program_.activations[id];
    if (where(id).off_chip || activation.bytes == 0) return;
    report(Fault::missing_transfer, step, {activation.tensor, operand}, activation.bytes, 0);
  }

  bool has_room(StepId step, ActivationId id) {
    return where(id).buffers > 0 || (sliced_[step] && program_.activations[id].residence != Residence::off_chip);
  }

  void arrive(ActivationId id, const Step& step) {
    where(id).on_chip_in = step.subgraph;
    where(id).last_stage = stage_;
  }

  /// Without a buffer of its own, a tensor can only be handed from one stage to the next.
  bool is_fresh(const Whereabouts& tensor) const { return tensor.last_stage >= stage_ - 1; }

  bool is_readable(StepId step, ActivationId id) {
    const Whereabouts& tensor = where(id);
    return tensor.on_chip_in == program_.steps[step].subgraph && has_room(step, id) &&
           (tensor.buffers > 0 || is_fresh(tensor));
  }

  void play(StepId id) {
    const Step& step = program_.steps[id];
    // A fresh buffer is empty, unless slices of its tensor were on chip just before.
    for (const Buffer* buffer : opening_[id]) {
      if (buffer->contents != Contents::activation) continue;
      Whereabouts& tensor = where(buffer->owner);
      if (tensor.buffers++ == 0 && !(id > 0 && sliced_[id - 1] && is_fresh(tensor))) tensor.on_chip_in = -1;
    }
    for (const Transfer* transfer : transfers_[id]) {
      if (transfer->activation == kNoActivation || !transfer->is_load()) continue;
      require_off_chip(step, transfer->activation, transfer->operand);
      arrive(transfer->activation, step);
    }
    check_lives(id);
    if (step.kind == StepKind::host) {
      for (const ActivationId input : program_.inputs_of(step)) require_off_chip(step, input, Operand::inputs);
      for (const ActivationId output : program_.outputs_of(step)) where(output).off_chip = true;
    } else if (step.bands.count > 0) {
      if (step.rides) {
        read_beside_product(id);
      } else {
        product_ = id;
        moved_ = moved_by(id);
        read_operands(id, moved_);
      }
      // A result that a rider takes over is never written.
      if (id + 1 == std::ssize(program_.steps) || !program_.steps[id + 1].rides) write_results(id, moved_);
    } else if (step.kind == StepKind::view && step.inputs.count > 0) {
      const ActivationId viewed = program_.inputs_of(step)[0];
      if (is_readable(id, viewed)) arrive(viewed, step);
    } else {
      // It has nothing to compute from, so its results are known anywhere.
      for (const ActivationId output : program_.outputs_of(step)) {
        arrive(output, step);
        where(output).off_chip = true;
      }
    }
    for (const Transfer* transfer : transfers_[id]) {
      if (transfer->activation == kNoActivation || !transfer->is_store()) continue;
      Whereabouts& tensor = where(transfer->activation);
      tensor.off_chip = tensor.off_chip || tensor.on_chip_in == step.subgraph;
    }
    for (const Buffer* buffer : closing_[id]) {
      if (buffer->contents != Contents::activation) continue;
      Whereabouts& tensor = where(buffer->owner);
      --tensor.buffers;
      tensor.last_stage = stage_;
    }
  }

  void check_lives(StepId id) {
    const Step& step = program_.steps[id];
    for (const ActivationId input : program_.inputs_of(step)) {
      const Activation& read = program_.activations[input];
      if (read.producer < id && id <= read.last_use) continue;
      report(Fault::dead_buffer, step, {read.tensor}, id, read.producer < id ? read.last_use : read.producer);
    }
  }

  Moved moved_by(StepId id) const {
    Moved moved;
    const auto count = [&](const Transfer& transfer) {
      if (transfer.cargo == Cargo::partial_sums)
        moved.unfinished_bytes += transfer.is_store() ? transfer.bytes : -transfer.bytes;
      if (transfer.cargo == Cargo::side_inputs) moved.side_bytes += transfer.bytes + 1;
      if (transfer.cargo != Cargo::operand ||
          !(transfer.operand == Operand::outputs ? transfer.is_store() : transfer.is_load()))
        return;
      moved.any[slot(transfer.operand)] = true;
      moved.elements[slot(transfer.operand)] += transfer.elements;
      if (transfer.operand == Operand::weights) moved.weight_bytes += transfer.bytes;
    };
    for (const Band& band : program_.bands_of(program_.steps[id]))
      std::ranges::for_each(program_.transfers_of(band), count);
    for (const Transfer* transfer : transfers_[id]) {
      if (transfer->timing == Timing::first_inference && transfer->cargo == Cargo::operand)
        moved.cached_bytes += transfer->bytes;
    }
    return moved;
  }

  void read_operands(StepId id, const Moved& moved) {
    const Step& step = program_.steps[id];
    const Bytes weights = has_cache_[id] ? moved.cached_bytes : moved.weight_bytes;
    // The last byte of packed weights may be rounded away, in each band.
    if (weights + step.bands.count < step.parameter_bytes) {
      report(Fault::missing_transfer, step, {kNoTensor, Operand::weights}, step.parameter_bytes, weights);
    }
    if (moved.unfinished_bytes != 0) {
      report(Fault::missing_transfer, step, {kNoTensor, Operand::outputs}, std::abs(moved.unfinished_bytes), 0);
    }
    // A product loads each of its two factors by itself; any other layer loads all its inputs as one operand.
    const bool second_factor = step.multiplies() && step.parameter_bytes == 0;
    int loads =
        (moved.any[slot(Operand::inputs)] ? 1 : 0) + (second_factor && moved.any[slot(Operand::weights)] ? 1 : 0);
    std::span<const ActivationId> inputs = program_.inputs_of(step);
    if (step.multiplies()) inputs = inputs.first(std::min<std::size_t>(inputs.size(), second_factor ? 2 : 1));
    for (const ActivationId input : inputs) {
      const Activation& read = program_.activations[input];
      if (read.bytes == 0 || is_readable(id, input)) continue;
      if (loads == 0) {
        report(Fault::missing_transfer, step, {read.tensor}, read.bytes, 0);
        continue;
      }
      require_off_chip(step, input, Operand::inputs);
      if (step.multiplies()) --loads;
    }
  }

  /// What a rider reads besides the product's results is on chip, or comes with the product's tiles.
  void read_beside_product(StepId id) {
    const Step& step = program_.steps[id];
    const bool follows = product_ >= 0 && program_.steps[product_].kind == StepKind::matrix &&
                         (id == product_ + 1 || program_.steps[id - 1].rides);
    if (!follows || !is_elementwise(step.op)) return report(Fault::bad_tiling, step, {}, 0, 0);
    for (const ActivationId input : program_.inputs_of(step)) {
      const Activation& read = program_.activations[input];
      if (read.producer >= product_ || is_readable(id, input)) continue;
      require_off_chip(step, input, Operand::inputs);
      // Bands that skip part of the result skip as much of this.
      const bool whole = program_.activations[program_.outputs_of(step)[0]].residence != Residence::banded;
      const Bytes needed = whole ? read.bytes : 1;
      if (moved_.side_bytes < needed) report(Fault::missing_transfer, step, {read.tensor}, needed, moved_.side_bytes);
      moved_.side_bytes -= std::min(needed, moved_.side_bytes);
    }
  }

  void write_results(StepId id, const Moved& moved) {
    const Step& step = program_.steps[id];
    std::int64_t leaving = 0;
    for (const ActivationId output : program_.outputs_of(step)) {
      if (has_room(id, output)) {
        arrive(output, step);
        if (!program_.activations[output].banded_copy) continue;
      }
      where(output).off_chip = true;
      leaving += program_.activations[output].shape.elements();
    }
    // A transposed convolution with a short kernel leaves gaps, which are known without being written.
    const std::int64_t needed =
        step.nest.transposed ? std::min<std::int64_t>(leaving, 1) : std::min(leaving, step.nest.outputs());
    const std::int64_t stored = moved.elements[slot(Operand::outputs)];
    if (stored < needed) report(Fault::missing_transfer, step, {kNoTensor, Operand::outputs}, needed, stored);
  }

  const Program& program_;
  std::vector<Violation>& found_;
  const std::vector<std::vector<const Transfer*>> transfers_;
  const std::vector<std::vector<const Buffer*>> opening_;
  const std::vector<std::vector<const Buffer*>> closing_;
  std::vector<ActivationId> original_;  ///< By activation: the one that it is a view of, or itself.
  std::vector<Whereabouts> where_;
  int stage_ = 0;
  StepId product_ = -1;          ///< The latest step that rides on none,
  Moved moved_;                  ///< and what it has moved.
  std::vector<bool> sliced_;     ///< By step: whether it holds only slices of its operands.
  std::vector<bool> has_cache_;  ///< By step: whether a buffer holds its parameters.
};

}  // namespace

void check_dependencies(const Program& program, std::vector<Violation>& found) { Playback(program, found).run(); }

}  // namespace ledge::verifier
