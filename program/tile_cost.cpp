#include "program/tile_cost.hpp"

#include <cmath>

#include "program/array_cycles.hpp"

namespace ledge {
namespace {

constexpr std::size_t kIn = slot(Operand::inputs);
constexpr std::size_t kWeights = slot(Operand::weights);
constexpr std::size_t kOut = slot(Operand::outputs);

constexpr double real(std::int64_t value) { return static_cast<double>(value); }

/// Rounds up, forgiving the error of a share such as 1/3.
double whole(double value) { return std::ceil(value * (1 - 1e-13)); }

double cycles_per_byte(double bytes_per_second, double clock_hz) {
  return bytes_per_second > 0 ? clock_hz / bytes_per_second : 0;
}

/// One kind of transfer, over the pieces that it overlaps.
struct Flow {
  double fraction = 0;  ///< Of those pieces.
  double cycles = 0;    ///< On the wire, each time.
};

}  // namespace

TileCost::TileCost(const TiledLayer& layer, const Hardware& hardware, const Tiling& tiling)
    : latency(hardware.link.latency_seconds * hardware.clock_hz),
      layer_(layer),
      hardware_(hardware),
      taps_(real(layer.nest.kernel_taps())),
      inbound_cycles_per_byte_(cycles_per_byte(hardware.link.bytes_per_second, hardware.clock_hz)),
      outbound_cycles_per_byte_(cycles_per_byte(hardware.link.outbound_bytes_per_second(), hardware.clock_hz)) {
  const Nest& nest = layer.nest;
  for (const Loop loop : kLoops) windows_[slot(loop)] = {extent_of(nest, loop), extent_of(nest, loop)};
  windows_[slot(Loop::rows)] = row_window(nest).with_halo(tiling.halo[0]);
  windows_[slot(Loop::columns)] = column_window(nest).with_halo(tiling.halo[1]);
  ways_.fill(1);
  ways_[slot(tiling.spread[0])] *= hardware.grid.rows;
  ways_[slot(tiling.spread[1])] *= hardware.grid.columns;

  sides_.fill(1);
  if (layer.lane_a_group()) sides_[slot(Loop::groups)] = hardware.array.vector_lanes;
  if (const Array& array = hardware.array; layer.on_array) {
    const bool inputs_stay = array.dataflow == Dataflow::input_stationary;
    if (!inputs_stay) sides_[slot(Loop::filters)] = array.columns;
    if (!sums_in_place(array)) sides_[slot(Loop::channels)] = array.rows;
    if (inputs_stay || sums_in_place(array)) sides_[slot(Loop::rows)] = inputs_stay ? array.columns : array.rows;
  }

  const OperandBits& bits = hardware.bits;
  const bool sums = layer.weighted() || nest.channels > 1;
  element_bytes_ = {real(bits.inputs) / 8, real(bits.weights) / 8, real(sums ? bits.accumulators : bits.outputs) / 8};
  const std::array<std::int64_t, 3> link_bits{bits.inputs, bits.weights, bits.outputs};
  for (const Operand operand : kOperands) {
    const Memory& memory = hardware.outer_memory_for(operand);
    link_share_bytes_[slot(operand)] = layer.streams[slot(operand)].off_chip * real(link_bits[slot(operand)]) / 8;
    alignment_[slot(operand)] = real(memory.alignment_bytes);
    shared_[slot(operand)] = memory.shared;
  }
}

Cut TileCost::cut(Loop loop, std::int64_t tile) const {
  const Window& axis = window(loop);
  if (tile == 0 || tile > axis.outputs) tile = axis.outputs;
  const std::int64_t full = (axis.outputs - 1) / tile;
  const std::int64_t last = axis.outputs - full * tile;
  const std::int64_t share = ceil_div(tile, ways(loop));
  const std::int64_t last_share = ceil_div(last, ways(loop));
  const std::int64_t depth = loop == Loop::channels ? layer_.nest.kernel_taps() : 1;
  const auto folds = [&](std::int64_t size) { return real(ceil_div(size * depth, array_side(loop))); };
  return {.tile = tile,
          .trips = real(full + 1),
          .last = real(last),
          .share = real(share),
          .last_share = real(last_share),
          .shares = real(full * share + last_share),
          .copies = real(ceil_div(tile, share)),
          .folds = real(full) * folds(share) + folds(last_share),
          .reads = axis.all_reads(tile),
          .first_reads = real(axis.reads({0, tile})),
          .tile_reads = real(axis.most_reads(tile)),
          .share_reads = real(axis.most_reads(share))};
}

double TileCost::pixel_folds(const Cuts& cuts) const {
  const std::array<const Cut*, 3> axes{cuts[slot(Loop::batch)], cuts[slot(Loop::rows)], cuts[slot(Loop::columns)]};
  if (array_side(Loop::rows) == 1) return axes[0]->shares * axes[1]->shares * axes[2]->shares;
  double folds = 0;
  // Along each axis a tile is full or the last.
  for (unsigned corner = 0; corner < 8; ++corner) {
    double tiles = 1;
    double pixels = 1;
    for (unsigned axis = 0; axis < 3; ++axis) {
      const bool last = (corner >> axis & 1U) != 0;
      tiles *= last ? 1 : axes[axis]->trips - 1;
      pixels *= last ? axes[axis]->last_share : axes[axis]->share;
    }
    if (tiles > 0) folds += tiles * std::ceil(pixels / real(array_side(Loop::rows)));
  }
  return folds;
}

Pieces TileCost::pieces(const Cuts& cuts, double pixel_folds) const {
  const auto& [n, g, p, q, k, c] = cuts;
  const Nest& nest = layer_.nest;
  const double pixel_trips = n->trips * p->trips * q->trips;
  const double pixels = real(nest.batch) * real(nest.rows) * real(nest.columns);
  Pieces pieces{.count = pixel_trips * g->trips * k->trips * c->trips,
                .pass = {n->reads * g->reads * p->reads * q->reads * c->reads, g->reads * k->reads * c->reads * taps_,
                         pixels * g->reads * k->reads},
                .exposed = {n->first_reads * g->first_reads * p->first_reads * q->first_reads * c->first_reads,
                            g->first_reads * k->first_reads * c->first_reads * taps_,
                            n->last * g->last * p->last * q->last * k->last},
                .sharers = {k->trips, pixel_trips, c->trips},
                .array_folds = {pixel_folds, k->folds, c->folds}};

  const Array& array = hardware_.array;
  if (!layer_.on_array) {
    const double operations = g->folds * pixel_folds * k->folds * c->folds;
    pieces.compute =
        layer_.lane_a_group() ? operations : whole(operations * layer_.streams[kOut].used / real(array.vector_lanes));
    return pieces;
  }
  // Every fold of every piece pays the overhead, so it adds to the extent that runs in time.
  std::array<double, 3> factors = pieces.array_folds;
  const std::size_t in_time = sums_in_place(array) ? 2 : array.dataflow == Dataflow::input_stationary ? 1 : 0;
  factors[in_time] += real(fold_overhead(array)) * std::array{pixel_trips, k->trips, c->trips}[in_time];
  pieces.compute = g->shares * factors[0] * factors[1] * factors[2];
  return pieces;
}

Reuse TileCost::reuse(const Cuts& cuts, const LoopOrder& order, std::array<bool, 3> hold) {
  Reuse reuse;
  std::array<bool, 3> changes{};  // Whether a loop further in has moved on to another tile.
  bool innermost = true;
  for (std::size_t depth = kLoopCount; depth-- > 0;) {
    const double trips = cuts[slot(order[depth])]->trips;
    if (trips == 1) continue;
    for (const Operand operand : kOperands) {
      if (indexes(order[depth], operand)) {
        changes[slot(operand)] = true;
      } else if (changes[slot(operand)]) {
        reuse.passes[slot(operand)] *= trips;
      }
    }
    if (innermost) reuse.every_piece = changes;
    innermost = false;
  }
  for (const std::size_t operand : {kIn, kWeights, kOut}) {
    if (hold[operand]) reuse.passes[operand] = 1;
  }
  return reuse;
}

double TileCost::tile_bytes(const Cuts& cuts, Operand operand) const {
  double elements = operand == Operand::weights ? taps_ : 1;
  for (const Loop loop : kLoops) {
    if (!indexes(loop, operand)) continue;
    const Cut& cut = *cuts[slot(loop)];
    if (operand == Operand::inputs) {
      elements *= shared_[kIn] ? cut.tile_reads : cut.share_reads;
    } else {
      elements *= shared_[slot(operand)] ? real(cut.tile) : cut.share;
    }
  }
  return elements * element_bytes_[slot(operand)];
}

double TileCost::buffer_bytes(const Cuts& cuts, Operand operand, const LoopOrder& order, bool hold) const {
  const double buffered = layer_.streams[slot(operand)].buffered;
  if (buffered == 0) return 0;
  double tiles = 1;
  bool changes = false;
  bool held = false;  // Whether a loop further out comes back to these tiles.
  for (const Loop loop : order) {
    const double trips = cuts[slot(loop)]->trips;
    if (trips == 1) continue;
    if (!indexes(loop, operand)) {
      held = hold;
    } else if (held) {
      tiles *= trips;
    } else {
      changes = true;
    }
  }
  // One more tile takes the next load while the array works on the others.
  const double bytes = whole(tile_bytes(cuts, operand) * buffered) * (tiles + (changes ? 1 : 0));
  return std::ceil(bytes / alignment_[slot(operand)]) * alignment_[slot(operand)];
}

std::array<double, 3> TileCost::link_bytes(const Pieces& pieces, const Reuse& reuse) const {
  const double partial_sums = 2 * (reuse.passes[kOut] - 1) * element_bytes_[kOut];
  return {pieces.pass[kIn] * reuse.passes[kIn] * link_share_bytes_[kIn],
          pieces.pass[kWeights] * reuse.passes[kWeights] * link_share_bytes_[kWeights],
          pieces.pass[kOut] * (link_share_bytes_[kOut] + partial_sums)};
}

double TileCost::whole_bursts(double bytes) const {
  const double burst = real(hardware_.link.burst_bytes);
  return whole(bytes / burst) * burst;
}

double TileCost::exposed_cycles(const Pieces& pieces) const {
  const double load = whole_bursts(pieces.exposed[kIn] * link_share_bytes_[kIn]) +
                      whole_bursts(pieces.exposed[kWeights] * link_share_bytes_[kWeights]);
  const double store = whole_bursts(pieces.exposed[kOut] * link_share_bytes_[kOut]);
  return (load > 0 ? latency + load * inbound_cycles_per_byte_ : 0) +
         (store > 0 ? latency + store * outbound_cycles_per_byte_ : 0);
}

double TileCost::least_cycles(const Pieces& pieces, const Reuse& reuse) const {
  const double partial_sums = pieces.pass[kOut] * (reuse.passes[kOut] - 1) * element_bytes_[kOut];
  double first = 0;
  double loaded = partial_sums;
  for (const std::size_t operand : {kIn, kWeights}) {
    first += pieces.exposed[operand] * link_share_bytes_[operand];
    loaded += pieces.pass[operand] * reuse.passes[operand] * link_share_bytes_[operand];
  }
  const double last = pieces.exposed[kOut] * link_share_bytes_[kOut];
  const double stored = pieces.pass[kOut] * link_share_bytes_[kOut] + partial_sums;
  const double waits = (first > 0 ? latency : 0) + (last > 0 ? latency : 0);
  const double array_bound = pieces.compute + first * inbound_cycles_per_byte_ + last * outbound_cycles_per_byte_;
  const double link_bound =
      loaded * inbound_cycles_per_byte_ + stored * outbound_cycles_per_byte_ + pieces.compute / pieces.count;
  return waits + std::max(array_bound, link_bound);
}

// The first load and the last store are exposed. In between, each piece's compute overlaps the next piece's loads and
// the previous piece's store. Whether a piece loads inputs, loads weights or stores turns on a different loop each, so
// the eight cases come in independent fractions.
double TileCost::cycles(const Pieces& pieces, const Reuse& reuse) const {
  const double overlapped = pieces.count - 1;
  if (overlapped == 0) return whole(exposed_cycles(pieces) + pieces.compute);

  const double partial_sums = pieces.pass[kOut] * (reuse.passes[kOut] - 1) * element_bytes_[kOut];
  std::array<Flow, 3> flows;
  for (const std::size_t operand : {kIn, kWeights, kOut}) {
    const double transfers = pieces.count / pieces.sharers[operand] * reuse.passes[operand] - 1;
    const double passes = operand == kOut ? 1 : reuse.passes[operand];
    const double bytes = (pieces.pass[operand] * passes - pieces.exposed[operand]) * link_share_bytes_[operand] +
                         (operand == kOut ? partial_sums : 0);
    if (transfers < 0.5 || bytes <= 0) continue;
    const double rate = operand == kOut ? outbound_cycles_per_byte_ : inbound_cycles_per_byte_;
    flows[operand] = {std::min(transfers / overlapped, 1.0), whole_bursts(bytes / transfers) * rate};
  }
  const double read_back = whole_bursts(partial_sums / overlapped) * inbound_cycles_per_byte_;
  const double compute = pieces.compute / pieces.count;

  double period = 0;
  for (unsigned which = 0; which < 8; ++which) {
    double fraction = 1;
    for (const std::size_t operand : {kIn, kWeights, kOut}) {
      fraction *= (which >> operand & 1U) != 0 ? flows[operand].fraction : 1 - flows[operand].fraction;
    }
    if (fraction == 0) continue;
    double load = read_back;
    bool lone = false;  // A load that its neighbours do not share has no other to hide its latency behind.
    for (const std::size_t operand : {kIn, kWeights}) {
      if ((which >> operand & 1U) == 0) continue;
      load += flows[operand].cycles;
      lone = lone || !reuse.every_piece[operand];
    }
    const double store = (which >> kOut & 1U) != 0 ? flows[kOut].cycles : 0;
    // A buffer comes round every second piece: its load waits out the latency and a store, and then it is computed.
    const double round_trip = which == 0 && partial_sums == 0 ? 0 : (latency + load + store + compute) / 2;
    period += fraction * std::max({compute, load + store + (lone ? latency : 0), round_trip});
  }
  return whole(exposed_cycles(pieces) + compute + overlapped * period);
}

std::array<double, 3> TileCost::accesses(const Cuts& cuts, const Pieces& pieces) const {
  const auto& [n, g, p, q, k, c] = cuts;
  const double windows = pieces.pass[kOut] / k->reads * c->reads * taps_;
  const double used_inputs = layer_.streams[kIn].used;
  const double pixel_copies = n->copies * p->copies * q->copies;
  if (!layer_.on_array) {
    // A lane keeps its weights for the length of a piece.
    return {windows * k->reads * used_inputs,
            layer_.weighted() ? pieces.pass[kWeights] * pieces.sharers[kWeights] * pixel_copies : 0,
            pieces.pass[kOut] * c->trips * layer_.streams[kOut].used};
  }
  // An operand crosses the array's edge once for each fold of the extent that it lacks; along time, once a piece.
  const Array& array = hardware_.array;
  const bool inputs_stay = array.dataflow == Dataflow::input_stationary;
  const bool weights_stay = !inputs_stay && !sums_in_place(array);
  return {windows * (inputs_stay ? k->trips : k->folds) * k->copies,
          pieces.pass[kWeights] * (weights_stay ? pieces.sharers[kWeights] : pieces.array_folds[0]) * pixel_copies,
          pieces.pass[kOut] * (sums_in_place(array) ? c->trips : c->folds)};
}

Activity TileCost::activity(const Cuts& cuts, const Pieces& pieces, const Reuse& reuse) const {
  const Stream& outputs = layer_.streams[kOut];
  const double operations = pieces.pass[kOut] * cuts[slot(Loop::channels)]->reads * taps_;
  Activity activity{.macs = layer_.weighted() ? operations : 0,
                    .vector_operations = layer_.weighted() ? 0 : operations,
                    .array_bytes = accesses(cuts, pieces),
                    .link_bytes = link_bytes(pieces, reuse)};
  if (outputs.off_chip == 0) activity.kept_bytes = pieces.pass[kOut] * outputs.used * element_bytes_[kIn];
  for (const Operand operand : kOperands) {
    const std::size_t i = slot(operand);
    // Each write of a sum is read again, to add to it or to hand it on.
    const double bytes = element_bytes_[i] * (operand == Operand::outputs ? 2 : 1);
    activity.array_bytes[i] *= bytes;
    activity.piece_bytes[i] = pieces.pass[i] * pieces.sharers[i] * layer_.streams[i].used * bytes;
    double elements = operand == Operand::weights ? taps_ : 1;
    for (const Loop loop : kLoops) {
      const Cut& cut = *cuts[slot(loop)];
      if (indexes(loop, operand)) elements *= operand == Operand::inputs ? cut.share_reads : cut.share;
    }
    activity.tile_bytes[i] = elements * element_bytes_[i];
  }
  return activity;
}

CostedTiling::CostedTiling(const TiledLayer& layer, const Hardware& hardware, const Tiling& tiling)
    : cost(layer, hardware, tiling) {
  for (const Loop loop : kLoops) {
    loop_cuts[slot(loop)] = cost.cut(loop, tiling.tile[slot(loop)]);
    cuts[slot(loop)] = &loop_cuts[slot(loop)];
  }
  pieces = cost.pieces(cuts, cost.pixel_folds(cuts));
  reuse = TileCost::reuse(cuts, tiling.order, tiling.hold);
  for (const Operand operand : kOperands) {
    const bool hold = tiling.hold[slot(operand)];
    buffer_bytes[slot(operand)] = checked_round(cost.buffer_bytes(cuts, operand, tiling.order, hold));
  }
}

}  // namespace ledge
