#include "report/words/remarks.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "models/caveats.hpp"
#include "report/advice.hpp"
#include "report/words/language.hpp"
#include "report/words/names.hpp"
#include "report/words/rule_table.hpp"
#include "report/words/rules.hpp"
#include "report/words/sweep.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

/// For a list that may be as long as the model.
template <typename Item, typename Describe>
Remarks first_few(const std::vector<Item>& all, const Describe& words) {
  constexpr std::size_t kListed = 6;
  Remarks remarks;
  for (std::size_t i = 0; i < std::min(all.size(), kListed); ++i) remarks.push_back(words(all[i]));
  if (all.size() > kListed) remarks.push_back(fmt::format("--json lists {} more.", all.size() - kListed));
  return remarks;
}

/// The remedy for what keeps an operator on the host stands under its own heading.
std::string with_remedy(const Decision& cause) {
  const std::string_view words = words_for(cause.rule).remedy;
  return cause.choice == Choice::host || words.empty() ? "" : fmt::format(" {}", words);
}

/// Blockers with one remedy, under the costliest of them.
struct BlockerGroup {
  const Blocker* lead = nullptr;
  std::string_view remedy;
  std::vector<LayerId> layers;
  Nanoseconds time = 0;
};

std::vector<BlockerGroup> group_blockers(const Diagnosis& diagnosis, const Evaluation& evaluation) {
  std::vector<BlockerGroup> groups;
  for (const Blocker& blocker : diagnosis.blockers) {
    const std::string_view words = remedy(blocker.first, evaluation.sized);
    auto group = std::ranges::find(groups, words, &BlockerGroup::remedy);
    if (group == groups.end()) group = groups.insert(group, {&blocker, words});
    if (blocker.host_time > group->lead->host_time) group->lead = &blocker;
    group->layers.insert(group->layers.end(), blocker.layers.begin(), blocker.layers.end());
  }
  for (BlockerGroup& group : groups) {
    std::ranges::sort(group.layers);
    group.layers.erase(std::unique(group.layers.begin(), group.layers.end()), group.layers.end());
    for (const LayerId layer : group.layers) group.time += evaluation.estimate.layers[layer].latency;
    std::erase(group.layers, group.lead->first.layer);
  }
  std::ranges::stable_sort(groups, std::greater{}, &BlockerGroup::time);
  return groups;
}

}  // namespace

std::string at_layer(const Decision& decision, const Graph& graph) {
  return decision.layer == kWholeModel ? "" : operator_and_layer(graph, decision.layer);
}

std::string operators_phrase(const std::vector<LayerId>& layers, const Graph& graph) {
  std::vector<std::string_view> names;
  for (const LayerId layer : layers) {
    const std::string_view name = op_name(graph.operators[layer]);
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  if (names.size() < 2) return join(names);
  return fmt::format("{} and {}", join(std::span(names).first(names.size() - 1)), names.back());
}

std::string decision_remark(const Decision& decision, const Evaluation& evaluation, std::string_view more) {
  const std::string where = at_layer(decision, evaluation.graph());
  return fmt::format("{}{}{}{}", where, where.empty() ? "" : ": ", describe(decision, evaluation.sized), more);
}

std::string rule_remark(const NotableRule& rule, const Evaluation& evaluation) {
  return decision_remark(
      rule.largest, evaluation,
      rule.layers > 1 ? fmt::format(" The same goes for {}.", counted(rule.layers - 1, "more layer")) : "");
}

Remarks doubt_remarks(const Evaluation& evaluation) {
  const Verdict& verdict = evaluation.program.verdict;
  if (verdict.compiles == Compiles::likely) return {};
  Remarks remarks{decision_remark(verdict.cause, evaluation, with_remedy(verdict.cause))};
  // The compiler names only the first operator that it cannot read, so users find the others one run at a time.
  std::set<std::string_view> named;
  for (const Decision& decision : evaluation.program.decisions) {
    if (decision.rule != Rule::unreadable_operator && decision.rule != Rule::unreadable_version) continue;
    const bool is_new = named.insert(op_name(evaluation.graph().operators[decision.layer])).second;
    if (is_new && decision.layer != verdict.cause.layer) remarks.push_back(decision_remark(decision, evaluation));
  }
  return remarks;
}

Remarks caveat_remarks(const Evaluation& evaluation) {
  return first_few(caveat_notes(evaluation.sized), [](const CaveatNote& note) { return note.message; });
}

Remarks blocker_remarks(const Diagnosis& diagnosis, const Evaluation& evaluation) {
  Remarks remarks;
  for (const BlockerGroup& group : group_blockers(diagnosis, evaluation)) {
    const std::string who = group.layers.empty() ? "It takes"
                                                 : fmt::format("It and {} more ({}) take", group.layers.size(),
                                                               operators_phrase(group.layers, evaluation.graph()));
    const std::string more = fmt::format(" {} {} on the host. {}", who, format_time(group.time), group.remedy);
    remarks.push_back(decision_remark(group.lead->first, evaluation, more));
  }
  if (diagnosis.followers > 0) {
    remarks.push_back(fmt::format("The accelerator could run {}, but not after these. That adds {} on the host.",
                                  counted(diagnosis.followers, "more operator"),
                                  format_time(diagnosis.followers_time)));
  }
  return remarks;
}

Remarks cost_remarks(const Evaluation& evaluation) {
  Remarks remarks;
  for (const NotableRule& rule : costly_rules(evaluation)) remarks.push_back(rule_remark(rule, evaluation));
  return remarks;
}

Remarks assumption_remarks(const Evaluation& evaluation) {
  Remarks remarks = first_few(evaluation.sized.assumptions,
                              [&](const ShapeAssumption& shape) { return describe(shape, evaluation.sized); });
  for (const NotableRule& rule : assumed_rules(evaluation)) remarks.push_back(rule_remark(rule, evaluation));
  for (const OtherWidth& width : other_widths(evaluation)) remarks.push_back(describe(width));
  if (const std::string& simplified = evaluation.hardware->simplifications; !simplified.empty()) {
    remarks.push_back(simplified);
  }
  if (const std::int64_t compiler = evaluation.hardware->split.compiler_version;
      evaluation.program.has_file() && compiler != kLastCompiler) {
    remarks.push_back(
        fmt::format("This run follows compiler {} where it is known to differ: in the operators that it "
                    "reads and maps, and in how it stores relayout matrices.",
                    compiler));
  }
  return remarks;
}

}  // namespace ledge
