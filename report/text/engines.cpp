#include <algorithm>
#include <numeric>

#include "analysis/profile.hpp"
#include "configs/fields.hpp"
#include "report/engines.hpp"
#include "report/text/table.hpp"
#include "report/words/causes.hpp"
#include "report/words/names.hpp"
#include "report/words/sweep.hpp"
#include "sim/roofline.hpp"

namespace ledge {
namespace {

std::string bottleneck_words(std::string_view bound) {
  if (bound == "array") return "the array";
  if (bound == "link") return "off-chip transfers";
  return bound == "weight_link" ? "the weights' transfers" : fmt::format("the memory '{}'", printable(bound));
}

}  // namespace

std::string_view to_string(StallCause cause) {
  constexpr std::array<std::string_view, kStallCauseCount> kNames{"link_bandwidth", "link_latency", "bank_conflict"};
  return kNames[static_cast<std::size_t>(cause)];
}

std::string stalls_text(const Evaluation& evaluation, bool all_layers) {
  constexpr std::size_t kDifferingLayers = 8;
  const Estimate& estimate = evaluation.estimate;
  std::vector<LayerId> layers(estimate.layers.size());
  std::iota(layers.begin(), layers.end(), 0);
  if (!all_layers) layers = costliest_layers(evaluation, kDifferingLayers);

  const std::vector<RooflinePoint> points = roofline(evaluation.program, *evaluation.hardware, estimate);
  const auto stall_row = [](std::string name, const std::array<Cycles, kStallCauseCount>& stalls) {
    return std::vector{std::move(name), format_count(stalls[0]), format_count(stalls[1]), format_count(stalls[2])};
  };
  Table table("lrrrrrrl");
  table.add({"layer", "bandwidth", "latency", "banks", "MACs/byte", "MACs/cycle", "roof", "bound by"});
  for (const LayerId layer : layers) {
    if (evaluation.program.placements[layer].side == Side::host) continue;
    auto row = stall_row(layer_label(evaluation.graph(), layer), estimate.layers[layer].stalls);
    if (const RooflinePoint& point = points[layer]; point.macs > 0) {
      row.insert(row.end(), {point.off_chip_bytes > 0 ? fmt::format("{:.1f}", point.macs_per_byte()) : "on chip",
                             fmt::format("{:.1f}", point.macs_per_cycle),
                             fmt::format("{:.1f}", point.roof_macs_per_cycle), bottleneck_words(point.bound)});
    }
    row.resize(8);
    table.add(std::move(row));
  }
  auto total = stall_row("all layers", total_stalls(estimate));
  total.resize(8);
  table.add(std::move(total));
  return "\nCycles stalled, by cause, and the roofline\n" + table.render();
}

std::string bounds_text(const Evaluation& evaluation) {
  struct Tally {
    std::string_view name;
    std::int64_t layers = 0;
    Cycles cycles = 0;
  };
  const Estimate& estimate = evaluation.estimate;
  const std::vector<RooflinePoint> points = roofline(evaluation.program, *evaluation.hardware, estimate);
  std::vector<Tally> tallies;
  for (std::size_t layer = 0; layer < points.size(); ++layer) {
    const RooflinePoint& point = points[layer];
    if (point.macs == 0) continue;
    const std::string_view name = point.starved ? point.bound : RooflinePoint{}.bound;
    auto tally = std::ranges::find(tallies, name, &Tally::name);
    if (tally == tallies.end()) tally = tallies.insert(tally, {name});
    ++tally->layers;
    tally->cycles += estimate.layers[layer].cycles();
  }
  std::ranges::stable_sort(tallies, std::greater{}, &Tally::cycles);
  std::string text;
  for (const Tally& tally : tallies) {
    text += fmt::format("{} by {} in {} ({} of the cycles)", text.empty() ? "Bound" : ";", bottleneck_words(tally.name),
                        counted(tally.layers, "layer"),
                        format_share(real(tally.cycles) / std::max(real(estimate.total_cycles()), 1.0)));
  }
  return text.empty() ? text : paragraph(text);
}

std::string pe_check_text(const PeCheck& check) {
  const auto [m, k, n] = check.product;
  Table table("lr");
  table.add({"Folds", format_count(check.folds)});
  table.add({"Cycles, clocked", format_count(check.clocked_cycles)});
  table.add({"Cycles, by the formula", format_count(check.formula_cycles)});
  table.add({"Outputs that are correct", format_count(m * n - check.wrong_outputs) + " of " + format_count(m * n)});
  return fmt::format("{}x{} times {}x{} on {} x {} PEs, {}\n\n{}", m, k, k, n, check.array.rows, check.array.columns,
                     replace_all(kDataflowNames[static_cast<std::size_t>(check.array.dataflow)], "_", "-"),
                     table.render());
}

}  // namespace ledge
