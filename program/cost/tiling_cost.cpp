#include "program/cost/tiling_cost.hpp"

#include "program/cost/cache_misses.hpp"
#include "program/cost/first_load.hpp"
#include "program/slots.hpp"

namespace ledge {

Reuse reuse_of(const TiledLoops& loops, const Tiling& tiling) {
  const LoopOrder& order = tiling.order;
  Reuse reuse;
  ByOperand<bool> changes{};  // Whether a loop further in has moved on to another tile.
  bool innermost = true;
  for (std::size_t depth = kLoopCount; depth-- > 0;) {
    const double trips = loops[slot(order[depth])]->trips;
    if (trips == 1) continue;
    for (const Operand operand : kOperands) {
      const bool reloaded = tiling.reloads && operand != Operand::outputs;
      if (reloaded) changes[slot(operand)] = true;
      if (indexes(order[depth], operand)) {
        changes[slot(operand)] = true;
      } else if (changes[slot(operand)] && (reloaded || !tiling.hold[slot(operand)])) {
        reuse.passes[slot(operand)] *= trips;
      }
    }
    if (innermost) reuse.every_tile = changes;
    innermost = false;
  }
  return reuse;
}

Reuse best_reuse(const Footprints& tiles, const Tiling& tiling) {
  if (!tiling.reloads) return {};
  return {{tiles.sharers(Operand::inputs), tiles.sharers(Operand::weights), 1}};
}

double buffer_copies(const TiledLoops& loops, Operand operand, const Tiling& tiling) {
  const bool reloaded = tiling.reloads && operand != Operand::outputs;
  double tiles = 1;
  bool changes = false;
  bool held = false;  // Whether a loop further out comes back to these tiles.
  for (const Loop loop : tiling.order) {
    const double trips = loops[slot(loop)]->trips;
    if (trips == 1) continue;
    if (!indexes(loop, operand)) {
      held = tiling.hold[slot(operand)];
      changes = changes || reloaded;
    } else if (held) {
      tiles *= trips;
    } else {
      changes = true;
    }
  }
  // One more tile takes the next load while the array works on the others.
  return tiles + (changes && !tiling.single_buffer[slot(operand)] ? 1 : 0);
}

TilePipeline TileCounts::pipeline(const Reuse& reuse, const Tiling& tiling) const {
  TilePipeline all = once;
  for (std::size_t operand = 0; operand < all.flows.size(); ++operand) {
    TileFlow& flow = all.flows[operand];
    flow.parts *= reuse.passes[operand];
    flow.every_tile = reuse.every_tile[operand];
    flow.blocks_array = tiling.single_buffer[operand];
    if (operand != kOut) flow.bytes *= reuse.passes[operand];
  }
  all.partial_sum_bytes = sum_bytes * (reuse.passes[kOut] - 1);
  return all;
}

TilingCost::TilingCost(const TiledLayer& layer, const Hardware& hardware, const Level* first)
    : layer_(layer), hardware_(hardware), channels_(hardware), rows_(hardware, layer.offset_bytes) {
  for (const Operand operand : kOperands) {
    if (first == nullptr || first->holds(operand)) memories_[slot(operand)] = &hardware.outer_memory_for(operand);
    link_share_bytes_[slot(operand)] =
        layer.supplies[slot(operand)].off_chip * real(layer.uses[slot(operand)].stored_bits) / 8;
  }
}

TileCounts TilingCost::counts(const Footprints& tiles, const TiledLoops& on_array) const {
  const auto& [n, g, p, q, k, c, r, s] = tiles.loops;
  const double pixel_trips = g->trips * n->trips * p->trips * q->trips;  // With the groups, which index all.
  const double reduction_trips = c->trips * r->trips * s->trips;
  const auto flow = [&](Operand operand, double parts) {
    const double bytes = link_share_bytes_[slot(operand)];
    return TileFlow{tiles.pass(operand) * bytes, parts, tiles.exposed(operand) * bytes};
  };
  const ArrayWork work = array_work(on_array, layer_.array, layer_.uses, hardware_);
  return {
      work,
      {pixel_trips * k->trips * reduction_trips,
       work.cycles,
       {flow(Operand::inputs, pixel_trips * reduction_trips),
        flow(Operand::weights, g->trips * k->trips * reduction_trips), flow(Operand::outputs, pixel_trips * k->trips)},
       layer_.array.start_cycles,
       0,
       layer_.computed_weights},
      tiles.pass(Operand::outputs) * real(layer_.uses[kOut].bits) / 8};
}

ByOperand<Requests> TilingCost::add_rows(const Footprints& tiles, TileCounts& counts) const {
  ByOperand<Requests> all;
  for (const Operand operand : kOperands) {
    TileFlow& flow = counts.once.flows[slot(operand)];
    if (hardware_.dma.rows == DmaRows::tiles || flow.bytes == 0) continue;
    const double share = layer_.supplies[slot(operand)].off_chip;
    const Channel& channel = channels_.of(operand, layer_.computed_weights);
    const Requests pass = rows_.pass(tiles, operand, layer_.uses[slot(operand)].stored_bits, channel.burst_bytes);
    all[slot(operand)] = {pass.count * share, pass.wire_bytes * share};
    flow.cycles_per_byte = dma_cycles(all[slot(operand)], operand == Operand::outputs, channel, hardware_) / flow.bytes;
  }
  return all;
}

ByOperand<Requests> TilingCost::add_misses(const Footprints& tiles, const LoopOrder& order, const Reuse& reuse,
                                           ByOperand<Requests> requests, TilePipeline& pipeline) const {
  if (hardware_.dma.rows == DmaRows::tiles) return requests;
  const SystemCache& cache = hardware_.system_cache;
  const CacheMisses misses = cache.size_bytes > 0
                                 ? cache_misses(layer_.nest, tiles.loops, order, link_share_bytes_, hardware_)
                                 : CacheMisses{};
  for (std::size_t i = 0; i < requests.size(); ++i) {
    Requests& all = requests[i];
    if (all.count == 0) continue;
    const double passes = i == kOut ? 1 : reuse.passes[i];
    const Channel& channel = channels_.of(kOperands[i], layer_.computed_weights);
    // The caches stand behind the link alone.
    const double lines =
        channel.memory != nullptr ? 0 : passes * std::max(all.count, all.wire_bytes / real(cache.line_bytes));
    all = {all.count * passes, all.wire_bytes * passes, std::min(misses.inner[i], lines),
           std::min(misses.outer[i], lines)};
    pipeline.flows[i].cycles_per_byte = dma_cycles(all, i == kOut, channel, hardware_) / pipeline.flows[i].bytes;
  }
  return requests;
}

double TilingCost::buffer_bytes(const Footprints& tiles, Operand operand, double copies) const {
  const double buffered = layer_.supplies[slot(operand)].buffered;
  if (buffered == 0 || !holds(operand)) return 0;
  const Memory& memory = *memories_[slot(operand)];
  const double elements = memory.shared ? tiles.tile(operand) : tiles.share(operand);
  double element_bytes = real(layer_.uses[slot(operand)].bits) / 8;
  if (memory.row_bytes > 0) {
    const TiledLoop& groups = *tiles.loops[slot(Loop::groups)];
    const TiledLoop& depth = *tiles.loops[slot(operand == Operand::inputs ? Loop::channels : Loop::filters)];
    const double across = memory.shared ? groups.tile * depth.tile : groups.share * depth.share;
    element_bytes = whole(across * element_bytes / real(memory.row_bytes)) * real(memory.row_bytes) / across;
  }
  const double bytes = whole(elements * element_bytes * buffered) * copies;
  return std::ceil(bytes / real(memory.alignment_bytes)) * real(memory.alignment_bytes);
}

Activity TilingCost::activity(const Footprints& tiles, const ArrayWork& work, const TilePipeline& pipeline) const {
  Activity activity = array_activity(tiles.loops, layer_.array, layer_.uses,
                                     array_accesses(tiles.loops, layer_.array, layer_.uses, work));
  activity.link_bytes = pipeline.link_bytes();
  activity.computed_weights = layer_.computed_weights;
  activity.kept_bytes = kept_bytes();
  return activity;
}

double TilingCost::kept_bytes() const {
  const OperandUse& use = layer_.uses[kOut];
  return layer_.supplies[kOut].off_chip > 0 ? 0 : outputs_ * use.share * real(use.stored_bits) / 8;
}

bool TilingCost::follows_inner_loops(const Tiling& tiling, Operand operand) const {
  if (!holds(operand)) return true;
  return operand == Operand::inputs && memories_[0]->sliding_window && !tiling.hold[0] && !tiling.reloads;
}

void TilingCost::set_link_elements(Operand operand, double elements, TilePipeline& pipeline) const {
  if (operand == Operand::outputs) {
    const double again = elements - outputs_;
    pipeline.partial_sum_bytes = again < 1e-9 * outputs_ ? 0 : again * real(layer_.uses[kOut].bits) / 8;
    return;
  }
  TileFlow& flow = pipeline.flows[slot(operand)];
  flow.bytes = elements * link_share_bytes_[slot(operand)];
  flow.exposed_bytes = std::min(flow.exposed_bytes, flow.bytes);
}

LinkElements TilingCost::link_elements(const TilePipeline& pipeline) const {
  const auto elements = [](double bytes, std::int64_t bits) { return bytes * 8 / real(bits); };
  const auto& [inputs, weights, outputs] = layer_.uses;
  const double sums = elements(pipeline.partial_sum_bytes, outputs.bits);
  return {{elements(pipeline.flows[0].bytes, inputs.stored_bits),
           elements(pipeline.flows[1].bytes, weights.stored_bits), sums},
          elements(pipeline.flows[kOut].bytes, outputs.stored_bits) + sums,
          elements(kept_bytes(), outputs.stored_bits)};
}

LevelTime TilingCost::add_levels(LevelTraffic& traffic, TilePipeline& pipeline) const {
  pipeline.tiles = std::max(pipeline.tiles, pipeline_tiles(traffic));
  for (const Operand operand : kOperands) {
    if (!follows_inner_loops(traffic.levels().front().tiling, operand)) continue;
    set_link_elements(operand, traffic.over_link(operand), pipeline);
    if (holds(operand)) continue;
    // Its pieces are smaller than the first level's tiles, and come all the time.
    TileFlow& flow = pipeline.flows[slot(operand)];
    const std::span<const Holding> holdings = traffic.holdings(operand);
    flow.exposed_bytes = holdings.empty() ? 0 : flow.exposed_bytes * traffic.tile_share(operand, holdings[0].level);
    flow.parts = pipeline.tiles;
    flow.every_tile = true;
    flow.blocks_array = !holdings.empty() && blocks_array(hardware_.memories[holdings[0].memory], operand);
  }
  traffic.set_link(link_elements(pipeline));
  LevelTime time = level_time(traffic, hardware_);
  time.busiest_cycles = memory_bound_cycles(time, pipeline, channels_, hardware_);
  pipeline.compute_cycles = traffic.work().cycles + time.core_sum_cycles + time.blocked_cycles;
  return time;
}

Activity TilingCost::activity_off_levels(const TilePipeline& pipeline) const {
  Activity activity{.link_bytes = pipeline.link_bytes(), .computed_weights = layer_.computed_weights};
  (layer_.weighted() ? activity.macs : activity.vector_operations) = real(layer_.nest.macs()) * layer_.array.density;
  return activity;
}

Energy TilingCost::energy(const LevelTraffic& traffic, const TilePipeline& pipeline, const EnergyModel& model) const {
  Activity activity = array_activity(traffic.loops().innermost(), layer_.array, layer_.uses, traffic.accesses());
  activity.link_bytes = pipeline.link_bytes();
  activity.computed_weights = layer_.computed_weights;
  activity.kept_bytes = kept_bytes();
  Energy energy;
  add_energy(activity, traffic, 1, hardware_, model, energy);
  return energy;
}

CostedTiling::CostedTiling(const TiledLayer& layer, const Hardware& hardware, const Tiling& tiling)
    : CostedTiling(layer, hardware, tiling, nullptr) {}

CostedTiling::CostedTiling(const TiledLayer& layer, const Hardware& hardware, std::span<const Level> levels)
    : CostedTiling(layer, hardware, levels.front().tiling, &levels.front()) {
  if (!needs_level_traffic(levels, hardware)) return;
  level_time = cost.add_levels(traffic.emplace(layer.nest, levels, layer.array, layer.uses, hardware), pipeline);
}

double CostedTiling::passes(Operand operand) const {
  if (!traffic || !cost.follows_inner_loops(traffic->levels().front().tiling, operand))
    return reuse.passes[slot(operand)];
  if (operand == Operand::outputs)
    return 1 + (pipeline.partial_sum_bytes > 0 ? pipeline.partial_sum_bytes / counts.sum_bytes : 0);
  const double pass = (*footprints).pass(operand);
  return pass > 0 ? traffic->over_link(operand) / pass : 0;
}

Energy CostedTiling::energy(const EnergyModel& model) const {
  if (traffic) return cost.energy(*traffic, pipeline, model);
  Energy sum;
  model.add(cost.activity(*footprints, counts.work, pipeline), sum);
  return sum;
}

CostedTiling::CostedTiling(const TiledLayer& layer, const Hardware& hardware, const Tiling& tiling, const Level* first)
    : cost(layer, hardware, first),
      nest(layer.nest, tiling, hardware.grid),
      footprints(layer.nest, tiling, nest),
      counts(cost.counts(*footprints)),
      reuse(reuse_of(nest.loops(), tiling)) {
  requests = cost.add_rows(*footprints, counts);
  pipeline = counts.pipeline(reuse, tiling);
  requests = cost.add_misses(*footprints, tiling.order, reuse, requests, pipeline);
  for (const Operand operand : kOperands) {
    buffer_bytes[slot(operand)] =
        checked_round(cost.buffer_bytes(*footprints, operand, buffer_copies(nest.loops(), operand, tiling)));
  }
}

}  // namespace ledge
