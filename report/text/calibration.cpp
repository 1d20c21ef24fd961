#include <algorithm>
#include <cmath>

#include "configs/settings.hpp"
#include "report/text/table.hpp"
#include "report/vendor.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

constexpr std::size_t kWorstRows = 5;
constexpr std::size_t kRowsForErrorBand = 10;  // Fewer rows give no 90th percentile.

std::string quantity(double value, Unit unit) {
  // A count or a size is exact.
  if (value == std::round(value) && (unit == Unit::none || unit == Unit::bytes) && value < 1e9) {
    return format_quantity(value, unit);
  }
  return format_quantity(to_number(fmt::format("{:.2e}", value)).value_or(value), unit);
}

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string yaml_string(std::string_view text) { return "'" + replace_all(printable(text), "'", "''") + "'"; }

std::string errors_table(const Calibration& calibration) {
  Table table("lrr");
  table.add({"error", "median", "90th percentile"});
  const auto add = [&table](std::string what, const FitError& error) {
    table.add({std::move(what), percent(error.median), percent(error.ninth_decile)});
  };
  add("before", calibration.before);
  add("fitted", calibration.fitted);
  if (calibration.left_out)
    add(calibration.of_layers ? "on layers left out" : "on families left out", *calibration.left_out);
  return table.render();
}

std::string worst_rows_table(const Calibration& calibration) {
  std::vector<FittedRow> rows = calibration.rows;
  std::ranges::stable_sort(rows, std::greater{},
                           [](const FittedRow& row) { return std::abs(row.fitted_ms / row.measured_ms - 1); });
  rows.resize(std::min(rows.size(), kWorstRows));
  Table table("llrr");
  table.add({"row", calibration.of_layers ? "layer" : "model", "measured", "fitted"});
  for (const FittedRow& row : rows) {
    table.add({short_name(row.place, 28), short_name(row.model), fmt::format("{:.4g} ms", row.measured_ms),
               fmt::format("{:.4g} ms", row.fitted_ms)});
  }
  return table.render();
}

}  // namespace

std::string calibration_text(const Calibration& calibration) {
  Table table("lrr");
  table.add({"constant", "before", "fitted"});
  for (const FittedConstant& constant : calibration.constants) {
    table.add({constant.key, quantity(constant.before, constant.unit),
               constant.constrained ? quantity(constant.after, constant.unit) : "no row needs it"});
  }
  std::string text = fmt::format("{} fitted to {} measurements\n\n{}\n{}", printable(calibration.base),
                                 calibration.rows.size(), table.render(), errors_table(calibration));
  if (!calibration.left_out || calibration.rows.size() < kRowsForErrorBand) {
    text += paragraph(fmt::format("So few rows or {} validate nothing: the fit can match them and miss others.",
                                  calibration.of_layers ? "layers" : "models"),
                      "  ");
  }
  for (const FittedConstant& constant : calibration.constants) {
    if (constant.trades_with.empty()) continue;
    text += paragraph(
        fmt::format("These rows do not determine {}: {} can make up for it.", constant.key, constant.trades_with),
        "  ");
  }
  return text + "\nWorst rows\n" + worst_rows_table(calibration);
}

std::string calibration_yaml(const Calibration& calibration) {
  std::string text = fmt::format("# Fitted by `ledge calibrate` to {} measurements, with a median error of {}.\n",
                                 calibration.rows.size(), percent(calibration.fitted.median));
  text += fmt::format("format_version: 1\nextends: {}\n", yaml_string(calibration.base));
  std::vector<std::pair<std::string, std::string>> values;
  const auto set = [&values](std::string_view key, std::string value) {
    std::erase_if(values, [key](const auto& earlier) { return same_name(earlier.first, key); });
    values.emplace_back(key, std::move(value));
  };
  for (const std::string& typed : calibration.settings) {
    const Setting setting = parse_setting(typed);
    set(setting.key, setting.value ? yaml_string(*setting.value) : "null");
  }
  for (const FittedConstant& constant : calibration.constants) {
    if (constant.constrained) set(constant.key, quantity(constant.after, constant.unit));
  }
  if (calibration.left_out && calibration.rows.size() >= kRowsForErrorBand) {
    set("latency_error", fmt::format("{:.3f}", calibration.left_out->ninth_decile));
  }
  for (const auto& [key, value] : values) text += fmt::format("{}: {}\n", printable(key), value);
  return text;
}

}  // namespace ledge
