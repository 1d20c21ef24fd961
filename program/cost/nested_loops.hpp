// A nest under all the levels of a step. Tiles need not divide one another, so counts of trips are averages.
#pragma once

#include <span>

#include "program/cost/array_work.hpp"

namespace ledge {

/// One loop at one level.
struct LevelCut {
  double trips;        ///< In time, over what one instance of the level before holds.
  double ways;         ///< Among how many instances a tile is split; at the first level, cores.
  double pieces;       ///< That the whole loop is cut into, down to here.
  std::int64_t piece;  ///< The largest of them.
  std::int64_t most_ways;
};

/// It points into itself.
class NestedLoops {
 public:
  /// The last level's pieces of the `joined` loops reach the array as one stream.
  NestedLoops(const Nest& nest, std::span<const Level> levels, const Grid& grid, LoopSet joined = {});
  NestedLoops(const NestedLoops&) = delete;
  NestedLoops& operator=(const NestedLoops&) = delete;

  const LevelCut& at(std::size_t level, Loop loop) const { return cuts_[slot(loop)][level]; }
  /// The product of the ways of `loops` over the levels from `first` up to `end`.
  double ways(LoopSet loops, std::size_t first, std::size_t end) const;
  /// The pieces that the busiest instance of the last level hands to its cells. `cores` counts all instances.
  const TiledLoops& innermost() const { return pointers_; }

 private:
  ByLoop<std::array<LevelCut, kMostLevels>> cuts_;
  ByLoop<TiledLoop> innermost_;
  TiledLoops pointers_{};
};

/// Where an inner tile is a single fold, the stationary operand stays in a systolic array while the innermost loops
/// stream one tile after another through it. These are those loops.
LoopSet joined_loops(const Nest& nest, std::span<const Level> levels, const ArrayLoops& array,
                     const Hardware& hardware);

}  // namespace ledge
