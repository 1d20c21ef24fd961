#include "program/commands/off_chip_layout.hpp"

#include "program/stages/step_loops.hpp"

namespace ledge::machine {
namespace {

constexpr Bytes kLeastAlignment = 64;

/// `times` runs of `count` positions.
struct Runs {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::int64_t times = 1;
};

/// Stripes are a part of a run, whole runs, and a part of another.
struct CutStripes {
  explicit CutStripes(const Stripes& stripes = {}) {
    std::int64_t first = stripes.range.first;
    const std::int64_t end = stripes.range.end;
    const auto add = [&](std::int64_t count, std::int64_t times) {
      if (count * times <= 0) return;
      runs[size++] = {stripes.at(first), count, times};
      first += count * times;
    };
    if (stripes.period == stripes.pitch || end <= stripes.period) {
      add(end - first, 1);
      return;
    }
    add(std::min(end, round_up(first, stripes.period)) - first, 1);
    add(stripes.period, (end - first) / stripes.period);
    add(end - first, 1);
  }

  std::array<Runs, 3> runs;
  std::size_t size = 0;
};

void add_blocks(const Box& box, const Extents& extents, std::size_t axis, std::int64_t pitch_bits, Block block,
                std::vector<Block>& blocks) {
  for (; axis < box.size(); pitch_bits *= extents[axis++]) {
    const CutStripes cut(box[axis]);
    const std::int64_t base = block.first_bit;
    if (cut.size == 0) return;
    for (std::size_t i = 0; i < cut.size; ++i) {
      const auto [first, count, times] = cut.runs[i];
      block.first_bit = base + first * pitch_bits;
      block.axes[2 * axis] = {count, pitch_bits};
      block.axes[2 * axis + 1] = {times, pitch_bits * (times > 1 ? box[axis].pitch : count)};
      if (i + 1 < cut.size) add_blocks(box, extents, axis + 1, pitch_bits * extents[axis], block, blocks);
    }
  }
  blocks.push_back(block);
}

void add_blocks(const Area& area, const TensorView& view, const Box& box, std::vector<Block>& blocks) {
  add_blocks(box, view.extents, 0, view.bits, {area.address * 8 + view.first * view.bits, view.bits}, blocks);
}

void grow(Area& area, Bytes bytes) { area.bytes = std::max(area.bytes, bytes); }

}  // namespace

OffChipLayout::OffChipLayout(const Program& program, const Hardware& hardware, const StreamOptions& options)
    : program_(program), roots_(TensorLives(program).root), activations_(roots_.size()), steps_(program.steps.size()) {
  const auto steps = static_cast<StepId>(program.steps.size());
  for (StepId id = 0; id < steps; ++id) {
    if (options.of(id).runs) measure(id, hardware);
  }
  for (const Transfer& transfer : program.transfers) {
    const bool plain = transfer.timing != Timing::tile && transfer.timing != Timing::untimed;
    if (plain && options.of(transfer.step).runs)
      grow(area_for(*this, transfer), ceil_div(transfer.bytes, std::max<std::int64_t>(transfer.parts, 1)));
  }

  // Until it is placed, an area's address is how far past an aligned one it starts.
  const Bytes alignment = std::max({kLeastAlignment, hardware.dma.request_bytes, hardware.link.burst_bytes});
  const auto place = [&](Area& area, std::int64_t repeats) {
    if (area.bytes == 0) return;
    const Bytes room = round_up(checked_add(area.address, area.bytes), alignment);
    area.address += bytes_;
    if (options.every_repeat && repeats > 1) area.repeat_pitch = room;
    bytes_ = checked_add(bytes_, checked_mul(room, options.every_repeat ? repeats : 1));
  };
  for (ActivationId id = 0; id < std::ssize(activations_); ++id) {
    const Activation& activation = program.activations[id];
    place(activations_[id],
          activation.state && activation.producer >= 0 ? program.steps[activation.producer].repeats : 1);
    if (activation.producer < 0) inputs_.push_back(id);
    if (activation.last_use == steps) outputs_.push_back(id);
  }
  for (StepId id = 0; id < steps; ++id) {
    for (Area& area : steps_[id]) place(area, program.steps[id].repeats);
  }
}

void OffChipLayout::measure(StepId id, const Hardware& hardware) {
  const Step& step = program_.steps[id];
  const auto need = [&](Area& area, Bytes bytes) {
    grow(area, bytes);
    if (convolves(step)) area.address = hardware.dma.convolution_offset_bytes;
  };
  for (const std::span<const ActivationId> operands : {program_.inputs_of(step), program_.outputs_of(step)}) {
    for (const ActivationId operand : operands) {
      const Activation& root = program_.activations[roots_[operand]];
      const bool stays = root.residence == Residence::on_chip || root.residence == Residence::banded;
      if (stays && program_.freedom == Freedom::tiles) continue;
      need(activations_[roots_[operand]],
           std::max({root.bytes, packed_bytes(root.shape.elements(), root.bits), Bytes{1}}));
    }
  }
  const auto own = [&](StepArea kind) -> Area& { return steps_[id][slot(kind)]; };
  need(own(StepArea::weights), step.parameter_bytes);
  if (program_.freedom != Freedom::tiles || step.bands.count == 0) return;
  const Nest nest = tiled_nest(program_, step);
  if (step.constant_share > 0) {
    const double bias = step.constant_share * static_cast<double>(nest.weights()) * step.weight_bits / 8;
    need(own(StepArea::constants), step.multiplies() ? checked_round(bias) + 1 : step.constant_bytes);
  }
  for (const Operand operand : {Operand::inputs, Operand::weights}) {
    const ActivationId factor = factors_of(program_, step)[slot(operand)];
    if (step.multiplies() && (factor == kNoActivation || program_.activations[factor].shape.elements() == 0))
      need(own(static_cast<StepArea>(operand)), packed_bytes(elements_of(space_of(nest, operand)), step.weight_bits));
  }
  for (const Band& band : program_.bands_of(step)) {
    for (const Transfer& transfer : program_.transfers_of(band)) {
      if (transfer.cargo == Cargo::partial_sums)
        need(own(StepArea::partial_sums), packed_bytes(nest.outputs(), transfer.bits));
    }
  }
}

ActivationId OffChipLayout::activation_moved_by(const Transfer& transfer) const {
  if (transfer.activation != kNoActivation || transfer.cargo == Cargo::instructions) return transfer.activation;
  const Step& step = program_.steps[transfer.step];
  if (transfer.operand == Operand::weights)
    return step.multiplies() ? factors_of(program_, step)[slot(Operand::weights)] : kNoActivation;
  const std::span<const ActivationId> operands =
      transfer.operand == Operand::outputs ? program_.outputs_of(step) : program_.inputs_of(step);
  return operands.empty() ? kNoActivation : operands[0];
}

void add_read_blocks(const Area& area, const TensorView& view, Box box, std::vector<Block>& blocks) {
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    Stripes& stripes = box[axis];
    if (view.extents[axis] >= view.space[axis] || stripes.range.size() <= 0) continue;
    stripes = {
        {view.locate(axis, stripes.at(stripes.range.first)), view.locate(axis, stripes.at(stripes.range.end - 1)) + 1}};
  }
  add_blocks(area, view, box, blocks);
}

void add_written_blocks(const Area& area, const TensorView& view, Box box, std::vector<Block>& blocks) {
  for (std::size_t axis = 0; axis < box.size(); ++axis) box[axis] = box[axis].within(view.extents[axis]);
  add_blocks(area, view, box, blocks);
}

Block next_bytes(const Area& area, Bytes bytes, Bytes& cursor) {
  bytes = std::clamp<Bytes>(bytes, 1, std::max<Bytes>(area.bytes, 1));
  if (cursor + bytes > area.bytes) cursor = 0;
  Block block{(area.address + cursor) * 8};
  block.axes[0] = {bytes, 8};
  cursor += bytes;
  return block;
}

}  // namespace ledge::machine
