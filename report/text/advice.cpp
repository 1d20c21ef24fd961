#include <algorithm>
#include <functional>

#include "analysis/profile.hpp"
#include "report/advice.hpp"
#include "report/array_fit.hpp"
#include "report/estimate.hpp"
#include "report/text/advice_sizes.hpp"
#include "report/text/table.hpp"
#include "report/words/remarks.hpp"
#include "report/words/rules.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

constexpr std::size_t kListedTensors = 12;

std::string doubt_items(const Advice& advice) {
  const Evaluation& baseline = advice.baseline->evaluation;
  std::string text;
  for (const Decision& doubt : advice.diagnosis.doubts) {
    const std::string_view words = remedy(doubt, baseline.sized);
    text += item(decision_remark(doubt, baseline, words.empty() ? "" : fmt::format(" {}", words)));
  }
  return text;
}

std::string verdict_lines(const Advice& advice) {
  const Evaluation& baseline = advice.baseline->evaluation;
  const Summary summary = baseline.summary();
  if (summary.compiles == Compiles::fails) return "Expected not to compile:\n" + doubt_items(advice);
  std::string lead = summary.compiles == Compiles::likely ? "Likely to compile: " : "May not compile. If it does: ";
  if (!baseline.hardware->has_vendor_compiler()) lead = "Latency: ";
  if (summary.accelerator_operators == 0) lead = "Nothing runs on the accelerator: ";
  return paragraph(lead + figures_phrase(summary) + '.') + doubt_items(advice);
}

std::string cost_items(const Advice& advice) {
  const Evaluation& baseline = advice.baseline->evaluation;
  std::vector<NotableRule> rules = costly_rules(baseline);
  std::ranges::stable_sort(rules, std::greater{}, [](const NotableRule& rule) { return rule.largest.needed; });
  std::string text;
  for (const NotableRule& rule : rules) {
    if (std::ranges::count(advice.diagnosis.doubts, rule.largest.rule, &Decision::rule) == 0)
      text += item(rule_remark(rule, baseline));
  }
  return text;
}

std::string note_items(const Advice& advice) {
  const Evaluation& baseline = advice.baseline->evaluation;
  std::string text;
  for (const Note& note : advice.diagnosis.notes) text += paragraph(describe(note, baseline), "  - ");
  for (const NotableRule& rule : assumed_rules(baseline)) {
    if (rule.largest.rule == Rule::shape_folding) text += item(decision_remark(rule.largest, baseline));
  }
  return text;
}

std::string command_line(const std::string& command, std::string_view indent) {
  return command.empty() ? "" : fmt::format("{}{}\n", indent, printable(command));
}

std::string part_section(const Advice& advice) {
  if (!advice.part || !advice.plan.changes.empty()) return "";
  const LargestPart& part = *advice.part;
  const Evaluation& baseline = advice.baseline->evaluation;
  const std::string command = compiler_command(part, advice);
  Table table("lll");
  for (const auto& [word, tensors] : {std::pair{"from", &part.inputs}, std::pair{"to", &part.outputs}}) {
    for (const TensorId id : std::span(*tensors).first(std::min(tensors->size(), kListedTensors))) {
      table.add({word, to_string(baseline.sized.file_shape(id)), short_name(baseline.graph().tensors[id].name, 70)});
    }
    if (tensors->size() > kListedTensors)
      table.add({word, "", fmt::format("{} more, which --json lists", tensors->size() - kListedTensors)});
  }
  return section(
      fmt::format("The largest part that could run has {} of {} operators and {} of {} multiply-accumulates",
                  part.operators, baseline.graph().operators.size(), format_count(part.macs),
                  format_count(baseline.sized.macs)),
      table.render() + command_line(command.empty() ? "Export this part as a model of its own." : command, "  "));
}

/// For a model that does not compile, whose other details can wait.
std::string part_summary(const Advice& advice) {
  if (!advice.part || !advice.plan.changes.empty()) return "";
  const LargestPart& part = *advice.part;
  const SizedGraph& sized = advice.baseline->evaluation.sized;
  const std::string command = compiler_command(part, advice);
  return '\n' +
         paragraph(fmt::format(
             "The largest part that could run has {} of {} operators and {}% of the arithmetic; --json "
             "lists the tensors at its ends.{}",
             part.operators, sized.graph->operators.size(), part.macs / std::max<std::int64_t>(sized.macs / 100, 1),
             command.empty() ? " Export this part as a model of its own." : "")) +
         command_line(command, "  ");
}

std::string host_summary(const Advice& advice) {
  std::vector<LayerId> layers;
  for (const Blocker& blocker : advice.diagnosis.blockers) {
    if (blocker.first.rule == Rule::unsupported_operator) layers.push_back(blocker.first.layer);
  }
  if (layers.empty() || !advice.plan.changes.empty()) return "";
  return '\n' +
         paragraph(fmt::format("The accelerator has no {}. --json has every reason that keeps a layer on the host.",
                               operators_phrase(layers, advice.baseline->evaluation.graph())));
}

std::string plan_section(const Advice& advice) {
  const Plan& plan = advice.plan;
  const Evaluation& baseline = advice.baseline->evaluation;
  if (plan.changes.empty()) {
    if (baseline.program.verdict.compiles == Compiles::fails)
      return "\nNo change that ledge knows would make it compile.\n";
    if (!advice.changes.empty()) return "\nNeither `ledge fix` nor a compiler flag gains anything.\n";
    return "\nLeave it as it is: no change that ledge knows makes this size faster or smaller.\n";
  }
  std::string text;
  int number = 0;
  for (const Change& change : plan.changes)
    text += paragraph(describe(change, baseline), fmt::format("{:>3}. ", ++number));
  text += paragraph(figures_phrase(plan.summary) + '.', "     => ");
  for (const std::string& command : plan_commands(advice)) text += command_line(command, "     ");
  return section(fmt::format("Best plan, with no retraining: {}", gain_phrase(plan.summary, baseline.summary())), text);
}

/// Leaves out what the plan holds, and what takes more trouble than the plan without doing better.
std::string changes_section(const Advice& advice) {
  const Plan& plan = advice.plan;
  const Evaluation& baseline = advice.baseline->evaluation;
  std::string text;
  for (const Change& change : advice.changes) {
    const auto is_same = [&](const Change& step) { return step.kind == change.kind && step.layers == change.layers; };
    if (std::ranges::any_of(plan.changes, is_same)) continue;
    if (change.retraining && !gains(change.summary, plan.summary)) continue;
    text += paragraph(describe(change, baseline), "  - ");
    text += paragraph(fmt::format("{}: {}.{}", figures_phrase(change.summary, change.calls),
                                  gain_phrase(change.summary, baseline.summary(), change.calls),
                                  change.retraining ? " Needs retraining." : ""),
                      "    => ");
    text += command_line(compiler_command(change, advice), "    ");
  }
  return section(
      plan.changes.empty() ? "What would help, each priced on its own" : "Other changes, each priced on its own", text);
}

}  // namespace

std::string cache_orders_text(std::span<const CacheOrder> orders, const Request& request) {
  constexpr std::size_t kListedOrders = 6;
  Table table("rlrrr");
  table.add({"busy", "model", "cached", "streamed", "latency"});
  for (const CacheOrder& order : orders.first(std::min(orders.size(), kListedOrders))) {
    for (std::size_t i = 0; i < order.models.size(); ++i) {
      const Amounts& amounts = order.summaries[i].amounts;
      table.add({i == 0 ? fmt::format("{:.1f}%", 100 * order.busy_seconds) : "",
                 short_name(request.models[order.models[i]]), format_bytes(amounts[Account::cached_parameters]),
                 format_bytes(amounts[Account::streamed_parameters]), format_time(amounts[Account::latency_ns])});
    }
  }
  return "Orders for co-compiling, best first, by the share of each second that their calls take\n" + table.render() +
         '\n' + command_line(compiler_command(orders.front(), request), "  ");
}

std::string advice_text(const Advice& advice) {
  const Evaluation& baseline = advice.baseline->evaluation;
  std::string text = evaluation_title(baseline) + '\n';
  text += verdict_lines(advice) + budget_section(advice) + plan_section(advice) + changes_section(advice);
  if (baseline.program.verdict.compiles == Compiles::fails) {
    const bool size_matters = advice.sizes && advice.sizes->runs.size() > 1 && advice.sizes->largest;
    return text + part_summary(advice) + host_summary(advice) + (size_matters ? sizes_sections(advice) : "");
  }
  text += section("Left on the host", items(blocker_remarks(advice.diagnosis, baseline)));
  text += section("What costs extra", cost_items(advice));
  text += section("How the vendor treats this model", note_items(advice));
  text += array_fit_text(advice.array_fit, baseline);
  text += part_section(advice);
  return text + sizes_sections(advice);
}

}  // namespace ledge
