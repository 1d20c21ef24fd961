#include "program/commands/frame.hpp"

namespace ledge::machine {

Stripes Frame::depth_of(const Tile& tile, Loop inner, std::int64_t extent) const {
  const Stripes groups = along(Loop::groups, tile);
  if (extent == 1) return groups;
  const Stripes within = along(inner, tile);
  const std::int64_t first = groups.at(groups.range.first) * extent + within.at(within.range.first);
  return {{0, groups.range.size() * within.range.size()}, first, within.range.size(), extent};
}

Stripes Frame::window_along(Loop axis, const Tile& tile, const Tiling* loaded) const {
  const Stripes outputs = along(axis, tile);
  if (!outputs.unbroken()) return outputs;
  const Interval taps = tile[slot(kernel_of(axis))];
  const Window window =
      loaded != nullptr ? loaded_window(member->nest, *loaded, axis, taps) : window_of(member->nest, axis, taps);
  const Interval made{outputs.origin + outputs.range.first, outputs.origin + outputs.range.end};
  if (window.extent >= window.stride) return {window.span(made)};
  return Stripes{{made.first * window.extent, made.end * window.extent}, -window.pad, window.extent, window.stride}
      .within(window.inputs);
}

Box Frame::box_of(const Tile& tile, Operand operand, const Tiling* loaded) const {
  if (operand == Operand::inputs) {
    return {depth_of(tile, Loop::channels, member->nest.channels), window_along(Loop::columns, tile, loaded),
            window_along(Loop::rows, tile, loaded), along(Loop::batch, tile)};
  }
  const Stripes depth = depth_of(tile, Loop::filters, member->nest.filters);
  if (operand == Operand::weights)
    return {depth, along(Loop::channels, tile), along(Loop::kernel_columns, tile), along(Loop::kernel_rows, tile)};
  return {depth, along(Loop::columns, tile), along(Loop::rows, tile), along(Loop::batch, tile)};
}

Box Frame::box_of_phase(const Tile& part, std::int64_t phase, std::int64_t depth) const {
  const auto spread = [&](Loop loop, const MemberAxis& axis, std::int64_t shift) {
    return Stripes{part[slot(loop)], loops[slot(loop)].origin * axis.phases + shift - axis.first_phase, 1, axis.phases};
  };
  const MemberAxis& across = (*member)[BandAxis::columns];
  const Interval groups = part[slot(Loop::groups)];
  const Interval own = part[slot(Loop::filters)];
  const Stripes filters{{0, groups.size() * own.size()},
                        loops[slot(Loop::groups)].at(groups.first) * depth + own.first - phase * depth,
                        own.size(),
                        depth};
  return {filters, spread(Loop::columns, across, phase % across.phases),
          spread(Loop::rows, (*member)[BandAxis::rows], phase / across.phases), along(Loop::batch, part)};
}

StageFrames::StageFrames(const Program& program, const TensorLives& lives, const Stage& stage)
    : steps(stage.steps),
      cut(program.cut_of(stage)),
      shape(program, lives, stage.steps),
      operands(operands_of(program, lives, stage, shape)),
      held_(shape.members.size(), {1, 1, 1, 1, 1}) {
  for (const BandAxis axis : kBandAxes) {
    if (axis == BandAxis::keys) continue;
    AxisWalk walk(shape, cut, axis);
    for (std::int64_t trip = 0; trip < cut.trips[slot(axis)]; ++trip)
      std::ranges::copy(walk.at(trip), std::back_inserter(parts_[slot(axis)]));
    for (std::size_t i = 0; i < parts_[slot(axis)].size(); ++i) {
      const std::size_t member = i % held_.size();
      std::int64_t& most = held_[member][slot(axis)];
      most = std::max(most, parts_[slot(axis)][i].held.size() * shape.members[member][axis].phases);
    }
  }
  if (!shape.attention) return;
  std::int64_t keys = 0;
  for (std::int64_t trip = 0; trip < cut.trips[slot(BandAxis::rows)]; ++trip)
    keys = std::max(keys, keys_for(shape, part(BandAxis::rows, trip, 0).made).size());
  if (cut.cuts(BandAxis::keys)) keys = std::min(keys, cut.size[slot(BandAxis::keys)]);
  for (ByBandAxis<std::int64_t>& held : held_) held[slot(BandAxis::keys)] = keys;
}

std::size_t StageFrames::member_at(StepId step) const {
  return std::ranges::lower_bound(shape.members, step - steps.first, {}, &Member::offset) - shape.members.begin();
}

Frame StageFrames::frame(std::size_t member, std::int64_t band) const {
  const ByBandAxis<std::int64_t> at = cut.position(band);
  const auto first = [&](BandAxis axis) { return part(axis, at[slot(axis)], member).made.first; };
  const Member& own = shape.members[member];
  Frame frame{&own};
  frame.loops[slot(Loop::groups)].origin = first(BandAxis::groups) * (own.nest.groups / own[BandAxis::groups].extent());
  if (shape.attention) {
    frame_attention(member, at, frame);
    return frame;
  }
  frame.loops[slot(Loop::batch)].origin = first(BandAxis::batch);
  frame.loops[slot(Loop::rows)].origin = first(BandAxis::rows);
  frame.loops[slot(Loop::columns)].origin = first(BandAxis::columns);
  return frame;
}

/// The rows of a band are some tokens of each of some heads, and a step between the products has some keys of each
/// group as its groups.
void StageFrames::frame_attention(std::size_t member, const ByBandAxis<std::int64_t>& at, Frame& frame) const {
  const auto made = [&](BandAxis axis) { return part(axis, at[slot(axis)], member).made; };
  const Member& own = shape.members[member];
  const Interval tokens = made(BandAxis::rows);
  const std::int64_t all_tokens = own[BandAxis::rows].extent();
  frame.loops[slot(Loop::rows)] = {
      {}, made(BandAxis::batch).first * all_tokens + tokens.first, tokens.size(), all_tokens};

  const Interval keys = frame.keys = keys_for(shape, tokens);
  if (cut.cuts(BandAxis::keys)) {
    const std::int64_t size = cut.size[slot(BandAxis::keys)];
    frame.keys.first += at[slot(BandAxis::keys)] * size;
    frame.keys.end = std::min(frame.keys.first + size, keys.end);
  }
  frame.first_keys = frame.keys.first == keys.first;
  frame.last_keys = frame.keys.end == keys.end;
  if (own.multiplies) {
    frame.loops[slot(member == 0 ? Loop::filters : Loop::channels)].origin = frame.keys.first;
    return;
  }
  Stripes& groups = frame.loops[slot(Loop::groups)];
  groups = {{}, groups.origin + frame.keys.first, frame.keys.size(), own[BandAxis::keys].extent()};
}

}  // namespace ledge::machine
