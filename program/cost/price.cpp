#include "program/cost/price.hpp"

#include <algorithm>

#include "program/cost/band_levels.hpp"
#include "program/cost/band_work.hpp"
#include "program/cost/first_load.hpp"
#include "program/cost/overlap.hpp"
#include "program/cost/tiling_cost.hpp"

namespace ledge {
namespace {

void add(std::int64_t& sum, double more) { sum = checked_add(sum, checked_round(more)); }

/// Enters a transfer of `bands` equal bands in the pipeline of one.
void add_to_pipeline(const Program& program, const Hardware& hardware, const Transfer& transfer, const Channel& channel,
                     double bands, TilePipeline& pipeline) {
  TileFlow& flow = pipeline.flows[slot(transfer.operand)];
  if (transfer.cargo == Cargo::partial_sums) {
    if (transfer.is_load()) return;
    pipeline.partial_sum_bytes = real(transfer.bytes) / bands;
  } else {
    // What riders load moves in step with the outputs, and counts as more of them.
    const double before = flow.bytes;
    flow.bytes += real(transfer.bytes) / bands;
    flow.exposed_bytes += real(transfer.exposed_bytes);
    flow.every_tile = transfer.every_tile;
    if (before > 0) return;
    if (transfer.requests >= 0 && transfer.bytes > 0) {
      const bool stores = transfer.operand == Operand::outputs;
      flow.cycles_per_byte =
          dma_cycles(program.requests[transfer.requests], stores, channel, hardware) / real(transfer.bytes);
    }
  }
  flow.blocks_array = transfer.blocks_array;
  flow.parts += real(transfer.parts) / bands;
}

void shorten(Stall& stall, Cycles hidden) {
  const Cycles cycles = std::max<Cycles>(stall.cycles - hidden, 0);
  stall = {cycles, std::min(stall.latency_cycles, cycles)};
}

/// How much longer a step takes than its busiest memory on chip.
Cycles spare_memory_cycles(const StepPrice& price) {
  return price.compute + price.link_stall.cycles + price.port_stall - price.bound.cycles;
}

/// The same for a product and its riders, up to `last`.
Cycles spare_memory_cycles(const CostModel& costs, const Step& last) {
  Consumption unused;
  Cycles spare = 0;
  for (const Step* step = &last;; --step) {
    spare += spare_memory_cycles(costs.price(*step, unused));
    if (!step->rides) return std::max<Cycles>(spare, 0);
  }
}

void add_traffic(const Transfer& transfer, Activity& activity, Consumption& used) {
  if (!transfer.crosses_link()) {
    activity.kept_bytes += real(transfer.bytes);
    return;
  }
  activity.link_bytes[slot(transfer.operand)] += real(transfer.bytes);
  used.off_chip_bytes = checked_add(used.off_chip_bytes, transfer.bytes);
}

}  // namespace

CostModel::CostModel(const Program& program, const Hardware& hardware)
    : program_(program),
      hardware_(hardware),
      link_(hardware, program.link_per_operand),
      energy_(hardware),
      counts_losses_(!program.has_file()) {}

StepPrice CostModel::price(const Step& step, Consumption& used) const {
  StepPrice price;
  const bool through_levels = step.bands.count > 0 && needs_level_traffic(program_.levels_of(step), hardware_);
  for (const Band& band : program_.bands_of(step)) {
    if (band.nest.rows == 0) continue;
    if (through_levels) {
      add_through_levels(step, band, price, used);
      continue;
    }
    const BandWork& work = band_work(program_, step, band, hardware_);
    energy_.add(add_work(step, band, work, price, used), used.energy);
    if (band.transfers.count > 0) add_stalls(step, band, work.tiles, work.cycles, price);
  }
  if (step.rides) {
    // It shares the memories on chip with the steps that it rides on, and waits where they leave it too little time.
    const Cycles spare = price.bound.cycles > 0 ? spare_memory_cycles(*this, *(&step - 1)) : 0;
    return {.port_stall = std::max<Cycles>(price.bound.cycles - spare, 0),
            .bound = price.bound,
            .accesses = price.accesses};
  }
  if (step.early != ByOperand<bool>{}) {
    const Cycles hidden = hidden_cycles(program_, hardware_, link_, step);
    shorten(price.link_stall, std::min(hidden, std::max<Cycles>(spare_memory_cycles(price), 0)));
  }
  return price;
}

Activity CostModel::add_work(const Step& step, const Band& band, const BandWork& work, StepPrice& price,
                             Consumption& used) const {
  const double bands = real(band.count);
  price.compute =
      checked_add(price.compute, checked_mul(band.count, checked_round(work.cycles + step.array.start_cycles)));
  for (std::size_t i = 0; counts_losses_ && i < work.losses.size(); ++i) price.losses[i] += bands * work.losses[i];
  for (std::size_t i = 0; i < work.accesses.size(); ++i) add(price.accesses.on_chip[i], bands * work.accesses[i]);

  Activity activity = work.activity;
  activity.computed_weights = has_computed_weights(step) && !program_.link_per_operand;
  if (band.count > 1) activity.repeat(bands);
  for (const Transfer& transfer : program_.transfers_of(band)) {
    add_traffic(transfer, activity, used);
    const bool counts = transfer.operand == Operand::outputs ? transfer.is_store() : transfer.is_load();
    if (counts) add(price.accesses.off_chip[slot(transfer.operand)], real(transfer.elements));
    if (transfer.cargo == Cargo::side_inputs)
      add(price.accesses.off_chip[slot(Operand::inputs)], real(transfer.elements));
  }
  return activity;
}

/// The memories on chip work beside the array and the link, so the band lasts as long as the slowest of the three.
void CostModel::add_through_levels(const Step& step, const Band& band, StepPrice& price, Consumption& used) const {
  const double bands = real(band.count);
  const BandLevels levels(program_, step, band, hardware_);
  const LevelTime& time = levels.time;
  BandWork work = band_work(step, levels.traffic, hardware_);
  work.cycles += time.core_sum_cycles;
  work.losses.back() = time.core_sum_cycles;

  const Cycles before = price.compute + price.link_stall.cycles;
  add_energy(add_work(step, band, work, price, used), levels.traffic, bands, hardware_, energy_, used.energy);
  if (band.transfers.count > 0) add_stalls(step, band, work.tiles, work.cycles + time.blocked_cycles, price);
  const double taken = real(price.compute + price.link_stall.cycles - before);
  const double blocked = bands * time.blocked_cycles;
  TilePipeline first{.computed_weights = has_computed_weights(step)};
  for (const Transfer& transfer : program_.transfers_of(band))
    first.flows[slot(transfer.operand)].exposed_bytes += real(transfer.exposed_bytes);
  const double least = memory_bound_cycles(time, first, link_.channels(), hardware_);
  const double waiting = std::max(0.0, bands * least - taken - blocked);
  add(price.port_stall, blocked + waiting);
  add(price.bound.cycles, bands * time.busiest_cycles);
  price.bound.memory = time.busiest;
}

/// `tiles` and `compute` are those of one band.
void CostModel::add_stalls(const Step& step, const Band& band, double tiles, double compute, StepPrice& price) const {
  const double bands = real(band.count);
  const Cycles all_compute = checked_round(bands * compute);
  TilePipeline pipeline{.tiles = tiles,
                        .compute_cycles = compute,
                        .start_cycles = step.array.start_cycles,
                        .computed_weights = has_computed_weights(step)};
  bool moves_tiles = false;
  Stall longest;
  for (const Transfer& transfer : program_.transfers_of(band)) {
    if (transfer.timing == Timing::untimed) continue;
    const Channel& channel = channel_of(transfer, step, link_.channels());
    if (transfer.timing == Timing::tile) {
      add_to_pipeline(program_, hardware_, transfer, channel, bands, pipeline);
      if (transfer.rule != Rule::memory_stall) price.link_rule = transfer.rule;
      moves_tiles = true;
      continue;
    }
    // A swap fills one half while the other is computed, so the compute of the last half hides nothing.
    const Cycles cover = all_compute - (transfer.timing == Timing::swap ? all_compute / (transfer.parts + 1) : 0);
    const Stall stall = stream_stall(transfer, cover, channel, hardware_.clock_hz);
    if (stall.cycles <= longest.cycles) continue;
    longest = stall;
    price.link_rule = transfer.rule;
  }
  add(price.link_stall.cycles, real(longest.cycles));
  add(price.link_stall.latency_cycles, real(longest.latency_cycles));
  if (!moves_tiles) return;

  const double busy = real(checked_round(compute + step.array.start_cycles));
  const double cycles = std::max(link_.cycles(pipeline), busy);
  const LinkTiming instant = link_.without_latency();
  add(price.link_stall.cycles, bands * (cycles - busy));
  add(price.link_stall.latency_cycles, bands * (cycles - std::clamp(instant.cycles(pipeline), busy, cycles)));
}

void CostModel::add_other_transfers(Consumption& used) const {
  Activity activity;
  for (const Transfer& transfer : program_.transfers) {
    if (is_beside_compute(transfer.timing) || transfer.timing == Timing::first_inference) continue;
    add_traffic(transfer, activity, used);
  }
  energy_.add(activity, used.energy);
}

}  // namespace ledge
