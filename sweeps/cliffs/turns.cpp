#include "sweeps/cliffs/turns.hpp"

#include <algorithm>

#include "analysis/bound.hpp"

namespace ledge {
namespace {

const Decision* cache_decision(const Neighbour& point) {
  const std::vector<Decision>& decisions = point.evaluation.program.decisions;
  const auto found = std::ranges::find(decisions, Rule::kv_cache, &Decision::rule);
  return found == decisions.end() ? nullptr : &*found;
}

}  // namespace

std::optional<Cliff> find_turn(const Neighbour& before, const Neighbour& after) {
  const Graph& graph = after.evaluation.graph();
  if (std::ranges::none_of(graph.inputs, [&](TensorId id) { return graph.tensors[id].cache; })) return std::nullopt;
  const Decision* const earlier = cache_decision(before);
  const Decision* const later = cache_decision(after);
  if (earlier == nullptr || later == nullptr) return std::nullopt;
  const auto turn = [&](CliffMetric metric, Rule rule, LayerId layer) {
    return Cliff{0, metric, rule, layer, value_of(metric, before.summary), value_of(metric, after.summary)};
  };
  if (earlier->choice != later->choice) return turn(CliffMetric::spill, Rule::kv_cache, later->layer);
  if (busy_times(before.evaluation).link_bound() != busy_times(after.evaluation).link_bound())
    return turn(CliffMetric::latency, Rule::link_bound, kWholeModel);
  return std::nullopt;
}

}  // namespace ledge
