#include "sweeps/cliffs/cliff.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/array_rules.hpp"
#include "sweeps/cliffs/turns.hpp"

namespace ledge {
namespace {

/// These costs follow the size of a layer, and nothing decides them. What an array loses to its folds is booked apart.
bool follows_size(Rule rule) {
  return rule == Rule::compute || rule == Rule::host_compute || rule == Rule::input_transfer ||
         rule == Rule::output_transfer || rule == Rule::weights || rule == Rule::constant_operand ||
         rule == Rule::host_tensors;
}

/// These costs follow from another rule's decision, which is then the better cause to name.
bool is_consequence(Rule rule) {
  return follows_size(rule) || rule == Rule::layer_instructions || rule == Rule::memory_stall ||
         rule == Rule::memory_bandwidth || rule == Rule::off_chip_traffic;
}

std::int64_t amount(CliffMetric metric, const Amounts& amounts) {
  switch (metric) {
    case CliffMetric::compiled_file: return amounts.compiled_file();
    case CliffMetric::latency: return amounts[Account::latency_ns];
    case CliffMetric::streamed_parameters: return amounts[Account::streamed_parameters];
    case CliffMetric::spill: return amounts[Account::spill];
    default: return 0;
  }
}

/// A rise must exceed `trend`, the growth of the input, by the cliff ratio; a fall need only reach that ratio.
bool jumps(std::int64_t before, std::int64_t after, double trend) {
  if (before == 0 || after == 0) return before != after;
  if (std::isinf(trend)) return false;
  const double ratio = static_cast<double>(after) / static_cast<double>(before);
  return ratio >= kCliffRatio * trend || ratio * kCliffRatio <= 1;
}

using ByRule = std::array<std::int64_t, 256>;

/// One more fold adds idle cycles, and also fills, drains and issues. They count as one, under the side that overflowed
/// if there is one, so that the repeats of a cliff have the same cause.
void pool_array_overheads(ByRule& by_rule) {
  constexpr std::int64_t kLeastIdlePart = 16;  // Below one part in this many, idling merely grew with the layer.
  std::int64_t pooled = 0;
  Rule idlest = Rule::idle_rows;
  for (const Rule rule : {Rule::idle_rows, Rule::idle_columns, Rule::idle_cores, Rule::fill_and_drain, Rule::issue}) {
    pooled += by_rule[slot(rule)];
    if (is_idling(rule) && by_rule[slot(rule)] > by_rule[slot(idlest)]) idlest = rule;
  }
  if (pooled <= 0) return;
  const Rule busiest =
      by_rule[slot(Rule::issue)] > by_rule[slot(Rule::fill_and_drain)] ? Rule::issue : Rule::fill_and_drain;
  std::int64_t& leader = by_rule[slot(by_rule[slot(idlest)] > pooled / kLeastIdlePart ? idlest : busiest)];
  leader = std::max(leader, pooled);
}

/// The layer that moved most under the rule that moved most. Null if most of the jump is only the layers' growth.
const Cause* blame(CliffMetric metric, const Difference& difference, bool size_counts) {
  const std::int64_t whole = amount(metric, difference.delta());
  const auto share = [&](const Cause& cause) {
    if (!size_counts && follows_size(cause.rule)) return std::int64_t{0};
    return whole < 0 ? -amount(metric, cause.delta) : amount(metric, cause.delta);
  };
  ByRule by_rule{};
  std::int64_t decided = 0;
  for (const Cause& cause : difference.causes()) {
    const std::int64_t part = share(cause);
    by_rule[static_cast<std::size_t>(cause.rule)] += part;
    decided += part;
  }
  if (decided <= std::abs(whole) / 2) return nullptr;
  pool_array_overheads(by_rule);
  const auto rule = static_cast<Rule>(std::ranges::max_element(by_rule) - by_rule.begin());
  const Cause* const leader = &*std::ranges::max_element(
      difference.causes(), {}, [&](const Cause& cause) { return cause.rule == rule ? share(cause) : 0; });
  if (leader->flipped() || !is_consequence(rule)) return leader;
  for (const Cause& cause : difference.causes()) {
    if (cause.after_layer == leader->after_layer && cause.flipped()) return &cause;
  }
  return leader;
}

/// Where the compute hides the traffic, fused stages tie with unfused ones, and the search takes now one, now the
/// other.
bool are_tied_plans(const Evaluation& before, const Evaluation& after) {
  constexpr std::int64_t kLeastPart = 100;  // Of the latency.
  const bool fused = !before.program.cuts.empty() || !after.program.cuts.empty();
  return fused && !after.program.has_file() &&
         std::abs(after.estimate.link_time - before.estimate.link_time) < after.estimate.steady_latency() / kLeastPart;
}

}  // namespace

std::int64_t value_of(CliffMetric metric, const Summary& summary) {
  if (metric == CliffMetric::host_operators) return summary.host_operators;
  if (metric == CliffMetric::compiles) return static_cast<std::int64_t>(summary.compiles);
  return amount(metric, summary.amounts);
}

double Cliff::severity() const {
  // These can rise from 0, an infinite ratio. They rank last, since neither the file nor the latency jumped with them.
  if (metric == CliffMetric::streamed_parameters || metric == CliffMetric::spill) return 1;
  if (metric == CliffMetric::host_operators || metric == CliffMetric::compiles) {
    return 1 + static_cast<double>(std::abs(after - before));
  }
  const auto [low, high] = std::minmax(before, after);
  return static_cast<double>(high) / static_cast<double>(std::max<std::int64_t>(low, 1));
}

std::optional<Cliff> find_cliff(const Neighbour& before, const Neighbour& after, double trend, Difference& scratch) {
  if (const std::optional<Cliff> turn = find_turn(before, after)) return turn;
  bool subtracted = false;
  std::array<Cliff, kCliffMetricNames.size()> candidates;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    const auto metric = static_cast<CliffMetric>(index);
    candidates[index] = {
        .metric = metric, .before = value_of(metric, before.summary), .after = value_of(metric, after.summary)};
  }
  Cliff& file = candidates[static_cast<std::size_t>(CliffMetric::compiled_file)];
  Cliff& latency = candidates[static_cast<std::size_t>(CliffMetric::latency)];
  if (latency.severity() > file.severity()) std::swap(file, latency);
  // A cliff names a layer of the model's graph, which a point that was laid out afresh does not have.
  const bool own_layers = before.evaluation.sized.own_graph || after.evaluation.sized.own_graph;
  for (Cliff& cliff : candidates) {
    const CliffMetric metric = cliff.metric;
    const bool counted = metric == CliffMetric::host_operators || metric == CliffMetric::compiles;
    if (counted ? cliff.before == cliff.after : !jumps(cliff.before, cliff.after, trend)) continue;
    if (metric == CliffMetric::compiles) {
      const Decision& cause = (cliff.rises() ? after : before).evaluation.program.verdict.cause;
      cliff.layer = own_layers ? kWholeModel : cause.layer;
      cliff.rule = cause.rule;
      return cliff;
    }
    if (!std::exchange(subtracted, true)) scratch.compute(before.evaluation, after.evaluation);
    const Cause* const cause =
        counted ? scratch.leading_placement() : blame(metric, scratch, cliff.before == 0 || cliff.after == 0);
    if (cause == nullptr) continue;
    // Data that was off chip already and only grew is no new cliff.
    const bool off_chip = metric == CliffMetric::streamed_parameters || metric == CliffMetric::spill;
    if (off_chip && cliff.before != 0 && cliff.after != 0) {
      const bool tied = metric == CliffMetric::spill && cause->rule != Rule::kv_cache &&
                        are_tied_plans(before.evaluation, after.evaluation);
      if (tied || !cause->flipped()) continue;
    }
    cliff.layer = own_layers ? kWholeModel : cause->after_layer;
    cliff.rule = cause->rule;
    return cliff;
  }
  return std::nullopt;
}

}  // namespace ledge
