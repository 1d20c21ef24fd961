#include "program/cost/link.hpp"

#include <algorithm>

#include "program/cost/array_work.hpp"
#include "program/slots.hpp"

namespace ledge {
namespace {

double cycles_per_byte(double bytes_per_second, double clock_hz) {
  return bytes_per_second > 0 ? clock_hz / bytes_per_second : 0;
}

using Lane = LinkTiming::Lane;

double in_bursts(double bytes, const Lane& lane) { return whole(bytes / lane.burst_bytes) * lane.burst_bytes; }

double cycles_per_byte(const Lane& lane, std::size_t operand) {
  return operand == kOut ? lane.store_cycles_per_byte : lane.load_cycles_per_byte;
}

/// The time of some of an operand's bytes on its channel.
double busy_cycles(const TilePipeline& pipeline, std::size_t operand, double bytes, const Lane& lane) {
  const double row_by_row = pipeline.flows[operand].cycles_per_byte;
  return row_by_row > 0 ? bytes * row_by_row : in_bursts(bytes, lane) * cycles_per_byte(lane, operand);
}

/// The first loads, which the channels fetch side by side, and the last store.
double exposed_cycles(const TilePipeline& pipeline, std::span<const Lane> lanes) {
  double first = 0;
  double last = 0;
  for (const Lane& lane : lanes) {
    double loads = 0;
    bool waits = false;
    for (const std::size_t operand : {kIn, kWeights, kOut}) {
      const double bytes = pipeline.flows[operand].exposed_bytes;
      if (!lane.carries[operand] || bytes <= 0) continue;
      const double cycles = busy_cycles(pipeline, operand, bytes, lane);
      if (operand == kOut) {
        last = lane.latency_cycles + cycles;
      } else {
        loads += cycles;
        waits = true;
      }
    }
    if (waits) first = std::max(first, lane.latency_cycles + loads);
  }
  return pipeline.start_cycles + first + last;
}

/// One operand's transfers, over the tiles whose compute they overlap.
struct Overlap {
  double fraction = 0;  ///< Of those tiles.
  double cycles = 0;    ///< On the wire, each time.
};

/// What moves beside the compute of a tile that is neither the first nor the last.
struct SteadyState {
  ByOperand<Overlap> overlaps;
  double read_back_cycles = 0;  ///< Of partial sums, for each tile.
  double compute_cycles = 0;
};

/// The time from one tile to the next, as far as one channel sets it.
struct Period {
  double blocked = 0;  ///< In which the array stands still.
  double flowing = 0;
};

/// `moving` has a bit for each operand of which this tile moves a part.
Period period_of(const TilePipeline& pipeline, const SteadyState& steady, unsigned moving, const Lane& lane) {
  const auto moves = [&](std::size_t operand) { return lane.carries[operand] && (moving >> operand & 1U) != 0; };
  const double latency = lane.latency_cycles;
  const double read_back = lane.carries[kOut] ? steady.read_back_cycles : 0;
  // Without a spare copy of its buffer, a transfer adds to the tile's time instead of hiding behind it.
  const bool stores = moves(kOut);
  const bool sums_block = pipeline.flows[kOut].blocks_array;
  double load = sums_block ? 0 : read_back;
  double blocked = sums_block ? read_back + (stores ? latency + steady.overlaps[kOut].cycles : 0) : 0;
  bool lone = false;  // Whether a load has no neighbour to hide its latency behind.
  bool load_blocks = false;
  for (const std::size_t operand : {kIn, kWeights}) {
    const TileFlow& flow = pipeline.flows[operand];
    if (!moves(operand)) continue;
    (flow.blocks_array ? blocked : load) += steady.overlaps[operand].cycles;
    load_blocks = load_blocks || flow.blocks_array;
    lone = lone || !(flow.every_tile || flow.blocks_array);
  }
  if (load_blocks) blocked += latency;
  const double store = stores && !sums_block ? steady.overlaps[kOut].cycles : 0;
  // A buffer comes round every second tile: its load waits out the latency and a store, and then it is computed.
  const bool used = stores || moves(kIn) || moves(kWeights) || (lane.carries[kOut] && pipeline.partial_sum_bytes > 0);
  const bool idle = !used || (blocked > 0 && load + store == 0);
  const double round_trip = idle ? 0 : (latency + load + store + steady.compute_cycles) / 2;
  return {blocked, std::max(load + store + (lone ? latency : 0), round_trip)};
}

}  // namespace

Bytes bytes_in_bursts(const Transfer& transfer, Bytes burst_bytes) {
  if (transfer.parts == 1) return round_up(transfer.bytes, burst_bytes);
  const Bytes part = transfer.bytes / transfer.parts;
  const std::int64_t longer = transfer.bytes % transfer.parts;
  return checked_add(checked_mul(round_up(part, burst_bytes), transfer.parts - longer),
                     checked_mul(round_up(part + 1, burst_bytes), longer));
}

Stall stream_stall(const Transfer& transfer, Cycles cover, const Channel& channel, double clock_hz) {
  const double rate = channel.bytes_per_second(transfer.is_store()) / clock_hz;
  const Cycles wire = rate > 0 ? checked_round(real(bytes_in_bursts(transfer, channel.burst_bytes)) / rate) : 0;
  const Cycles latency = checked_round(channel.latency_seconds * clock_hz);
  const Cycles waiting = checked_mul(latency, std::min(transfer.parts, transfer.bytes));
  // Both halves of a double buffer may be in flight, so that a full wire hides all but the first latency.
  const std::int64_t in_flight = transfer.timing == Timing::swap ? 2 : 1;
  const Cycles stall =
      std::max({Cycles{0}, checked_add(wire, latency) - cover, (checked_add(wire, waiting) - cover) / in_flight});
  return {stall, stall - std::max<Cycles>(0, wire - cover)};
}

LinkTiming::LinkTiming(const Hardware& hardware, bool link_per_operand) : channels_(hardware, link_per_operand) {
  for (const bool computed : {false, true}) {
    Lanes& lanes = lanes_[computed ? 1 : 0];
    ByOperand<Lane*> by_id{};
    for (const Operand operand : kOperands) {
      const Channel& channel = channels_.of(operand, computed);
      Lane*& lane = by_id[channel.id];
      if (lane == nullptr) {
        lane = &lanes.all[lanes.count++];
        *lane = {.latency_cycles = channel.latency_seconds * hardware.clock_hz,
                 .load_cycles_per_byte = cycles_per_byte(channel.load_bytes_per_second, hardware.clock_hz),
                 .store_cycles_per_byte = cycles_per_byte(channel.store_bytes_per_second, hardware.clock_hz),
                 .burst_bytes = real(channel.burst_bytes)};
      }
      lane->carries[slot(operand)] = true;
    }
  }
}

LinkTiming LinkTiming::without_latency() const {
  LinkTiming instant = *this;
  for (Lanes& lanes : instant.lanes_) {
    for (Lane& lane : lanes.all) lane.latency_cycles = 0;
  }
  return instant;
}

double LinkTiming::wire_cycles(const TilePipeline& pipeline) const {
  const ByOperand<double> bytes = pipeline.link_bytes();
  double busiest = 0;
  for (const Lane& lane : lanes_of(pipeline)) {
    double cycles = 0;
    for (const std::size_t operand : {kIn, kWeights, kOut}) {
      if (lane.carries[operand]) cycles += bytes[operand] * cycles_per_byte(lane, operand);
    }
    busiest = std::max(busiest, cycles);
  }
  return busiest;
}

// Either the array never waits once it has started, or one channel never rests from its first load on.
double LinkTiming::least_cycles(const TilePipeline& pipeline) const {
  double first = 0;
  double last = 0;
  double busiest = 0;  // Until the last tile's compute.
  for (const Lane& lane : lanes_of(pipeline)) {
    double exposed = 0;
    double hidden = 0;
    bool waits = false;
    for (const std::size_t operand : {kIn, kWeights, kOut}) {
      if (!lane.carries[operand]) continue;
      const TileFlow& flow = pipeline.flows[operand];
      const double each = flow.cycles_per_byte > 0 ? flow.cycles_per_byte : cycles_per_byte(lane, operand);
      hidden += (flow.bytes - flow.exposed_bytes) * each;
      if (operand == kOut) {
        hidden += pipeline.partial_sum_bytes * (lane.load_cycles_per_byte + lane.store_cycles_per_byte);
        last = flow.exposed_bytes > 0 ? lane.latency_cycles + flow.exposed_bytes * each : 0;
      } else {
        exposed += flow.exposed_bytes * each;
        waits = waits || flow.exposed_bytes > 0;
      }
    }
    first = std::max(first, exposed + (waits ? lane.latency_cycles : 0));
    busiest = std::max(busiest, hidden);
  }
  return pipeline.start_cycles + first + last +
         std::max(pipeline.compute_cycles, busiest + pipeline.compute_cycles / pipeline.tiles);
}

// The first load and the last store are exposed. In between, each tile's compute overlaps the next tile's loads and the
// previous tile's store. Whether a tile loads inputs, loads weights or stores turns on a different loop each, so the
// eight cases come in independent fractions. In each, the slowest channel sets the pace.
double LinkTiming::cycles(const TilePipeline& pipeline) const {
  const std::span<const Lane> lanes = lanes_of(pipeline);
  const double overlapped = pipeline.tiles - 1;
  if (overlapped == 0) return whole(exposed_cycles(pipeline, lanes) + pipeline.compute_cycles);

  SteadyState steady{.compute_cycles = pipeline.compute_cycles / pipeline.tiles};
  for (const Lane& lane : lanes) {
    for (const std::size_t operand : {kIn, kWeights, kOut}) {
      const TileFlow& flow = pipeline.flows[operand];
      const double parts = flow.parts - 1;
      const double bytes = flow.bytes - flow.exposed_bytes + (operand == kOut ? pipeline.partial_sum_bytes : 0);
      if (!lane.carries[operand] || parts < 0.5 || bytes <= 0) continue;
      steady.overlaps[operand] = {std::min(parts / overlapped, 1.0),
                                  busy_cycles(pipeline, operand, bytes / parts, lane)};
    }
    if (!lane.carries[kOut]) continue;
    steady.read_back_cycles = in_bursts(pipeline.partial_sum_bytes / overlapped, lane) * lane.load_cycles_per_byte;
  }

  double mean_period = 0;
  for (unsigned moving = 0; moving < 8; ++moving) {
    double fraction = 1;
    for (const std::size_t operand : {kIn, kWeights, kOut}) {
      const double moves = steady.overlaps[operand].fraction;
      fraction *= (moving >> operand & 1U) != 0 ? moves : 1 - moves;
    }
    if (fraction == 0) continue;
    Period slowest{.flowing = steady.compute_cycles};
    for (const Lane& lane : lanes) {
      const Period period = period_of(pipeline, steady, moving, lane);
      slowest = {std::max(slowest.blocked, period.blocked), std::max(slowest.flowing, period.flowing)};
    }
    mean_period += fraction * (slowest.blocked + slowest.flowing);
  }
  return whole(exposed_cycles(pipeline, lanes) + steady.compute_cycles + overlapped * mean_period);
}

}  // namespace ledge
