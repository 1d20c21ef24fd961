// Where the tiles of a band lie in the step's tensors.
#pragma once

#include "program/commands/operands.hpp"
#include "program/stages/stage_bands.hpp"

namespace ledge::machine {

/// One member in one band.
struct Frame {
  const Member* member = nullptr;
  ByLoop<Stripes> loops;  ///< Where the band's loops lie in the member's.
  // In an attention.
  Interval keys;
  bool first_keys = true;
  bool last_keys = true;  ///< If not, the outputs are sums that later keys add to.

  /// What a tile reads, or for outputs its sums, within the extents of `space_of`. With `loaded`, it has that tiling's
  /// halos in the place of the kernel's.
  Box box_of(const Tile& tile, Operand operand, const Tiling* loaded = nullptr) const;

  /// Calls `visit(part, box)` for each phase of a transposed convolution that the tile has, or else for the whole tile.
  /// The box is where the part's sums go in the result, in their order, and may overhang its edges.
  template <typename Visit>
  void for_each_result(const Tile& tile, const Visit& visit) const {
    const std::int64_t phases = (*member)[BandAxis::rows].phases * (*member)[BandAxis::columns].phases;
    if (phases == 1) return visit(tile, box_of(tile, Operand::outputs));
    const std::int64_t depth = member->nest.filters / phases;
    const Interval filters = tile[slot(Loop::filters)];
    for (std::int64_t phase = filters.first / depth; phase * depth < filters.end; ++phase) {
      Tile part = tile;
      part[slot(Loop::filters)] = {std::max(filters.first, phase * depth), std::min(filters.end, (phase + 1) * depth)};
      visit(part, box_of_phase(part, phase, depth));
    }
  }

 private:
  Stripes along(Loop loop, const Tile& tile) const { return loops[slot(loop)].over(tile[slot(loop)]); }
  Stripes depth_of(const Tile& tile, Loop inner, std::int64_t extent) const;
  Stripes window_along(Loop axis, const Tile& tile, const Tiling* loaded) const;
  Box box_of_phase(const Tile& part, std::int64_t phase, std::int64_t depth) const;
};

/// A stage of a program whose tiles a search has chosen. It must have a step with tiles.
class StageFrames {
 public:
  StageFrames(const Program& program, const TensorLives& lives, const Stage& stage);

  Frame frame(std::size_t member, std::int64_t band) const;
  /// The member that a step of the stage is.
  std::size_t member_at(StepId step) const;
  /// The most positions of the member's output that its buffer holds at once.
  std::int64_t most_held(std::size_t member, BandAxis axis) const { return held_[member][slot(axis)]; }

  const Range steps;
  const BandCut cut;
  const StageShape shape;
  const std::vector<StepOperands> operands;  ///< By member.

 private:
  const BandPart& part(BandAxis axis, std::int64_t trip, std::size_t member) const {
    return parts_[slot(axis)][static_cast<std::size_t>(trip) * shape.members.size() + member];
  }
  void frame_attention(std::size_t member, const ByBandAxis<std::int64_t>& at, Frame& frame) const;

  ByBandAxis<std::vector<BandPart>> parts_;  ///< By trip, and then by member.
  std::vector<ByBandAxis<std::int64_t>> held_;
};

}  // namespace ledge::machine
