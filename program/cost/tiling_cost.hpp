// The buffers and transfers that a tiling implies. A search asks for them in parts, and repeats only what it changes.
#pragma once

#include "program/cost/dma.hpp"
#include "program/cost/energy.hpp"
#include "program/cost/footprint.hpp"
#include "program/cost/level_time.hpp"
#include "program/cost/link.hpp"

namespace ledge {

/// How one operand reaches its buffer, in elements for each element that the nest names.
struct Supply {
  double buffered = 0;  ///< In a buffer of the step's own; the rest is read where it lies.
  double off_chip = 0;  ///< Over the link.

  bool operator==(const Supply&) const = default;
};

/// All that the cost of a tiling depends on, besides the hardware. Layers that are equal share one search.
struct TiledLayer {
  Nest nest;  ///< Never transposed.
  ArrayLoops array;
  ByOperand<OperandUse> uses;
  ByOperand<Supply> supplies;
  Bytes offset_bytes = 0;         ///< How far past an aligned address its tensors start off chip.
  bool computed_weights = false;  ///< As in `Channels::of`.

  bool weighted() const { return uses[slot(Operand::weights)].share > 0; }
  bool operator==(const TiledLayer&) const = default;
};

/// What the order of the loops and the held operands add.
struct Reuse {
  ByOperand<double> passes{1, 1, 1};  ///< How often each tile crosses the link.
  ByOperand<bool> every_tile{};       ///< Whether each step of the innermost loop needs a new tile.
};

// Of `tiling` these read all but the sizes and the spread, which are in `loops`.
Reuse reuse_of(const TiledLoops& loops, const Tiling& tiling);
/// The least that any order of the loops can load.
Reuse best_reuse(const Footprints& tiles, const Tiling& tiling);
/// How many tiles an operand's buffer holds: two where they change, and more where they are held.
double buffer_copies(const TiledLoops& loops, Operand operand, const Tiling& tiling);

/// What a set of tile sizes costs in any order.
struct TileCounts {
  ArrayWork work;
  TilePipeline once;  ///< As if each tile crossed the link once.
  double sum_bytes;   ///< Of all outputs, at the width of a partial sum.

  TilePipeline pipeline(const Reuse& reuse, const Tiling& tiling) const;
};

/// The formulas, bound to one layer and hardware. Both must outlive it.
class TilingCost {
 public:
  /// Without `first`, each operand's tiles lie in its outermost memory.
  TilingCost(const TiledLayer& layer, const Hardware& hardware, const Level* first = nullptr);

  /// Whether the first level has a buffer for the operand.
  bool holds(Operand operand) const { return memories_[slot(operand)] != nullptr; }

  TileCounts counts(const Footprints& tiles) const { return counts(tiles, tiles.loops); }
  /// Where the array takes smaller tiles than the link.
  TileCounts counts(const Footprints& tiles, const TiledLoops& on_array) const;
  /// Where the DMA moves rows: the requests of one pass over each operand, and in `counts` the time that they take.
  ByOperand<Requests> add_rows(const Footprints& tiles, TileCounts& counts) const;
  /// Turns those requests into all of the layer's, with the misses of this order, and sets their time in `pipeline`.
  ByOperand<Requests> add_misses(const Footprints& tiles, const LoopOrder& order, const Reuse& reuse,
                                 ByOperand<Requests> requests, TilePipeline& pipeline) const;
  /// The operand's buffer with room for `copies` tiles, aligned.
  double buffer_bytes(const Footprints& tiles, Operand operand, double copies) const;
  Activity activity(const Footprints& tiles, const ArrayWork& work, const TilePipeline& pipeline) const;

  /// Whether what crosses the link is not whole tiles of the first level: they pass it by, or a window slides.
  bool follows_inner_loops(const Tiling& tiling, Operand operand) const;
  /// Lets `elements` of the operand cross the link in all; for outputs, with their partial sums.
  void set_link_elements(Operand operand, double elements, TilePipeline& pipeline) const;
  /// Turns the first level's own pipeline into that of all levels, and tells `traffic` what crosses the link.
  LevelTime add_levels(LevelTraffic& traffic, TilePipeline& pipeline) const;
  /// The arithmetic and the link alone.
  Activity activity_off_levels(const TilePipeline& pipeline) const;
  Energy energy(const LevelTraffic& traffic, const TilePipeline& pipeline, const EnergyModel& model) const;

 private:
  LinkElements link_elements(const TilePipeline& pipeline) const;
  double kept_bytes() const;

  const TiledLayer& layer_;
  const Hardware& hardware_;
  Channels channels_;
  double outputs_ = real(layer_.nest.batch) * real(layer_.nest.groups) * real(layer_.nest.rows) *
                    real(layer_.nest.columns) * real(layer_.nest.filters);
  RowSplitter rows_;
  ByOperand<const Memory*> memories_{};   ///< Null for an operand that passes the first level by.
  ByOperand<double> link_share_bytes_{};  ///< For each element that the nest names.
};

/// The width that the hardware gives an operand off chip.
inline std::int64_t link_bits(const Hardware& hardware, Operand operand) {
  return ByOperand<std::int64_t>{hardware.bits.inputs, hardware.bits.weights, hardware.bits.outputs}[slot(operand)];
}

/// One whole tiling, worked out. The layer and the hardware must outlive it.
struct CostedTiling {
  CostedTiling(const TiledLayer& layer, const Hardware& hardware, const Tiling& tiling);
  /// `levels` must outlive it too.
  CostedTiling(const TiledLayer& layer, const Hardware& hardware, std::span<const Level> levels);

  Energy energy(const EnergyModel& model) const;
  /// What crosses the link, over one pass through the operand's tiles.
  double passes(Operand operand) const;

  TilingCost cost;
  TiledNest nest;
  NestFootprints footprints;
  TileCounts counts;
  Reuse reuse;
  TilePipeline pipeline;
  ByOperand<Requests> requests{};
  ByOperand<Bytes> buffer_bytes{};      ///< At the first level.
  std::optional<LevelTraffic> traffic;  ///< Where `needs_level_traffic`.
  LevelTime level_time;

 private:
  CostedTiling(const TiledLayer& layer, const Hardware& hardware, const Tiling& tiling, const Level* first);
};

}  // namespace ledge
