#include <algorithm>

#include "report/estimate.hpp"
#include "report/explanation.hpp"
#include "report/text/table.hpp"
#include "report/words/causes.hpp"
#include "report/words/names.hpp"
#include "report/words/rules.hpp"
#include "report/words/sweep.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

constexpr std::size_t kExplainedLayers = 3;
constexpr std::size_t kExplainedTensors = 4;

std::string totals_table(const Explanation& explanation) {
  const Summary before = explanation.before->evaluation.summary();
  const Summary after = explanation.after->evaluation.summary();
  Table table("lrrr");
  table.add({"", side_name(explanation, false), side_name(explanation, true), "change"});
  const auto add = [&](const char* title, std::int64_t from, std::int64_t to, std::string (*format)(std::int64_t)) {
    if (from != 0 || to != 0) table.add({title, format(from), format(to), signed_text(to - from, format)});
  };
  const auto add_account = [&](const char* title, Account account, std::string (*format)(std::int64_t)) {
    add(title, before.amounts[account], after.amounts[account], format);
  };
  if (explanation.has_files())
    add("Compiled file", before.amounts.compiled_file(), after.amounts.compiled_file(), format_bytes);
  add_account("Parameters cached on chip", Account::cached_parameters, format_bytes);
  add_account("Parameters streamed", Account::streamed_parameters, format_bytes);
  add_account("Instructions", Account::instructions, format_bytes);
  add_account("Activations spilled", Account::spill, format_bytes);
  add("Operators on the host", before.host_operators, after.host_operators, format_count);
  add("Multiply-accumulates", before.macs, after.macs, format_count);
  add_account("Cycles", Account::cycles, format_count);
  add_account("Latency", Account::latency_ns, format_time);
  if (before.compiles != Compiles::likely || after.compiles != Compiles::likely) {
    table.add({"Compiles", replace_all(to_string(before.compiles), "_", " "),
               replace_all(to_string(after.compiles), "_", " ")});
  }
  return table.render();
}

std::string rules_table(const Explanation& explanation) {
  Table table("lrrrrrr");
  table.add({"cause", "layers", "file", "streamed", "spill", "cycles", "latency"});
  const auto add = [&](std::string_view title, const std::string& layers, const Amounts& delta) {
    table.add({std::string(title), layers, signed_text(delta.compiled_file(), format_bytes),
               signed_text(delta[Account::streamed_parameters], format_bytes),
               signed_text(delta[Account::spill], format_bytes), signed_text(delta[Account::cycles], format_count),
               signed_text(delta[Account::latency_ns], format_time)});
  };
  for (const CauseGroup& group : explanation.groups) {
    if (group.delta != Amounts{}) add(label(group.rule), format_count(std::ssize(group.causes)), group.delta);
  }
  add("total", "", explanation.difference.delta());
  return "\nAll causes; --json has them layer by layer\n" + table.render();
}

std::string peak_item(const ExplainedPoint& point, const std::string& name) {
  if (point.peak_step < 0) return "";
  const Program& program = point.evaluation.program;
  const Graph& graph = point.evaluation.graph();
  std::string text = fmt::format("[{}] {} at {}", name, format_bytes(program.activation_peak_per_core),
                                 layer_title(graph, program.steps[point.peak_step].layer));
  for (std::size_t i = 0; i < std::min(point.live_at_peak.size(), kExplainedTensors); ++i) {
    const Activation& activation = program.activations[point.live_at_peak[i]];
    text += fmt::format("{} '{}' ({}, {})", i == 0 ? ", holding" : ",", tensor_label(graph, activation.tensor),
                        to_string(point.evaluation.sized.file_shape(activation.tensor)),
                        format_bytes(activation.bytes_per_core));
  }
  if (point.live_at_peak.size() > kExplainedTensors)
    text += fmt::format(" and {} more", point.live_at_peak.size() - kExplainedTensors);
  return paragraph(text + '.', "  - ");
}

}  // namespace

std::string major_causes_text(const Explanation& explanation, std::size_t layers) {
  std::string text;
  int number = 0;
  for (const CauseGroup& group : explanation.groups) {
    if (!group.major) continue;
    const std::string where = group.causes.size() > 1 ? " at " + counted(std::ssize(group.causes), "layer") : "";
    text += paragraph(fmt::format("{}{}: {}", label(group.rule), where, describe(group.delta)),
                      fmt::format("  {}. ", ++number));
    for (const Cause* cause : std::span(group.causes).first(std::min(group.causes.size(), layers))) {
      const CauseSite site = site_of(*cause, explanation);
      const std::string title = layer_title(site.evaluation.graph(), site.layer);
      text += paragraph(
          where.empty() || cause->delta == Amounts{} ? title : fmt::format("{}: {}", title, describe(cause->delta)),
          "     - ");
      // Later layers would repeat the first one's sentence, except those that spill or that change sides.
      if (cause == group.causes.front() || cause->host_operators != 0 || group.rule == Rule::activation_spill) {
        text += paragraph(describe(*cause, explanation), "       ");
      }
    }
  }
  return text;
}

std::string explanation_text(const Explanation& explanation) {
  std::string text = fmt::format("From  {}\nto    {}\n\n{}", evaluation_title(explanation.before->evaluation),
                                 evaluation_title(explanation.after->evaluation), totals_table(explanation));
  if (explanation.groups.empty()) return text + "\nThe compiler decides the same for both, and they cost the same.\n";
  if (!explanation.movements.empty()) text += "\nWhat changes\n";
  for (const Movement& movement : explanation.movements) text += paragraph(describe(movement, explanation), "  - ");
  if (const std::string why = major_causes_text(explanation, kExplainedLayers); !why.empty()) text += "\nWhy\n" + why;
  if (!explanation.knock_ons.empty()) text += "\nKnock-on effects, counted in the causes\n";
  for (const KnockOn& effect : explanation.knock_ons) text += paragraph(describe(effect, explanation), "  - ");
  text += rules_table(explanation);
  const std::string peaks = peak_item(*explanation.before, side_name(explanation, false)) +
                            peak_item(*explanation.after, side_name(explanation, true));
  return peaks.empty() ? text : text + "\nThe most activations that one core holds at once\n" + peaks;
}

}  // namespace ledge
