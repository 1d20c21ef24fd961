#include "report/text/advice_sizes.hpp"

#include <algorithm>

#include "report/advice.hpp"
#include "report/text/table.hpp"
#include "report/words/remarks.hpp"
#include "report/words/rules.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

constexpr std::ptrdiff_t kListedRuns = 12;

std::string verdict_words(Compiles compiles) { return replace_all(to_string(compiles), "_", " "); }

std::string clock_words(double hertz) { return fmt::format("{:g} MHz", hertz / 1e6); }

std::string latency_words(const Summary& summary) { return format_time(summary.amounts[Account::latency_ns]); }

/// Only a model that a vendor has `compiled` has a file and a verdict.
std::string best_sizes_section(const SizeAdvice& sizes, const Budget& budget, bool compiled) {
  const std::string_view axis = axis_name(sizes.axis);
  if (!sizes.largest) {
    return budget.given()
               ? ""
               : fmt::format("\nAs it is, no {} from {} to {} works and compiles.\n", axis, sizes.first, sizes.last);
  }
  Table table(compiled ? "rrrrrll" : "rrrl");
  const auto add_row = [&](std::vector<std::string> cells) {
    table.add(compiled ? cells : std::vector{cells[0], cells[1], cells[4], cells[6]});
  };
  add_row({std::string(axis), "latency", "file", "streamed", "on host", "compiles", ""});
  const auto add = [&](const SizePoint& point, std::string_view remark) {
    const Amounts& amounts = point.summary.amounts;
    add_row({std::to_string(point.extent), format_time(amounts[Account::latency_ns]),
             format_bytes(amounts.compiled_file()), format_bytes(amounts[Account::streamed_parameters]),
             format_count(point.summary.host_operators), verdict_words(point.summary.compiles), std::string(remark)});
  };
  for (const SizePoint& point : sizes.best_near) add(point, point.extent == sizes.wanted ? "the size asked for" : "");
  if (sizes.best_per_element) add(*sizes.best_per_element, "least time per input element");
  if (budget.given())
    add(*sizes.largest, sizes.largest->extent == sizes.last ? "largest within the budget, and the last tried"
                                                            : "largest within the budget");
  return section(fmt::format("Best {}s near {} (searched {} to {}): no larger one is as fast{}", axis, sizes.wanted,
                             sizes.first, sizes.last, compiled ? ", or has a much smaller file" : ""),
                 table.render());
}

std::string runs_section(const SizeAdvice& sizes, const Graph& graph) {
  if (sizes.runs.size() < 2) return "";
  // If there are too many stretches of sizes to list, keep those around the wanted size.
  const auto here = std::ranges::lower_bound(sizes.runs, sizes.wanted, {}, &SizeRun::last) - sizes.runs.begin();
  const auto listed = std::min(std::ssize(sizes.runs), kListedRuns);
  const auto first = std::clamp<std::ptrdiff_t>(here - listed / 2, 0, std::ssize(sizes.runs) - listed);
  Table table("rrll");
  table.add({std::string(axis_name(sizes.axis)), "on host", "compiles", "limit"});
  for (const SizeRun& run : std::span(sizes.runs).subspan(first, listed)) {
    const auto& [extent, summary, works, other_weights, limit] = run.first;
    const std::string where = limit ? at_layer(*limit, graph) : "";
    table.add({extent == run.last ? std::to_string(extent) : fmt::format("{} to {}", extent, run.last),
               format_count(summary.host_operators), verdict_words(summary.compiles),
               limit ? fmt::format("{}{}{}", label(limit->rule), where.empty() ? "" : " at ", where) : ""});
  }
  const auto unlisted = std::ssize(sizes.runs) - listed;
  return section("Where operators move to the host, or compiling comes into doubt",
                 table.render() + (unlisted > 0 ? fmt::format("  --json lists {} more.\n", unlisted) : ""));
}

std::string budget_answer(const Advice& advice) {
  const Summary here = advice.baseline->evaluation.summary();
  if (!advice.sizes) {
    return fmt::format("The model takes {}, and is {} the budget. It has no width to vary.", latency_words(here),
                       advice.meets_budget() ? "within" : "over");
  }
  const SizeAdvice& sizes = *advice.sizes;
  const std::string_view axis = axis_name(sizes.axis);
  if (!sizes.largest) return fmt::format("No {} from {} to {} is within the budget.", axis, sizes.first, sizes.last);
  return fmt::format("The largest {} within the budget is {}, at {}.", axis, sizes.largest->extent,
                     latency_words(sizes.largest->summary));
}

std::string band_sentence(const Advice& advice) {
  const double error = advice.baseline->hardware.latency_error;
  if (error == 0) return "The hardware's description does not say how far off its latencies may be.";
  const std::string band = fmt::format("Latencies may be off by {:.0f}%", 100 * error);
  if (!advice.sizes || !advice.sizes->largest) return band + '.';
  const std::optional<SizePoint>& sure = advice.sizes->largest_sure;
  return band + (sure ? fmt::format("; {} is the largest that leaves that margin.", sure->extent)
                      : ", and no size leaves that margin.");
}

std::string default_clock_sentence(const DefaultClock& slow, const Advice& advice) {
  std::string there = fmt::format("the model takes {}", latency_words(slow.summary));
  if (advice.sizes) {
    there = slow.largest ? fmt::format("the largest is {}", slow.largest->extent) : "no size is within the budget";
  }
  return fmt::format("Coral's default runtime sets {} (--clock std), where {}.", clock_words(slow.clock_hz), there);
}

}  // namespace

std::string budget_section(const Advice& advice) {
  const Budget& budget = advice.budget;
  if (!budget.given()) return "";
  std::string text = budget_answer(advice);
  if (!budget.allows(advice.baseline->evaluation.summary()) && budget.allows(advice.plan.summary))
    text += " The plan below brings the present size within it.";
  if (!budget.gates.max_latency) return section("Budget", paragraph(text, "  "));
  text += ' ' + band_sentence(advice);
  if (advice.default_clock) text += ' ' + default_clock_sentence(*advice.default_clock, advice);
  return section(fmt::format("Budget of {}, at a clock of {}", format_time(*budget.gates.max_latency),
                             clock_words(advice.baseline->hardware.clock_hz)),
                 paragraph(text, "  "));
}

std::string sizes_sections(const Advice& advice) {
  if (!advice.sizes) return "";
  const Evaluation& baseline = advice.baseline->evaluation;
  std::string text = best_sizes_section(*advice.sizes, advice.budget, baseline.program.has_file());
  if (advice.sizes->largest && advice.sizes->weights_follow_size)
    text += "  At another size some weights change their shape, which needs retraining.\n";
  return text + runs_section(*advice.sizes, baseline.graph());
}

}  // namespace ledge
