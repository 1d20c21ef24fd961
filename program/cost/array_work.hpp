// What the arrays and vector lanes do for a nest that is cut into tiles. Counts are doubles, exact up to 2^53.
#pragma once

#include <algorithm>
#include <cmath>

#include "program/loop_nest.hpp"

namespace ledge {

constexpr double real(std::int64_t value) { return static_cast<double>(value); }

/// Rounds up, forgiving the error of a share such as 1/3.
inline double whole(double value) { return std::ceil(value * (1 - 1e-13)); }

/// One loop, cut into tiles. A "share" is the part of a tile that falls to the busiest core.
struct TiledLoop {
  double extent = 1;
  double tile = 1;
  double trips = 1;
  double last = 1;        ///< The last tile's size.
  double share = 1;       ///< Of a full tile.
  double last_share = 1;  ///< Of the last.
  double shares = 1;      ///< Of all tiles together.
  double cores = 1;       ///< That have a share.
  // Where tiles cut larger tiles, more than the last may be short. These are among the `trips`.
  double shorts = 0;
  double short_share = 0;
};

/// A `tile` of 0 is the whole loop. `ways` is the number of cores that may share it.
inline TiledLoop cut_loop(std::int64_t extent, std::int64_t tile, std::int64_t ways, bool uses_every_core) {
  if (tile == 0 || tile > extent) tile = extent;
  const std::int64_t full = tile == extent ? 0 : (extent - 1) / tile;
  const std::int64_t last = extent - full * tile;
  if (ways == 1 || extent <= 1) {
    return {real(extent), real(tile), real(full + 1), real(last), real(tile), real(last), real(extent), 1};
  }
  const std::int64_t share = ceil_div(tile, ways);
  const std::int64_t last_share = last == tile ? share : ceil_div(last, ways);
  const std::int64_t cores = uses_every_core ? std::min(tile, ways) : ceil_div(tile, share);
  return {real(extent),
          real(tile),
          real(full + 1),
          real(last),
          real(share),
          real(last_share),
          real(full * share + last_share),
          real(cores)};
}

/// Pointers, so that a search can swap one loop's cut for another.
using TiledLoops = ByLoop<const TiledLoop*>;

/// The product of one figure over some loops.
template <double TiledLoop::*Figure>
double product_over(const TiledLoops& loops, LoopSet set) {
  double product = 1;
  for (const Loop loop : set) product *= loops[slot(loop)]->*Figure;
  return product;
}

/// All loops of a nest under one tiling. It points into itself.
class TiledNest {
 public:
  TiledNest(const Nest& nest, const Tiling& tiling, const Grid& grid);
  TiledNest(const TiledNest&) = delete;
  TiledNest& operator=(const TiledNest&) = delete;

  const TiledLoop& operator[](Loop loop) const { return cuts_[slot(loop)]; }
  const TiledLoops& loops() const { return loops_; }

 private:
  ByLoop<TiledLoop> cuts_;
  TiledLoops loops_{};
};

/// The cells along the rows and along the columns that one tile folds onto.
inline std::array<double, 2> sides_of(const ArrayLoops& array, const Hardware& hardware) {
  if (!array.on_array) return {1, real(hardware.array.vector_lanes)};
  return {real(hardware.array.rows) / array.parts[0], real(hardware.array.columns) / array.parts[1]};
}

/// How often a flat step goes over its elements: once for each of its results, times its own passes.
inline double flat_passes(const ArrayLoops& array, const ByOperand<OperandUse>& uses) {
  return std::max(uses[slot(Operand::outputs)].share, 1.0) * array.passes;
}

/// Over all tiles, on the busiest core.
struct ArrayWork {
  double row_folds = 1;
  double column_folds = 1;
  double streaming_cycles = 0;  ///< In which elements enter the array.
  double issue_cycles = 0;      ///< In which it waits for commands, between the first tile and the last.
  double cycles = 0;            ///< Those, and loading, filling and draining. The step's start is not in them.
};

ArrayWork array_work(const TiledLoops& loops, const ArrayLoops& array, const ByOperand<OperandUse>& uses,
                     const Hardware& hardware);

/// The elements that all cores read from and write to the memories beside them. A partial sum counts each time that it
/// is written.
ByOperand<double> array_accesses(const TiledLoops& loops, const ArrayLoops& array, const ByOperand<OperandUse>& uses,
                                 const ArrayWork& work);

}  // namespace ledge
