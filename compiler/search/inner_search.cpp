#include "compiler/search/inner_search.hpp"

namespace ledge {
namespace {

double total_bytes(const TilePipeline& pipeline) {
  const auto [inputs, weights, outputs] = pipeline.link_bytes();
  return inputs + weights + outputs;
}

}  // namespace

InnerSearch::InnerSearch(InnerSpace& space, const TiledLayer& layer, const Hardware& hardware, const TilingCost& cost,
                         const LinkTiming& link, const EnergyModel& energy, Objective objective, MayWin may_win)
    : space_(space),
      layer_(layer),
      hardware_(hardware),
      cost_(cost),
      link_(link),
      energy_(energy),
      objective_(objective),
      may_win_(std::move(may_win)) {}

Score InnerSearch::bound(const Floor& floor, TilePipeline pipeline, const Tiling& outer) const {
  const InnerTiling& inner = *floor.tiling;
  for (const Operand operand : kOperands) {
    if (!cost_.follows_inner_loops(outer, operand)) continue;
    cost_.set_link_elements(operand, inner.over_link[slot(operand)], pipeline);
    pipeline.flows[slot(operand)].exposed_bytes = 0;
    pipeline.tiles = HUGE_VAL;
  }
  // The first level's own count of cycles takes the array as one piece.
  const double parts = real(std::int64_t{layer_.array.parts[0]} * layer_.array.parts[1]);
  pipeline.compute_cycles = std::max(floor.compute_cycles, parts > 1 ? 0 : pipeline.compute_cycles);
  Energy energy{.arithmetic_pj = inner.on_chip_pj};
  if (needs_energy(objective_)) energy_.add(cost_.activity_off_levels(pipeline), {}, energy);
  return make_score(objective_, std::max(std::ceil(link_.least_cycles(pipeline) * (1 - 1e-12)), floor.on_chip_cycles),
                    total_bytes(pipeline), needs_energy(objective_) ? energy.total_pj() * (1 - 1e-12) : 0);
}

double InnerSearch::energy_pj(const LevelTraffic& traffic, const TilePipeline& pipeline) const {
  return needs_energy(objective_) ? cost_.energy(traffic, pipeline, energy_).total_pj() : 0;
}

bool InnerSearch::list(const Tiling& outer, const TilePipeline& least, std::size_t most) {
  shortlist_.clear();
  for (InnerTiling& inner : space_.tilings) {
    // The rest are no faster.
    if (objective_ == Objective::latency && !may_win_({inner.on_chip_cycles, 0})) break;
    if (!may_win_(bound({&inner, inner.compute_cycles, inner.on_chip_cycles}, least, outer))) continue;
    inner.levels.front().tiling = outer;
    LevelTraffic traffic(layer_.nest, inner.levels, layer_.array, layer_.uses, hardware_, OuterOrder::best_for_each);
    TilePipeline pipeline = least;
    const LevelTime time = cost_.add_levels(traffic, pipeline);
    for (const Operand operand : kOperands) {
      if (!inner.levels.front().holds(operand)) pipeline.flows[slot(operand)].exposed_bytes = 0;
    }
    const double cycles = std::max(std::ceil(link_.least_cycles(pipeline) * (1 - 1e-12)), time.busiest_cycles);
    if (!may_win_(make_score(objective_, cycles, total_bytes(pipeline), energy_pj(traffic, pipeline) * (1 - 1e-12))))
      continue;
    shortlist_.push_back({&inner, pipeline.compute_cycles, time.busiest_cycles});
    if (shortlist_.size() == most) break;
  }
  return !shortlist_.empty();
}

void InnerSearch::visit(const Tiling& outer, const TilePipeline& pipeline,
                        const std::function<void(Score, const Levels&)>& take) {
  for (const Floor& floor : shortlist_) {
    if (!may_win_(bound(floor, pipeline, outer))) continue;
    Levels& levels = floor.tiling->levels;
    levels.front().tiling = outer;
    LevelTraffic traffic(layer_.nest, levels, layer_.array, layer_.uses, hardware_);
    TilePipeline all = pipeline;
    const LevelTime time = cost_.add_levels(traffic, all);
    const Score score = make_score(objective_, std::max(link_.cycles(all), time.busiest_cycles), total_bytes(all),
                                   energy_pj(traffic, all));
    if (may_win_(score)) take(score, levels);
  }
}

}  // namespace ledge
