#pragma once

#include <span>
#include <vector>

#include "program/cost/tiling_cost.hpp"

// The tile sizes and loop orders that the mapper tries. None depends on the size of a memory, so a larger memory never
// takes a choice away.
namespace ledge {

/// Whether a layer is small enough to try every tile size in every order.
bool is_searched_in_full(const Nest& nest);

/// Falling sizes that cut `extent` evenly into about 1, 2, 3, 4, 6, 8, 12... tiles, in multiples of `unit` down to one
/// unit, and by halves below that.
void tile_ladder(std::int64_t extent, std::int64_t unit, std::vector<std::int64_t>& sizes);

/// The side of the array that a loop's tiles should fill; 1 if it runs in time, or if a loop inside it fills the side.
std::int64_t side_for(const TiledLayer& layer, Loop loop, const Hardware& hardware);

/// Tiles of the kernel, as rows and columns: fewer and fewer whole rows, and then parts of one.
std::vector<std::pair<std::int64_t, std::int64_t>> kernel_ladder(const Nest& nest);

/// Loop orders, without those that differ only in loops of one trip.
class OrderTable {
 public:
  /// Every order that has the `pinned` loops in their sequence. Unless pinned, the kernel follows the channels.
  static OrderTable all(std::span<const Loop> pinned = {});
  /// The six orders of pixels, filters and the reduction, with groups outermost.
  static OrderTable by_operand();

  /// `cut_loops` are those that have several trips.
  std::span<const LoopOrder> orders(LoopSet cut_loops);

 private:
  std::vector<LoopOrder> candidates(LoopSet cut_loops) const;

  std::vector<LoopOrder> fixed_;  ///< Empty if any order may be tried.
  std::vector<Loop> pinned_;
  std::array<std::vector<LoopOrder>, 1U << kLoopCount> distinct_;
};

}  // namespace ledge
