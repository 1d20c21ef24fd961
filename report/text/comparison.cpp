#include <algorithm>
#include <cmath>

#include "report/explanation.hpp"
#include "report/text/table.hpp"
#include "report/words/causes.hpp"

namespace ledge {
namespace {

constexpr std::size_t kComparedLayers = 2;

std::string totals_table(const Comparison& comparison) {
  Table table("llrrrrrrr");
  table.add({"model", "config", "latency", "ratio", "energy", "area", "utilisation", "spill", "on host"});
  for (const ComparedPoint& point : comparison.points) {
    if (!point.result) {
      table.add({short_name(point.model, 32), point.variant, "-"});
      continue;
    }
    const Summary summary = point.result->evaluation.summary();
    const Nanoseconds latency = summary.amounts[Account::latency_ns];
    const Nanoseconds base = comparison.points[point.baseline].result->evaluation.estimate.steady_latency();
    table.add({short_name(point.model, 32), point.variant, format_time(latency),
               base == 0 ? "-" : fmt::format("x{:.2f}", static_cast<double>(latency) / static_cast<double>(base)),
               format_energy(summary.energy_pj), format_area(summary.area_mm2), format_share(summary.utilisation),
               format_bytes(summary.amounts[Account::spill]), format_count(summary.host_operators)});
  }
  return table.render();
}

std::string parts_item(std::string_view title, const ComparedPoint& point, double Component::*figure,
                       std::string (*format)(double)) {
  std::vector<Component> parts = point.part_changes;
  std::erase_if(parts, [&](const Component& part) { return part.*figure == 0; });
  std::ranges::stable_sort(parts, std::greater{}, [&](const Component& part) { return std::abs(part.*figure); });
  std::string text;
  for (const Component& part : parts) {
    text += fmt::format("{} {} {}{}", text.empty() ? title : ",", part.name, part.*figure < 0 ? '-' : '+',
                        format(std::abs(part.*figure)));
  }
  return text.empty() ? "" : paragraph(text + '.', "  - ");
}

}  // namespace

std::string part_changes_text(const ComparedPoint& point) {
  return parts_item("Energy:", point, &Component::energy_pj, format_energy) +
         parts_item("Area:", point, &Component::area_mm2, format_area);
}

std::string comparison_text(const Comparison& comparison) {
  std::string text = totals_table(comparison);
  for (const ComparedPoint& point : comparison.points) {
    const std::string name = fmt::format("{} on {}", point.model, point.variant);
    if (!point.result) text += '\n' + paragraph(fmt::format("{} cannot work: {}", name, point.error));
    if (!point.difference) continue;
    const ComparedPoint& baseline = comparison.points[point.baseline];
    const Explanation& difference = *point.difference;
    text += '\n' + paragraph(fmt::format("{} against {}: {}", name,
                                         baseline.model == point.model ? baseline.variant : baseline.model,
                                         signed_text(difference.difference.delta()[Account::latency_ns], format_time)));
    text += major_causes_text(difference, kComparedLayers);
    for (const KnockOn& effect : difference.knock_ons) text += paragraph(describe(effect, difference), "  - ");
    text += part_changes_text(point);
  }
  return text;
}

}  // namespace ledge
