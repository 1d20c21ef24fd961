#include "report/array_fit.hpp"

#include "report/advice.hpp"
#include "report/text/table.hpp"
#include "report/words/causes.hpp"
#include "report/words/sweep.hpp"

namespace ledge {

std::string describe(const ChannelFit& fit, const Evaluation& baseline) {
  const Array& array = baseline.hardware->array;
  const std::string noun = counted(fit.count, fit.loop == Loop::filters ? "filter" : "input channel");
  std::string text = layer_title(baseline.graph(), fit.layers.front());
  if (fit.layers.size() > 1) text += fmt::format(" and {} more", fit.layers.size() - 1);
  text += fmt::format(": {}{} take {} of the array's {} {}, and the idle ones cost {}.", noun,
                      fit.taps > 1 ? fmt::format(" x {} kernel positions", fit.taps) : "", counted(fit.folds, "fold"),
                      fit.on_rows ? array.rows : array.columns, fit.on_rows ? "rows" : "columns",
                      format_time(fit.idle_time));
  if (fit.fewer > 0) text += fmt::format(" {} would take one fold fewer.", format_count(fit.fewer));
  if (fit.more > fit.count) text += fmt::format(" Up to {} would take no more folds.", format_count(fit.more));
  return text;
}

std::string describe(const SizeFit& size, const ArrayFit& fit) {
  return fmt::format("A {} of {} leaves {} of the multipliers idle and takes {}; {} leaves {} and takes {}.",
                     axis_name(fit.axis), size.extent, format_share(size.idle_share), format_time(size.latency),
                     fit.wanted.extent, format_share(fit.wanted.idle_share), format_time(fit.wanted.latency));
}

std::string array_fit_text(const ArrayFit& fit, const Evaluation& baseline) {
  constexpr std::size_t kListedCounts = 6;
  std::string text;
  for (const SizeFit& size : fit.sizes) text += paragraph(describe(size, fit), "  - ");
  for (const ChannelFit& count : std::span(fit.channels).first(std::min(fit.channels.size(), kListedCounts))) {
    text += paragraph(describe(count, baseline), "  - ");
  }
  if (fit.channels.size() > kListedCounts) {
    text += fmt::format("  - --json lists {} more.\n", fit.channels.size() - kListedCounts);
  }
  if (!fit.channels.empty()) text += "  Another channel count needs retraining.\n";
  return section("To fill the array (a fold is one pass over it)", text);
}

}  // namespace ledge
