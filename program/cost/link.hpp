// The time that transfers take to and from off-chip memory, and how much of it the compute hides.
#pragma once

#include "program/routes.hpp"

namespace ledge {

/// The bytes of a transfer on the wire, where each part takes whole bursts.
Bytes bytes_in_bursts(const Transfer& transfer, Bytes burst_bytes);

struct Stall {
  Cycles cycles = 0;
  Cycles latency_cycles = 0;  ///< The part that is owed to the link's latency.
};

/// How long the array waits for a transfer that flows evenly beside `cover` cycles of compute.
Stall stream_stall(const Transfer& transfer, Cycles cover, const Channel& channel, double clock_hz);

/// One operand's tiles on their way over the link.
struct TileFlow {
  double bytes = 0;  ///< Without partial sums.
  double parts = 0;
  double exposed_bytes = 0;  ///< Of the first load, or of the last store.
  bool every_tile = false;
  bool blocks_array = false;
  double cycles_per_byte = 0;  ///< Where the DMA moves rows; 0 where each part moves as one block.
};

/// Tiles that are loaded, computed and stored in turn, through double buffers.
struct TilePipeline {
  double tiles = 1;
  double compute_cycles = 0;
  ByOperand<TileFlow> flows;
  double start_cycles = 0;        ///< In which nothing else happens.
  double partial_sum_bytes = 0;   ///< That are stored, and as many loaded again.
  bool computed_weights = false;  ///< As in `Channels::of`.

  ByOperand<double> link_bytes() const {
    return {flows[0].bytes, flows[1].bytes, flows[2].bytes + 2 * partial_sum_bytes};
  }
};

/// The off-chip channels, in cycles.
class LinkTiming {
 public:
  explicit LinkTiming(const Hardware& hardware, bool link_per_operand = false);

  const Channels& channels() const { return channels_; }

  /// Compute and stalls.
  double cycles(const TilePipeline& pipeline) const;
  /// Never above `cycles`, and quicker to work out.
  double least_cycles(const TilePipeline& pipeline) const;
  /// How long the busiest channel needs for the bytes alone.
  double wire_cycles(const TilePipeline& pipeline) const;
  LinkTiming without_latency() const;

  /// One channel, and what it carries.
  struct Lane {
    ByOperand<bool> carries{};
    double latency_cycles = 0;
    double load_cycles_per_byte = 0;
    double store_cycles_per_byte = 0;
    double burst_bytes = 1;
  };

 private:
  struct Lanes {
    ByOperand<Lane> all;
    std::size_t count = 0;
  };

  std::span<const Lane> lanes_of(const TilePipeline& pipeline) const {
    const Lanes& lanes = lanes_[pipeline.computed_weights ? 1 : 0];
    return {lanes.all.data(), lanes.count};
  }

  Channels channels_;
  std::array<Lanes, 2> lanes_;  ///< For constant weights, and for computed ones.
};

}  // namespace ledge
