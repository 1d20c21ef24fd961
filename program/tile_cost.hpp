#pragma once

#include "program/energy.hpp"
#include "program/tiled_layer.hpp"

// The closed-form cost of a tiling, in three parts so that a search repeats only what it changes: each loop's cut,
// what the six cuts give in any order, and what the order adds. Counts are doubles, which are exact up to 2^53.
namespace ledge {

/// One loop, cut into tiles. A "share" is the part of a tile that falls to one tile of the grid.
struct Cut {
  std::int64_t tile = 1;
  double trips = 1;
  double last = 1;         ///< The last tile's size.
  double share = 1;        ///< Of a full tile.
  double last_share = 1;   ///< Of the last.
  double shares = 1;       ///< Of all tiles together.
  double copies = 1;       ///< How many tiles of the grid have a share.
  double folds = 1;        ///< Of all shares, where the loop lies along a side of the array.
  double reads = 1;        ///< Input positions that all tiles load, halos included.
  double first_reads = 1;  ///< Those of the first tile.
  double tile_reads = 1;   ///< The most of any tile.
  double share_reads = 1;  ///< The most of any share.
};

using Cuts = std::array<const Cut*, kLoopCount>;

/// What does not depend on the order of the loops. The arrays are by operand.
struct Pieces {
  double count = 1;
  double compute = 0;                   ///< Cycles.
  std::array<double, 3> pass{};         ///< Elements of one pass over the operand.
  std::array<double, 3> exposed{};      ///< Elements of the first tiles in and of the last tile out.
  std::array<double, 3> sharers{};      ///< How many pieces use each tile.
  std::array<double, 3> array_folds{};  ///< Along pixels, filters and channels.
};

/// What the order and the held operands add. The arrays are by operand.
struct Reuse {
  std::array<double, 3> passes{1, 1, 1};  ///< How often each tile crosses the link.
  std::array<bool, 3> every_piece{};      ///< Whether one piece after another needs a new tile.
};

/// Whether a loop picks different elements of the operand.
constexpr bool indexes(Loop loop, Operand operand) {
  if (operand == Operand::inputs) return loop != Loop::filters;
  if (operand == Operand::outputs) return loop != Loop::channels;
  return loop == Loop::groups || loop == Loop::filters || loop == Loop::channels;
}

inline constexpr std::array<Operand, 3> kOperands{Operand::inputs, Operand::weights, Operand::outputs};

/// The formulas, bound to one layer and hardware. Both must outlive it.
class TileCost {
 public:
  /// Of `tiling` it reads the spread and the halo.
  TileCost(const TiledLayer& layer, const Hardware& hardware, const Tiling& tiling);

  const Window& window(Loop loop) const { return windows_[slot(loop)]; }
  /// Among how many tiles of the grid the loop is shared.
  std::int64_t ways(Loop loop) const { return ways_[slot(loop)]; }
  /// The side of the array that the loop lies along; 1 if it runs in time.
  std::int64_t array_side(Loop loop) const { return sides_[slot(loop)]; }

  Cut cut(Loop loop, std::int64_t tile) const;
  /// Batch, rows and columns lie along the array together.
  double pixel_folds(const Cuts& cuts) const;
  Pieces pieces(const Cuts& cuts, double pixel_folds) const;
  static Reuse reuse(const Cuts& cuts, const LoopOrder& order, std::array<bool, 3> hold);

  /// The bytes of one tile, in the operand's memory.
  double tile_bytes(const Cuts& cuts, Operand operand) const;
  /// The bytes of the operand's buffer, aligned: two tiles where tiles change, or all that it holds.
  double buffer_bytes(const Cuts& cuts, Operand operand, const LoopOrder& order, bool hold) const;

  /// Over the link, by operand; partial sums count on their way out and back.
  std::array<double, 3> link_bytes(const Pieces& pieces, const Reuse& reuse) const;
  /// Compute and stalls.
  double cycles(const Pieces& pieces, const Reuse& reuse) const;
  /// Never above `cycles`, and quicker.
  double least_cycles(const Pieces& pieces, const Reuse& reuse) const;
  /// Elements that the arrays or vector units read and write, by operand.
  std::array<double, 3> accesses(const Cuts& cuts, const Pieces& pieces) const;
  Activity activity(const Cuts& cuts, const Pieces& pieces, const Reuse& reuse) const;

  /// Of an element on chip.
  double element_bytes(Operand operand) const { return element_bytes_[slot(operand)]; }
  /// Over the link, for each element that the nest names.
  double link_share_bytes(Operand operand) const { return link_share_bytes_[slot(operand)]; }
  /// The link's latency in cycles, which a caller may take out to see what it costs.
  double latency = 0;

 private:
  double exposed_cycles(const Pieces& pieces) const;
  double whole_bursts(double bytes) const;

  const TiledLayer& layer_;
  const Hardware& hardware_;
  std::array<Window, kLoopCount> windows_;
  std::array<std::int64_t, kLoopCount> ways_{};
  std::array<std::int64_t, kLoopCount> sides_{};
  std::array<double, 3> element_bytes_{};
  std::array<double, 3> link_share_bytes_{};
  std::array<double, 3> alignment_{};
  std::array<bool, 3> shared_{};
  double taps_;
  double inbound_cycles_per_byte_ = 0;
  double outbound_cycles_per_byte_ = 0;
};

/// One whole tiling, worked out.
struct CostedTiling {
  CostedTiling(const TiledLayer& layer, const Hardware& hardware, const Tiling& tiling);
  CostedTiling(const CostedTiling&) = delete;
  CostedTiling& operator=(const CostedTiling&) = delete;

  TileCost cost;
  std::array<Cut, kLoopCount> loop_cuts;
  Cuts cuts{};
  Pieces pieces;
  Reuse reuse;
  std::array<Bytes, 3> buffer_bytes{};
};

}  // namespace ledge
