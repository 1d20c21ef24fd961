#include "compiler/search/inner_search.hpp"

#include "compiler/search/tile_space.hpp"

namespace ledge {
namespace {

/// Keeps a bound below what it bounds, whatever the rounding.
constexpr double kJustUnder = 1 - 1e-12;

double total_bytes(const TilePipeline& pipeline) {
  const auto [inputs, weights, outputs] = pipeline.link_bytes();
  return inputs + weights + outputs;
}

/// The first level's own count of cycles takes the array as one piece, and so is no bound for one in parts.
bool is_in_parts(const ArrayLoops& array) { return array.parts[0] > 1 || array.parts[1] > 1; }

}  // namespace

InnerSearch::InnerSearch(InnerFamily& family, const TiledLayer& layer, const Hardware& hardware, const TilingCost& cost,
                         const LinkTiming& link, const EnergyModel& energy, Objective objective, MayWin may_win)
    : family_(family),
      layer_(layer),
      hardware_(hardware),
      cost_(cost),
      link_(link),
      energy_(energy),
      objective_(objective),
      may_win_(std::move(may_win)),
      tried_(family.tilings.size()) {
  for (const Operand operand : kOperands) {
    const MemoryId first = family.tilings.front().levels.front().memories[slot(operand)];
    if (first != kPassesBy) cycles_per_byte_[slot(operand)] = cycles_per_byte(hardware.memories[first], hardware);
  }
}

void InnerSearch::spread(Loop loop, std::int64_t ways) {
  array_loops_[slot(loop)] = cut_loop(extent_of(layer_.nest, loop), family_.on_array[slot(loop)] * ways, ways, false);
}

void InnerSearch::list_sizes(Loop loop, std::int64_t ways, std::vector<std::int64_t>& sizes) {
  const std::int64_t extent = extent_of(layer_.nest, loop);
  const std::int64_t inner = family_.tile[slot(loop)] == 0 ? extent : std::min(family_.tile[slot(loop)] * ways, extent);
  std::int64_t side = ways * side_for(layer_, loop, hardware_);
  for (const Level& level : family_.tilings.front().levels) side *= level.split.ways(loop);
  tile_ladder(extent, inner, sizes);
  std::erase_if(sizes, [inner](std::int64_t size) { return size <= inner; });
  if (!family_.may_be_clipped) return sizes.push_back(inner);
  tile_ladder(inner, side, smaller_);
  sizes.insert(sizes.end(), smaller_.begin(), smaller_.end());
}

/// How long the first level's memory for each operand is busy with the link, at least.
ByOperand<double> InnerSearch::link_side_cycles(const Tiling& outer, const TilePipeline& pipeline) const {
  const ByOperand<MemoryId>& memories = family_.tilings.front().levels.front().memories;
  const auto& [inputs, weights, outputs] = layer_.uses;
  const double results = real(layer_.nest.outputs()) * layer_.supplies[slot(Operand::outputs)].off_chip;
  const double kept = results > 0 ? 0 : real(layer_.nest.outputs()) * outputs.share;
  const double loaded = cost_.follows_inner_loops(outer, Operand::inputs) ? 0 : pipeline.flows[0].bytes;
  const ByOperand<double> bytes{
      loaded * real(inputs.bits) / real(inputs.stored_bits) + kept * real(outputs.stored_bits) / 8,
      pipeline.flows[1].bytes * real(weights.bits) / real(weights.stored_bits),
      (results + kept) * real(outputs.bits) / 8 + 2 * pipeline.partial_sum_bytes};
  ByOperand<double> cycles{};
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    for (std::size_t other = 0; other < bytes.size(); ++other) {
      if (memories[other] == memories[i]) cycles[i] += bytes[other] * cycles_per_byte_[i];
    }
  }
  return cycles;
}

/// The first level's pipeline, with the least that `inner` can make of it.
TilePipeline InnerSearch::relaxed(const InnerTiling& inner, const Tiling& outer, TilePipeline pipeline) const {
  for (const Operand operand : kOperands) {
    if (!cost_.follows_inner_loops(outer, operand)) continue;
    cost_.set_link_elements(operand, inner.over_link[slot(operand)], pipeline);
    pipeline.flows[slot(operand)].exposed_bytes = 0;
    pipeline.tiles = HUGE_VAL;
  }
  pipeline.compute_cycles = std::max(inner.compute_cycles, is_in_parts(layer_.array) ? 0 : pipeline.compute_cycles);
  return pipeline;
}

double InnerSearch::least_cycles(const TilePipeline& pipeline) const {
  return std::ceil(link_.least_cycles(pipeline) * kJustUnder);
}

bool InnerSearch::is_too_slow(const ArrayWork& work) const {
  return objective_ == Objective::latency && !is_in_parts(layer_.array) && !may_win_({std::floor(work.cycles), 0});
}

Score InnerSearch::bound(const InnerTiling& inner, const TilePipeline& relaxed, double link_cycles,
                         const ByOperand<double>& link_side) const {
  double cycles = std::max(link_cycles, inner.on_chip_cycles);
  for (std::size_t i = 0; i < link_side.size(); ++i)
    cycles = std::max(cycles, std::ceil((inner.serving_cycles[i] + link_side[i]) * kJustUnder));
  double least_pj = 0;
  if (needs_energy(objective_)) {
    Energy energy;
    energy_.add(cost_.activity_off_levels(relaxed), {}, energy);
    least_pj = (energy.total_pj() + inner.on_chip_pj) * kJustUnder;
  }
  return make_score(objective_, cycles, total_bytes(relaxed), least_pj);
}

double InnerSearch::energy_pj(const LevelTraffic& traffic, const TilePipeline& pipeline) const {
  return needs_energy(objective_) ? cost_.energy(traffic, pipeline, energy_).total_pj() : 0;
}

bool InnerSearch::any_may_win(const Tiling& outer, const TilePipeline& least) {
  const ByOperand<double> link_side = link_side_cycles(outer, least);
  for (InnerTiling& inner : family_.tilings) {
    // The rest are no faster.
    if (objective_ == Objective::latency && !may_win_({inner.on_chip_cycles, 0})) break;
    TilePipeline pipeline = relaxed(inner, outer, least);
    if (!may_win_(bound(inner, pipeline, least_cycles(pipeline), link_side))) continue;
    if (!inner.presses_memories && !needs_energy(objective_)) return true;

    inner.levels.front().tiling = outer;
    LevelTraffic traffic(layer_.nest, inner.levels, layer_.array, layer_.uses, hardware_, OuterOrder::best_for_each);
    const LevelTime time = cost_.add_levels(traffic, pipeline);
    const double cycles = std::max(least_cycles(pipeline), time.busiest_cycles);
    if (may_win_(make_score(objective_, cycles, total_bytes(pipeline), energy_pj(traffic, pipeline) * kJustUnder)))
      return true;
  }
  return false;
}

void InnerSearch::visit(const Tiling& outer, const TilePipeline& pipeline,
                        const std::function<void(Score, const Levels&)>& take) {
  const ByOperand<double> link_side = link_side_cycles(outer, pipeline);
  for (std::size_t i = 0; i < tried_.size(); ++i) {
    InnerTiling& inner = family_.tilings[i];
    if (objective_ == Objective::latency && !may_win_({inner.on_chip_cycles, 0})) break;
    TilePipeline least = relaxed(inner, outer, pipeline);
    Tried& tried = tried_[i];
    if (tried.tile == outer.tile && tried.spread == outer.spread)
      least.compute_cycles = std::max(least.compute_cycles, tried.cycles);
    if (!may_win_(bound(inner, least, least_cycles(least), link_side))) continue;
    if (std::isfinite(least.tiles) && !may_win_(bound(inner, least, link_.cycles(least), link_side))) continue;

    inner.levels.front().tiling = outer;
    LevelTraffic traffic(layer_.nest, inner.levels, layer_.array, layer_.uses, hardware_);
    tried = {outer.tile, outer.spread, traffic.work().cycles};
    TilePipeline all = pipeline;
    const LevelTime time = cost_.add_levels(traffic, all);
    const Score score = make_score(objective_, std::max(link_.cycles(all), time.busiest_cycles), total_bytes(all),
                                   energy_pj(traffic, all));
    if (may_win_(score)) take(score, inner.levels);
  }
}

}  // namespace ledge
