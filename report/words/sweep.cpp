#include "report/words/sweep.hpp"

#include <algorithm>
#include <cmath>

#include "report/words/causes.hpp"
#include "report/words/designs.hpp"
#include "report/words/language.hpp"
#include "report/words/rules.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

std::string_view metric_words(CliffMetric metric) {
  switch (metric) {
    case CliffMetric::host_operators: return "the operators on the host go";
    case CliffMetric::compiled_file: return "the compiled file goes";
    case CliffMetric::latency: return "the latency goes";
    case CliffMetric::streamed_parameters: return "the streamed parameters go";
    case CliffMetric::spill: return "the spilled activations go";
    case CliffMetric::compiles: return "the outlook for compiling goes";
  }
  return {};
}

std::string metric_value(CliffMetric metric, std::int64_t value) {
  if (metric == CliffMetric::host_operators) return format_count(value);
  if (metric == CliffMetric::compiles) return replace_all(to_string(static_cast<Compiles>(value)), "_", " ");
  return metric == CliffMetric::latency ? format_time(value) : format_bytes(value);
}

/// "a multiple of 4", or "7 or 8 past a multiple of 16".
std::string remainders(std::int64_t first, std::int64_t last, std::int64_t period) {
  const std::string multiple = fmt::format("a multiple of {}", period);
  if (first == last) return last == 0 ? multiple : fmt::format("{} past {}", last, multiple);
  if (last == 0) return fmt::format("{} or up to {} short of one", multiple, period - first);
  if (first < last) return fmt::format("{} to {} past {}", first, last, multiple);
  return fmt::format("from {} short of {} to {} past it", period - first, multiple, last);
}

std::string describe_period(const Axis& axis, const Pattern& pattern, const std::string& span) {
  if (!pattern.falls_back) {
    return fmt::format("{}, it strikes {} after a {} that is {}.", span, pattern.unbroken ? "each time" : "only",
                       axis.name(), remainders(pattern.last_cheap, pattern.last_cheap, pattern.period));
  }
  const std::string cheap = describe_spared(pattern);
  if (pattern.unbroken) return fmt::format("{}, it strikes unless the {} is {}.", span, axis.name(), cheap);
  return fmt::format("{}, it comes and goes, and it spares each {} that is {}.", span, axis.name(), cheap);
}

/// Whether, under a vendor's compiler, the side that takes longer has the larger of some memory.
bool is_slower_with_more_memory(const Explanation& explanation) {
  if (!explanation.has_files()) return false;
  const ExplainedPoint* slow = explanation.before.get();
  const ExplainedPoint* fast = explanation.after.get();
  if (slow->evaluation.estimate.steady_latency() < fast->evaluation.estimate.steady_latency()) std::swap(slow, fast);
  return slow->evaluation.estimate.steady_latency() > fast->evaluation.estimate.steady_latency() &&
         !std::ranges::equal(slow->hardware.memories, fast->hardware.memories, std::less_equal{}, &Memory::size_bytes,
                             &Memory::size_bytes);
}

}  // namespace

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string sweep_title(const Space& space) {
  std::string title;
  for (const Axis& axis : space.axes()) {
    const std::string last = axis.label(axis.count() - 1);
    if (axis.kind() <= AxisKind::config) {
      title += axis.kind() == AxisKind::config ? " on " : "";
      title += axis.count() == 1 ? last : counted(axis.count(), axis.name());
    } else {
      title += fmt::format(", {} {}{}", axis.name(), axis.label(0), axis.count() == 1 ? "" : " to " + last);
    }
  }
  return printable(title);
}

std::string describe_point(const Space& space, PointId point, bool with_line_axis) {
  std::string text;
  for (std::size_t at = 0; at < space.axes().size(); ++at) {
    const Axis& axis = space.axes()[at];
    if (axis.count() == 1 || (!with_line_axis && &axis == space.line_axis())) continue;
    text += text.empty() ? "" : ", ";
    text += (axis.kind() <= AxisKind::config ? "" : axis.name() + ' ') + space.label_on(at, point);
  }
  return text;
}

std::string cliff_heading(const Space& space, PointId point, const Cliff& cliff) {
  if (cliff.layer == kWholeModel) return std::string(label(cliff.rule));
  return fmt::format("{} at {}", label(cliff.rule), layer_title(space.model_of(point).graph(), cliff.layer));
}

std::string describe_jump(const Space& space, PointId point, const Cliff& cliff) {
  const Axis& axis = *space.line_axis();
  const std::string where = describe_point(space, point, false);
  const bool scaled = cliff.metric == CliffMetric::compiled_file || cliff.metric == CliffMetric::latency;
  return fmt::format("From {} {} to {}{}, {} from {} to {}{}.", axis.name(), axis.label(cliff.from % axis.count()),
                     axis.label(point % axis.count()), where.empty() ? "" : " (" + where + ')',
                     cliff.rule == Rule::kv_cache && cliff.metric == CliffMetric::spill
                         ? "the keys, values and activations off chip go"
                         : metric_words(cliff.metric),
                     metric_value(cliff.metric, cliff.before), metric_value(cliff.metric, cliff.after),
                     scaled ? fmt::format(" (x{:.3g})", cliff.ratio()) : "");
}

std::string describe_cause(const Cliff& cliff, const Explanation& explanation) {
  if (cliff.rule == Rule::link_bound) return describe_bounds(explanation);
  if (cliff.metric == CliffMetric::compiles) {
    const Evaluation& worse = (cliff.rises() ? explanation.after : explanation.before)->evaluation;
    return describe(worse.program.verdict.cause, worse.sized);
  }
  const std::span<const Cause> causes = explanation.difference.causes();
  const auto cause = std::ranges::find_if(
      causes, [&](const Cause& c) { return c.rule == cliff.rule && c.after_layer == cliff.layer; });
  std::string text = cause == causes.end() ? "" : describe(*cause, explanation);
  for (const KnockOn& effect : explanation.knock_ons) text += ' ' + describe(effect, explanation);
  if (is_slower_with_more_memory(explanation)) {
    text +=
        " The side with more memory is the slower. The vendor's rule causes that, and not a lack of room: its compiler "
        "takes the first remedy that fits, such as spilling a tensor, and does not compare their times.";
  }
  return text;
}

std::string describe_pattern(const Space& space, const Finding& finding) {
  const Axis& axis = *space.line_axis();
  if (finding.lowest == finding.highest) return fmt::format("At {} {}.", axis.name(), axis.label(finding.lowest));
  const std::string span =
      fmt::format("From {} {} to {}", axis.name(), axis.label(finding.lowest), axis.label(finding.highest));
  if (finding.area) {
    const double step = std::pow(10, std::max(0.0, std::floor(std::log10(*finding.area)) - 2));  // Three digits.
    return fmt::format("{}, depending on the height: it strikes once the area, width x height, passes about {}.", span,
                       format_count(checked_round(step * std::round(*finding.area / step))));
  }
  if (finding.pattern) return describe_period(axis, *finding.pattern, span);
  std::string text = fmt::format("{}: {} and {}", span, counted(finding.rises, "rise"), counted(finding.falls, "fall"));
  for (const std::int64_t index :
       std::span(finding.first_rises).first(std::min(finding.first_rises.size(), kListedRises))) {
    text += (index == finding.first_rises.front() ? ". It rises at " : ", ") + axis.label(index);
  }
  return text + (finding.first_rises.size() > kListedRises ? " and more." : ".");
}

std::string describe_spared(const Pattern& pattern) {
  return remainders(pattern.first_cheap, pattern.last_cheap, pattern.period);
}

std::string describe_good_sizes(const Space& space, const Finding& finding) {
  const Axis& axis = *space.line_axis();
  const std::vector<std::int64_t>& good = finding.before_rises;
  if (!axis.is_extent() || good.empty() || finding.largest.metric != CliffMetric::latency) return "";
  if (finding.largest.rule == Rule::link_bound) return "";
  if (space.hardware_at(finding.largest_at).has_vendor_compiler()) return "";
  std::string list;
  for (const std::int64_t index : std::span(good).first(std::min(good.size(), kListedRises))) {
    list += (list.empty() ? "" : ", ") + axis.label(index);
  }
  if (const std::optional<Pattern>& pattern = finding.pattern) {
    const std::int64_t first = pattern->falls_back ? pattern->first_cheap : pattern->last_cheap;
    return fmt::format("A good {} is {}, such as {}.", axis.name(),
                       remainders(first, pattern->last_cheap, pattern->period), list);
  }
  if (good.size() == 1) return fmt::format("The good size, the last before the jump, is {} {}.", axis.name(), list);
  return fmt::format("The good sizes, each the last before a jump, are {} {}{}.", axis.name(), list,
                     good.size() > kListedRises ? " and more" : "");
}

std::vector<std::string> sweep_notes(const Sweep& sweep, const SweepResult& result) {
  const Space& space = sweep.space;
  std::vector<std::string> notes;
  const auto note = [&](const PointTally& tally, std::string_view words, const std::string& more = "") {
    const std::string where = describe_point(space, tally.first.point);
    notes.push_back(fmt::format("{} {}{}.{}", counted(tally.count, "point"), words,
                                where.empty() ? "" : "; the first is " + where, more));
  };
  if (sweep.resumes_earlier_release) {
    notes.push_back(fmt::format(
        "The CSV file was begun by ledge {}, whose predictions may differ; without --resume, every row is made again.",
        sweep.release.version));
  }
  if (!result.complete) {
    notes.push_back(fmt::format("The sweep was stopped after {} of {}.", format_count(result.points),
                                counted(sweep.range.size(), "point")));
  }
  if (result.errors.count > 0) note(result.errors, "cannot work", ' ' + result.errors.first.error);
  if (result.failing.count > 0) note(result.failing, "should fail in the vendor's compiler");
  if (result.at_risk.count > 0) note(result.at_risk, "may fail in the vendor's compiler");
  if (!space.rates().empty()) {
    std::ranges::move(design_notes(sweep, result), std::back_inserter(notes));
  } else if (!sweep.criteria.constraints.empty()) {
    const std::vector<std::string_view> constraints(sweep.flags.where.begin(), sweep.flags.where.end());
    notes.push_back(fmt::format("{} holds at {}.", join(constraints), counted(result.feasible, "point")));
  }
  return notes;
}

std::string best_heading(const Space& space, const SweepResult& result) {
  if (result.best_is_all) return "Points";
  if (space.line_axis() == nullptr || !space.line_axis()->is_extent()) return "Fastest points";
  return "Best sizes: the least latency per input element, in each eighth of the range";
}

}  // namespace ledge
