#pragma once

#include <algorithm>

#include "support/checked.hpp"

namespace ledge {

/// The tiles that a loop really visits under a user's `tile`, `step` and `count`.
struct Traversal {
  std::int64_t tile = 1;
  std::int64_t step = 1;
  std::int64_t count = 1;

  /// How many of them start inside the loop.
  std::int64_t inside(std::int64_t extent) const { return std::min(count, ceil_div(extent, step)); }
};

/// A `tile` of 0 is the whole loop. A `step` or a `count` of 0 is the one that covers it.
inline Traversal traversal_of(std::int64_t extent, std::int64_t tile, std::int64_t step, std::int64_t count) {
  Traversal walk{tile == 0 ? extent : std::min(tile, extent), step, count};
  if (walk.step == 0) walk.step = walk.tile;
  if (walk.count == 0) walk.count = std::min(ceil_div(extent - walk.tile, walk.step) + 1, ceil_div(extent, walk.step));
  return walk;
}

}  // namespace ledge
