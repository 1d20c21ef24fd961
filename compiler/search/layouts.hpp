// The states of the planner's shortest path: which tensors are kept on chip, and where.
#pragma once

#include "compiler/mapping/pins.hpp"
#include "compiler/search/stage_plan.hpp"

namespace ledge {

struct PathCost {
  int misfits = 0;  ///< Stages whose buffers do not fit.
  Score score;

  auto operator<=>(const PathCost&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

/// One way to run the steps so far.
struct Path {
  std::int32_t last_kept = -1;
  std::int32_t last_stage = -1;
  PathCost cost;
  std::vector<Block> blocks;  ///< What is on chip now.
  Bytes room = 0;             ///< The largest gap among them.

  bool keeps(ActivationId root) const { return std::ranges::find(blocks, root, &Block::activation) != blocks.end(); }
};

/// Whether an output is to stay on chip.
enum class Stay : std::uint8_t { maybe, if_it_fits, always };

class Layouts {
 public:
  Layouts(const Job& job, const Pins& pins, const TensorLives& lives, const Program& program);

  /// Whether the step's output has the choice to stay on chip.
  bool may_keep(StepId producer) const { return candidates_[producer].has_value(); }
  /// What it would take, if it has.
  Bytes bytes_of(StepId producer) const { return candidates_[producer].value_or(Candidate{}).bytes; }

  /// Adds the paths on which the step's output stays. It goes as low or as high as it can, so that the free room stays
  /// in one piece. Those on which it leaves are dropped as `stay`, or a mapping, says.
  void branch(StepId producer, Stay stay, std::vector<Path>& paths);

  /// Frees what no step from `step` on reads.
  void release_dead(StepId step, Path& path) const;
  void place(const Block& block, Path& path) const;

  /// Leaves the cheapest path to each of up to `most` layouts that remain when `step` starts, the cheapest first.
  void keep_survivors(StepId step, std::size_t most, std::vector<Path>& paths) const;

  /// By activation, where this path has put it.
  std::vector<std::optional<Block>> blocks_of(const Path& path) const;

 private:
  struct Candidate {
    Bytes bytes = 0;
    ActivationId activation = 0;
    bool forced = false;
    std::optional<Bytes> offset;
  };
  /// A tensor put on chip, and the one that its path put there before.
  struct Kept {
    Block block;
    std::int32_t earlier = -1;
  };

  bool is_same_layout(const std::vector<Block>& a, const std::vector<Block>& b) const;

  const Memory& memory_;
  const TensorLives& lives_;
  std::vector<std::optional<Candidate>> candidates_;  ///< By step.
  bool any_offset_pinned_ = false;
  std::vector<Kept> kept_;
};

}  // namespace ledge
