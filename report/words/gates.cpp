// What `estimate` says of its gates.
#include <fmt/format.h>

#include "report/estimate.hpp"
#include "report/words/remarks.hpp"
#include "report/words/rules.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

std::string verdict_words(std::int64_t verdict) {
  return replace_all(to_string(static_cast<Compiles>(verdict)), "_", " ");
}

std::string with_band(Nanoseconds latency, const LatencyBand& band) {
  if (band.low == band.high) return format_time(latency);
  return fmt::format("{} (expect {} to {})", format_time(latency), format_time(band.low), format_time(band.high));
}

}  // namespace

std::string format_rate(Nanoseconds interval) {
  const double rate = frames_per_second(interval);
  return rate < 99.95 ? fmt::format("{:.3g}", rate) : format_count(checked_round(rate));
}

std::string describe(const BrokenGate& broken) {
  switch (broken.gate) {
    case Gate::max_latency:
      return fmt::format("--max-latency: {} is over {}", format_time(broken.value), format_time(broken.limit));
    case Gate::max_streamed:
      return fmt::format("--max-streamed: {} is over {}", format_bytes(broken.value), format_bytes(broken.limit));
    case Gate::max_file:
      return fmt::format("--max-file: {} is over {}", format_bytes(broken.value), format_bytes(broken.limit));
    case Gate::require_accelerator:
      return fmt::format("--require-accelerator: operators left on the host: {}", broken.value);
    case Gate::require_likely: return "--require-likely: the vendor's compiler may fail on this model";
    case Gate::compiles: return "the vendor's compiler is expected to fail on this model";
  }
  return {};
}

std::string describe(const Regression& regression) {
  if (regression.metric == nullptr) {
    return fmt::format("--baseline: the verdict went from {} to {}", verdict_words(regression.before),
                       verdict_words(regression.after));
  }
  const Unit unit = regression.metric->unit;
  const auto written = [unit](std::int64_t value) {
    if (unit == Unit::seconds) return format_time(value);
    return unit == Unit::bytes ? format_bytes(value) : format_count(value);
  };
  std::string text = fmt::format("--baseline: {} went from {} to {}", replace_all(regression.metric->name, "_", " "),
                                 written(regression.before), written(regression.after));
  if (unit == Unit::none || regression.before == 0) return text;
  const double growth = static_cast<double>(regression.after) / static_cast<double>(regression.before) - 1;
  return text + fmt::format(" ({:+.1f}%)", 100 * growth);
}

std::string describe(const LatencyBudget& budget) {
  const auto judged = [&](const ClockedLatency& at) {
    const std::string_view outcome = at.latency > budget.limit     ? "over it"
                                     : at.band.high > budget.limit ? "within it, but the top of that range is not"
                                                                   : "within it";
    return fmt::format("{}, {} is {}.", format_quantity(at.clock_hz, Unit::hertz), with_band(at.latency, at.band),
                       outcome);
  };
  std::string text = fmt::format("The budget is {}, or {} frames a second. At {}", format_time(budget.limit),
                                 format_rate(budget.limit), judged(budget.given));
  if (budget.standard) text += " At Coral's default clock (--clock std), " + judged(*budget.standard);
  return text;
}

std::string describe_doubt(const Evaluation& evaluation) {
  const Decision& cause = evaluation.program.verdict.cause;
  const std::string where = at_layer(cause, evaluation.graph());
  return fmt::format("it is at risk in the vendor's compiler, which --require-likely would refuse. {}{}{}", where,
                     where.empty() ? "" : ": ", describe(cause, evaluation.sized));
}

}  // namespace ledge
