#include "report/text/sweep.hpp"

#include <algorithm>
#include <functional>

#include "report/text/table.hpp"
#include "report/words/causes.hpp"
#include "report/words/rules.hpp"
#include "report/words/sweep.hpp"

namespace ledge {
namespace {

constexpr std::size_t kListedRows = 32;
constexpr int kChartRows = 6;

/// Solid up to the least value in a column, and shaded up to the most.
std::string chart_of(std::string_view title, const std::vector<MinMax>& profile, std::string (*format)(std::int64_t)) {
  constexpr std::array<std::string_view, 9> kBlocks{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::int64_t top = std::ranges::max(profile, {}, &MinMax::high).high;
  if (top <= 0) return "";
  const auto eighths = [&](std::int64_t value, int row) {
    const double height = 8.0 * kChartRows * static_cast<double>(value) / static_cast<double>(top);
    return std::clamp(static_cast<int>(std::max(height + 0.5, 1.0)) - 8 * row, 0, 8);
  };
  std::string text = fmt::format("\n{}\n", title);
  for (int row = kChartRows - 1; row >= 0; --row) {
    text += fmt::format("{:>12} │", row == kChartRows - 1 ? format(top) : row == 0 ? "0" : "");
    for (const MinMax& column : profile) {
      const int solid = column.empty() ? 0 : eighths(column.low, row);
      text += solid == 0 && !column.empty() && eighths(column.high, row) >= 4 ? "░" : kBlocks[solid];
    }
    text += '\n';
  }
  return text;
}

std::string charts(const Space& space, const SweepResult& result) {
  const Axis& axis = *space.line_axis();
  const std::string where = describe_point(space, 0, false);
  const std::string against = fmt::format(" against {}{}", axis.name(), where.empty() ? "" : " (" + where + ')');
  std::string text = chart_of("Latency" + against, result.latency_profile, format_time);
  text += chart_of("Compiled file" + against, result.file_profile, format_bytes);
  if (text.empty()) return text;
  const std::string first = axis.label(0);
  const std::size_t rest = std::max(result.latency_profile.size(), first.size() + 1) - first.size() - 1;
  return text + fmt::format("{:14}{} {:>{}}\n", "", first, axis.label(axis.count() - 1), rest);
}

std::string findings_section(const Space& space, const SweepResult& result, const CliffCauses& causes) {
  if (space.line_axis() == nullptr || result.points - result.errors.count < 2) return "";
  if (result.findings.empty()) return fmt::format("\nNo cliffs along {}.\n", space.line_axis()->name());
  std::string text =
      fmt::format("\n{} with {}\n", counted(result.cliffs, "cliff"), counted(std::ssize(result.findings), "cause"));
  const std::size_t listed = std::min(result.findings.size(), kListedFindings);
  for (std::size_t i = 0; i < listed; ++i) {
    const Finding& finding = result.findings[i];
    const std::int64_t cliffs = finding.rises + finding.falls;
    const std::string heading = cliff_heading(space, finding.largest_at, finding.largest);
    text += '\n' + paragraph(fmt::format("{}: {}", heading, counted(cliffs, "cliff")), fmt::format("  {}. ", i + 1));
    if (cliffs > 1) text += paragraph(describe_pattern(space, finding), "     ");
    const std::string jump = describe_jump(space, finding.largest_at, finding.largest);
    text += paragraph((cliffs > 1 ? "Largest: " : "") + jump, "     ");
    text += paragraph(causes.at(finding.largest_at), "     ");
    if (const std::string good = describe_good_sizes(space, finding); !good.empty()) text += paragraph(good, "     ");
  }
  if (listed < result.findings.size())
    text += fmt::format("\n  --json lists {} more.\n", result.findings.size() - listed);
  return text + "\n  For every cause of a cliff, run `ledge explain` on its two sides.\n";
}

struct Column {
  std::string_view title;
  std::string (*cell)(const Summary&);
  bool on_arrays = true;  ///< Whether it says anything of a chip that keeps no parameters.
  bool on_caches = true;
  bool on_caching_arrays = on_arrays;
};

constexpr auto kSweepColumns = std::to_array<Column>({
    {"latency", [](const Summary& s) { return format_time(s.amounts[Account::latency_ns]); }},
    {"energy", [](const Summary& s) { return format_energy(s.energy_pj); }, true, false},
    {"area", [](const Summary& s) { return format_area(s.area_mm2); }, true, false},
    {"utilisation", [](const Summary& s) { return format_share(s.utilisation); }, true, false},
    {"compiled file", [](const Summary& s) { return format_bytes(s.amounts.compiled_file()); }, false},
    {"streamed", [](const Summary& s) { return format_bytes(s.amounts[Account::streamed_parameters]); }, false, true,
     true},
    {"spill", [](const Summary& s) { return format_bytes(s.amounts[Account::spill]); }},
    {"on host", [](const Summary& s) { return format_count(s.host_operators); }},
});

/// The table of as many of `count` items as a terminal can show, from the first to the last.
std::string listing(std::string_view title, Table table, std::size_t count,
                    const std::function<std::vector<std::string>(std::size_t)>& cells_of) {
  if (count == 0) return "";
  const std::size_t listed = std::min(count, kListedRows);
  for (std::size_t i = 0; i < listed; ++i) table.add(cells_of(listed == 1 ? 0 : i * (count - 1) / (listed - 1)));
  const std::string more =
      fmt::format("  These are {} of {}; --json lists all.\n", listed, format_count(static_cast<std::int64_t>(count)));
  return fmt::format("\n{}\n{}{}", title, table.render(), listed < count ? more : "");
}

/// The columns that tell points apart.
struct AxisColumns {
  AxisColumns(const Space& space, std::size_t first_axis) {
    for (std::size_t axis = first_axis; axis < space.axes().size(); ++axis) {
      if (space.axes()[axis].count() == 1) continue;
      axes.push_back(axis);
      header.push_back(space.axes()[axis].name());
      alignment += axis < 2 ? 'l' : 'r';
    }
  }

  std::vector<std::string> cells(const Space& space, PointId point) const {
    std::vector<std::string> labels;
    labels.reserve(axes.size());
    for (const std::size_t axis : axes) labels.push_back(short_name(space.label_on(axis, point), 32));
    return labels;
  }

  std::vector<std::size_t> axes;
  std::vector<std::string> header;
  std::string alignment;
};

std::string designs_section(const Space& space, std::string_view title, const SweepResult& result) {
  const AxisColumns axes(space, 1);
  const std::size_t models = space.models().size();
  std::vector<std::string> header = axes.header;
  header.insert(header.end(), {"load", "power", "area"});
  for (std::int64_t model = 0; model < space.axes()[0].count(); ++model)
    header.push_back(short_name(space.axes()[0].label(model), 20));
  Table table(axes.alignment + std::string(header.size() - axes.header.size(), 'r'));
  table.add(header);
  return listing(title, std::move(table), result.designs.front.size(), [&](std::size_t i) {
    const Design& design = result.designs.all[result.designs.front[i]];
    std::vector<std::string> cells = axes.cells(space, design.points[0]);
    cells.insert(cells.end(), {format_share(design.load), format_power(design.watts), format_area(design.area_mm2)});
    for (const Row& row : std::span(result.pareto).subspan(i * models, models))
      cells.push_back(format_time(row.summary.amounts[Account::latency_ns]));
    return cells;
  });
}

std::string rows_section(const Sweep& sweep, std::string_view title, const std::vector<Row>& rows) {
  if (rows.empty()) return "";
  const Space& space = sweep.space;

  const bool keeps =
      std::ranges::any_of(rows, [](const Row& row) { return row.summary.amounts[Account::cached_parameters] > 0; });
  std::vector<Column> columns;
  std::ranges::copy_if(kSweepColumns, std::back_inserter(columns), [&](const Column& column) {
    return std::ranges::any_of(space.configs(), [&](const Hardware& h) {
      if (h.has_vendor_compiler()) return column.on_caches;
      return keeps || h.keep_parameters ? column.on_caching_arrays : column.on_arrays;
    });
  });
  const AxisColumns axes(space, 0);
  std::vector<std::string> header = axes.header;
  for (const Column& column : columns) header.emplace_back(column.title);
  Table table(axes.alignment + std::string(columns.size(), 'r') + 'l');
  table.add(header);
  return listing(title, std::move(table), rows.size(), [&](std::size_t i) {
    const Row& row = rows[i];
    std::vector<std::string> cells = axes.cells(space, row.point);
    for (const Column& column : columns) cells.push_back(row.works() ? column.cell(row.summary) : "-");
    if (!sweep.criteria.feasible(row)) cells.emplace_back(row.works() ? "not feasible" : "cannot work");
    return cells;
  });
}

std::string pareto_heading(const Criteria& criteria) {
  std::string heading = "Pareto front of";
  for (const Goal& goal : criteria.goals)
    heading += fmt::format(" {} {},", goal.maximise ? "most" : "least", goal.quantity.name());
  heading.pop_back();
  return heading;
}

}  // namespace

std::string sweep_text(const Sweep& sweep, const SweepResult& result, const CliffCauses& causes, bool chart) {
  std::string title = fmt::format("{}: {}", sweep_title(sweep.space), counted(result.points, "point"));
  if (sweep.shard) title += fmt::format(" (shard {}/{})", sweep.shard->index, sweep.shard->count);
  std::string text = paragraph(title);
  for (const std::string& note : sweep_notes(sweep, result)) text += paragraph(note, "  - ");
  if (chart && sweep.space.line_axis() != nullptr && !result.best_is_all) text += charts(sweep.space, result);
  text += findings_section(sweep.space, result, causes);
  if (!sweep.space.rates().empty()) {
    return text + designs_section(sweep.space, pareto_heading(sweep.criteria) + ", with each model's latency", result);
  }
  text += rows_section(sweep, best_heading(sweep.space, result), result.best);
  return text + rows_section(sweep, pareto_heading(sweep.criteria), result.pareto);
}

}  // namespace ledge
