// Parts of a tensor, as tiles cut them.
#pragma once

#include <algorithm>
#include <array>

#include "program/band_cut.hpp"

namespace ledge::machine {

/// Positions along one axis, in runs of `period` that start `pitch` apart. `range` counts the positions.
struct Stripes {
  static constexpr std::int64_t kEndless = std::int64_t{1} << 60;

  Interval range;
  std::int64_t origin = 0;
  std::int64_t period = kEndless;
  std::int64_t pitch = kEndless;

  bool unbroken() const { return period == kEndless; }
  std::int64_t at(std::int64_t index) const {
    return origin + (index < period ? index : index / period * pitch + index % period);
  }
  Stripes over(Interval part) const { return {part, origin, period, pitch}; }

  /// Those that lie from 0 up to `extent`.
  Stripes within(std::int64_t extent) const {
    const std::int64_t first = std::max(range.first, count_below(0));
    return over({first, std::max(first, std::min(range.end, count_below(extent)))});
  }

 private:
  std::int64_t count_below(std::int64_t position) const {
    const std::int64_t past = std::max<std::int64_t>(position - origin, 0);
    return past < pitch ? std::min(past, period) : past / pitch * period + std::min(past % pitch, period);
  }
};

/// A tensor has four axes, innermost first: depth, columns, rows and batch. Those of weights are their groups and
/// filters together, channels, kernel columns and kernel rows.
template <typename T>
using ByAxis = std::array<T, 4>;

using Extents = ByAxis<std::int64_t>;
using Box = ByAxis<Stripes>;
using Tile = ByLoop<Interval>;

inline std::int64_t elements_of(const Extents& extents) {
  return checked_mul(extents[0], extents[1], extents[2], extents[3]);
}

inline std::int64_t elements_of(const Box& box) {
  return box[0].range.size() * box[1].range.size() * box[2].range.size() * box[3].range.size();
}

inline Tile whole_tile(const Nest& nest) {
  Tile tile;
  for (const Loop loop : kLoops) tile[slot(loop)] = {0, extent_of(nest, loop)};
  return tile;
}

/// The loop over outputs along which a tile is sliced.
inline Loop sliced_loop(const Tile& tile) {
  Loop longest = Loop::batch;
  for (const Loop loop : loops_indexing(Operand::outputs)) {
    if (tile[slot(loop)].size() > tile[slot(longest)].size()) longest = loop;
  }
  return longest;
}

/// The outputs that one slice of a tile makes.
inline Tile slice_of(Tile tile, std::int64_t slice, std::int64_t slices) {
  if (slices == 1) return tile;
  Interval& cut = tile[slot(sliced_loop(tile))];
  cut = {cut.first + slice * cut.size() / slices, cut.first + (slice + 1) * cut.size() / slices};
  return tile;
}

}  // namespace ledge::machine
