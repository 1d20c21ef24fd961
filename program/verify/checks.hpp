// The verifier's checks. Each appends what it finds.
#pragma once

#include <vector>

#include "program/program.hpp"
#include "program/verify/violation.hpp"

namespace ledge::verifier {

/// That the loops of each step reach all of its work, and that each tile loads what its kernel reads.
void check_coverage(const Program& program, std::vector<Violation>& found);

/// That whatever a step reads has been made and has reached the chip, and that every result gets to where it is wanted.
void check_dependencies(const Program& program, std::vector<Violation>& found);

/// That each buffer is large enough, and that those that live at once fit their memory without overlap.
void check_occupancy(const Program& program, const Hardware& hardware, std::vector<Violation>& found);

/// That the inner levels split no loop more ways than they have instances, and that their buffers hold their pieces.
void check_levels(const Program& program, const Hardware& hardware, std::vector<Violation>& found);

/// That the bands of a stage on an array find the rows and the weights that they read.
void check_bands(const Program& program, const Hardware& hardware, std::vector<Violation>& found);

/// The size of a tile of `loop`, and how many it takes to cover `nest`.
inline std::int64_t tile_size(const Nest& nest, const Tiling& tiling, Loop loop) {
  const std::int64_t extent = extent_of(nest, loop);
  return tiling.tile[slot(loop)] == 0 ? extent : std::min(tiling.tile[slot(loop)], extent);
}

inline std::int64_t tile_count(const Nest& nest, const Tiling& tiling, Loop loop) {
  return extent_of(nest, loop) == 0 ? 0 : ceil_div(extent_of(nest, loop), tile_size(nest, tiling, loop));
}

/// Pointers to `items`, in a list for each step.
template <typename Item>
std::vector<std::vector<const Item*>> by_step(const Program& program, const std::vector<Item>& items,
                                              StepId Item::*step) {
  std::vector<std::vector<const Item*>> lists(program.steps.size());
  for (const Item& item : items) lists[item.*step].push_back(&item);
  return lists;
}

}  // namespace ledge::verifier
