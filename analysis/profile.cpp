#include "analysis/profile.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <utility>

namespace ledge {
namespace {

template <typename Wanted>
std::vector<NotableRule> group_by_rule(const Program& program, Wanted wanted) {
  std::vector<NotableRule> groups;
  for (const Decision& decision : program.decisions) {
    if (!wanted(decision)) continue;
    auto group = std::ranges::find(groups, decision.rule, [](const NotableRule& g) { return g.largest.rule; });
    if (group == groups.end()) group = groups.insert(group, {decision});
    if (decision.needed > group->largest.needed) group->largest = decision;
    ++group->layers;
  }
  return groups;
}

}  // namespace

std::vector<Amounts> amounts_by_layer(const Evaluation& evaluation) {
  std::vector<Amounts> amounts(evaluation.graph().operators.size());
  for (const Ledger* ledger : {&evaluation.program.ledger, &evaluation.estimate.ledger}) {
    for (const Charge& charge : ledger->charges()) {
      if (charge.layer != kWholeModel) amounts[charge.layer][charge.account] += charge.amount;
    }
  }
  return amounts;
}

std::vector<LayerTime> times_by_layer(const Evaluation& evaluation) {
  const std::vector<LayerEstimate>& layers = evaluation.estimate.layers;
  std::vector<LayerTime> times(layers.size());
  std::vector<Nanoseconds> largest(layers.size());
  for (const Charge& charge : evaluation.estimate.ledger.charges()) {
    if (charge.layer == kWholeModel || charge.account != Account::latency_ns) continue;
    if (charge.rule == Rule::host_compute) times[charge.layer].host += charge.amount;
    if (charge.amount <= largest[charge.layer]) continue;
    largest[charge.layer] = charge.amount;
    times[charge.layer].costliest = charge.rule;
  }
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const Cycles busy = layers[i].compute + layers[i].stalls[static_cast<std::size_t>(StallCause::bank_conflict)];
    const Nanoseconds on_chip = layers[i].latency - times[i].host;
    const double compute = static_cast<double>(busy) * 1e9 / evaluation.hardware->clock_hz;
    times[i].compute = std::min(on_chip, checked_round(compute));
    times[i].link = on_chip - times[i].compute;
  }
  return times;
}

std::vector<RuleShare> shares_by_rule(const Evaluation& evaluation) {
  constexpr std::size_t kUsualRules = 16;
  std::vector<RuleShare> shares;
  shares.reserve(kUsualRules);
  // A page asks this of every point of a sweep, so rules are looked up by their number.
  std::array<std::uint8_t, 256> places{};
  std::array<std::pair<Nanoseconds, Bytes>, 256> largest{};
  const auto add = [&](const Charge& charge, Nanoseconds time, Bytes bytes) {
    const auto rule = static_cast<std::size_t>(charge.rule);
    if (places[rule] == 0) {
      shares.push_back({charge.rule});
      places[rule] = static_cast<std::uint8_t>(shares.size());
    }
    RuleShare& share = shares[places[rule] - 1];
    share.time += time;
    share.file_bytes += bytes;
    if (std::pair(time, bytes) <= largest[rule]) return;
    largest[rule] = {time, bytes};
    share.layer = charge.layer;
  };
  for (const Charge& charge : evaluation.estimate.ledger.charges()) {
    if (charge.account == Account::latency_ns) add(charge, charge.amount, 0);
  }
  if (evaluation.program.has_file()) {
    for (const Charge& charge : evaluation.program.ledger.charges()) {
      if (charge.account != Account::spill) add(charge, 0, charge.amount);
    }
  }
  std::ranges::sort(shares, std::greater{},
                    [](const RuleShare& s) { return std::tuple(s.time, s.file_bytes, s.rule); });
  return shares;
}

std::vector<LayerId> costliest_layers(const Evaluation& evaluation, std::size_t most) {
  const std::vector<LayerEstimate>& layers = evaluation.estimate.layers;
  std::vector<LayerId> order(layers.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](LayerId layer) { return layers[layer].latency == 0; });
  std::ranges::stable_sort(order, std::greater{}, [&](LayerId layer) { return layers[layer].latency; });
  order.resize(std::min(order.size(), most));
  return order;
}

std::vector<NotableRule> costly_rules(const Evaluation& evaluation) {
  return group_by_rule(evaluation.program, [](const Decision& decision) {
    // An attention's bands save work and traffic.
    if (decision.rule == Rule::masked_keys || decision.rule == Rule::running_softmax) return false;
    const Choice choice = decision.choice;
    return choice == Choice::matrix || choice == Choice::streamed || choice == Choice::banded ||
           choice == Choice::spilled;
  });
}

std::vector<NotableRule> assumed_rules(const Evaluation& evaluation) {
  return group_by_rule(evaluation.program, [](const Decision& decision) { return decision.assumed; });
}

LatencyBand latency_band(const Evaluation& evaluation) {
  const auto latency = static_cast<double>(evaluation.estimate.steady_latency());
  const double error = std::min(evaluation.hardware->latency_error, 1.0);
  return {checked_round(latency * (1 - error)), checked_round(latency * (1 + error))};
}

}  // namespace ledge
