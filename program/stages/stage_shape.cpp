#include "program/stages/stage_shape.hpp"

#include <algorithm>

#include "program/slots.hpp"
#include "program/stages/step_loops.hpp"

namespace ledge {
namespace {

MemberAxis plain_axis(std::int64_t extent) { return {.window = {extent, extent}, .positions = extent}; }

void set_own_axes(const Program& program, const Step& step, Member& member) {
  const Nest& nest = member.nest;
  const std::array<std::int32_t, 2>& halo = program.tiling_of(step).halo;
  member.axes[kGroups] = plain_axis(step.op == OpKind::batch_matmul ? nest.groups : 1);
  member.axes[kBatch] = plain_axis(nest.batch);
  member.axes[kRows] = {.window = row_window(nest).with_halo(halo[0]), .halo = halo[0], .positions = nest.rows};
  member.axes[kColumns] = {
      .window = column_window(nest).with_halo(halo[1]), .halo = halo[1], .positions = nest.columns};
  if (!step.multiplies() || !step.nest.transposed) return;
  const auto spread = [](const Window& window, MemberAxis& axis) {
    axis.phases = window.stride;
    axis.first_phase = window.pad % window.stride;
    axis.positions = window.outputs;
  };
  spread(row_window(step.nest), member.axes[kRows]);
  spread(column_window(step.nest), member.axes[kColumns]);
}

std::int64_t pixels_of(const Member& member) {
  return checked_mul(member.axes[kGroups].positions, member.axes[kBatch].positions, member.axes[kColumns].positions,
                     member.axes[kRows].positions);
}

bool lines_up(const Member& producer, const Member& reader) {
  return std::ranges::equal(producer.axes, reader.axes, {}, &MemberAxis::positions,
                            [](const MemberAxis& axis) { return axis.window.inputs; });
}

/// Whether a step without a window makes each pixel of its output from the same pixel of `passed`.
bool follows_pixels(const Step& step, const Shape& output, const Member& producer, const Shape& passed) {
  const std::int64_t depth = passed.elements() / pixels_of(producer);
  if (step.op == OpKind::concatenation) {
    return producer.axes[kGroups].positions == 1 && depth == passed.inner(0) && output.inner(0) > depth &&
           output.elements() / output.inner(0) == pixels_of(producer);
  }
  return step.kind == StepKind::vector && !traits_of(step.op).has(OpTraits::kSpansMap) &&
         output.elements() == passed.elements() && (is_elementwise(step.op) || depth % output.inner(0) == 0);
}

void take_axes(const Member& producer, const Shape& output, Member& member) {
  for (std::size_t axis = 0; axis < kBandAxisCount; ++axis)
    member.axes[axis] = plain_axis(producer.axes[axis].positions);
  Nest& nest = member.nest;
  nest.batch = member.axes[kBatch].positions;
  nest.rows = nest.input_rows = member.axes[kRows].positions;
  nest.columns = nest.input_columns = member.axes[kColumns].positions;
  nest.groups = output.elements() / checked_mul(nest.batch, nest.rows, nest.columns);
}

/// Whether a band of `member` needs only a band of its operand of this number, which `producer` makes.
bool follows(const Program& program, const Step& step, std::size_t operand, const Member& producer, Member& member) {
  const Shape& passed = program.activations[program.inputs_of(step)[operand]].shape;
  if (passed.elements() % pixels_of(producer) != 0) return false;
  if (has_own_nest(step)) {
    const bool two_factors = step.inputs.count > 1 && traits_of(step.op).data_operand == 0;
    const bool is_data = !step.multiplies() || step.parameter_bytes > 0 || (two_factors && operand == 0);
    return is_data && !step.transposes_data && lines_up(producer, member) && passed.elements() == member.nest.inputs();
  }
  const Shape& output = program.activations[program.outputs_of(step)[0]].shape;
  if (!follows_pixels(step, output, producer, passed)) return false;
  if (member.producers == 0 && !lines_up(producer, member)) take_axes(producer, output, member);
  return lines_up(producer, member);
}

std::optional<Attention> find_attention(const Program& program, Range steps, std::span<const Member> members) {
  const Step& first = program.steps[steps.first];
  const Step& last = program.steps[steps.end() - 1];
  if (members.size() < 3 || first.op != OpKind::batch_matmul || last.op != OpKind::batch_matmul) return std::nullopt;
  if (first.nest.filters != last.nest.channels) return std::nullopt;
  std::optional<Attention> found;
  for (std::size_t i = 1; i < members.size(); ++i) {
    if (members[i - 1].escapes || !has(members[i].producers, i - 1)) return std::nullopt;
    const Step& step = program.steps[steps.first + members[i].offset];
    if (i + 1 == members.size() || is_elementwise(step.op)) continue;
    const std::int64_t span = program.activations[program.outputs_of(step)[0]].shape.inner(0);
    if (step.op != OpKind::softmax || found || span != first.nest.filters) return std::nullopt;
    found = {.softmax = i};
  }
  const std::int64_t tokens = first.mask.tokens;
  if (found && tokens > 0 && first.nest.rows % tokens == 0 && tokens <= first.nest.filters) found->mask = first.mask;
  return found;
}

}  // namespace

StageShape::StageShape(const Program& program, const TensorLives& lives, Range steps) {
  members.reserve(steps.count);
  for (StepId id = steps.first; id < steps.end(); ++id) {
    const Step& step = program.steps[id];
    if (!is_tiled(program, step)) continue;
    Member member{.offset = id - steps.first,
                  .nest = tiled_nest(program, step),
                  .rides = step.rides && id > steps.first,
                  .multiplies = step.multiplies()};
    set_own_axes(program, step, member);
    const std::span<const ActivationId> inputs = program.inputs_of(step);
    for (std::size_t operand = 0; operand < inputs.size(); ++operand) {
      const Activation& source = program.activations[lives.root[inputs[operand]]];
      if (source.producer < steps.first) continue;
      const auto producer = std::ranges::find(members, source.producer - steps.first, &Member::offset);
      if (producer == members.end() || program.steps[source.producer].outputs.count != 1 || source.state ||
          !follows(program, step, operand, *producer, member)) {
        faults.push_back({Fault::not_bandable, step.layer, Loop::rows, {}, {source.tensor}});
      }
      if (producer == members.end()) continue;
      member.producers |= only(producer - members.begin());
      producer->last_reader = members.size();
    }
    for (const ActivationId output : program.outputs_of(step)) {
      member.escapes |= lives.leaves[output] || lives.death[output] >= steps.end();
    }
    members.push_back(member);
  }
  for (Member& member : members) {
    member.escapes |= !member.last_reader;
    has_row_halos |= (member.producers != 0 && member.axes[kRows].window.halo() > 0) ||
                     (member.last_reader && member.axes[kRows].phases > 1);
  }

  if (faults.empty()) attention = find_attention(program, steps, members);
  if (!attention) return;
  const Nest scores = members.front().nest;
  const std::int64_t tokens = attention->mask.tokens;
  for (Member& member : members) {
    member.axes[slot(BandAxis::keys)] = plain_axis(scores.filters);
    if (tokens == 0) continue;
    member.axes[kBatch] = plain_axis(scores.rows / tokens);
    member.axes[kRows] = plain_axis(tokens);
  }
}

BandCut StageShape::cut_into(ByBandAxis<std::int64_t> size, bool keeps_halos) const {
  BandCut cut;
  for (std::size_t axis = 0; axis < kBandAxisCount; ++axis) {
    const std::int64_t extent = last().axes[axis].extent();
    if (size[axis] == 0 || size[axis] >= extent) continue;
    cut.size[axis] = size[axis];
    cut.trips[axis] = ceil_div(extent, size[axis]);
  }
  cut.keeps_halos = keeps_halos && cut.cuts(BandAxis::rows) && has_row_halos;
  return cut;
}

}  // namespace ledge
