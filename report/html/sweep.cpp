#include "report/html/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>

#include <fmt/compile.h>

#include "models/caveats.hpp"
#include "report/html/page.hpp"
#include "report/words/causes.hpp"
#include "report/words/rule_table.hpp"
#include "report/words/sweep.hpp"

namespace ledge {
namespace {

constexpr std::size_t kMostExplainedCliffs = 100;  // Each is evaluated again, and adds a few KiB.
constexpr int kExplainedOfFinding = 6;
constexpr std::int64_t kMostPointsWithShares = 50'000;  // Each adds about 150 bytes.
constexpr std::size_t kMostErrors = 1000;

constexpr std::array<std::string_view, 8> kUnitNames{"count",   "bytes",      "bytes_per_second",   "hertz",
                                                     "seconds", "picojoules", "square_millimetres", "watts"};

std::vector<Quantity> page_quantities(const Sweep& sweep) {
  std::vector<Quantity> quantities;
  const auto add = [&](std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      if (std::ranges::count(quantities, name, &Quantity::name) == 0)
        quantities.emplace_back(name, sweep.space, sweep.release.metrics);
    }
  };

  add({"latency"});
  if (sweep.space.line_axis() != nullptr && sweep.space.line_axis()->is_extent()) add({"latency_per_element"});
  if (sweep.space.configs().front().has_vendor_compiler()) add({"compiled_file"});
  // The page's table has these first, and then the other metrics in their own order.
  add({"energy", "area", "utilisation", "cached_parameters", "streamed_parameters", "instructions", "spill"});
  for (const Metric& metric : sweep.release.metrics) {
    if (!metric.has(kOffPage)) add({metric.name});
  }
  for (const Goal& goal : sweep.criteria.goals) add({goal.quantity.name()});
  for (const Constraint& constraint : sweep.criteria.constraints) add({constraint.quantity.name()});
  if (!sweep.space.rates().empty()) add({"load", "power"});
  return quantities;
}

std::string_view unit_name(const Quantity& quantity) {
  const bool share = quantity.name() == "load" || (quantity.metric() != nullptr && quantity.metric()->has(kShare));
  return share ? "share" : kUnitNames[static_cast<std::size_t>(quantity.unit())];
}

/// The values of a hardware key as numbers, so that "128KiB" sorts before "1MiB"; nothing if they are words.
void add_setting_numbers(const Space& space, const Axis& axis, PointId stride, Json& data) {
  try {
    const Quantity quantity(axis.name(), space, {});
    Row row;
    for (std::int64_t i = 0; i < axis.count(); ++i, row.point += stride) data["numbers"].push_back(quantity.of(row));
  } catch (const InputError&) {
    data.erase("numbers");
  }
}

Json axes_data(const Space& space) {
  constexpr std::array<std::string_view, 3> kNamedKinds{"model", "config", "setting"};
  Json axes = Json::array();
  PointId stride = space.size();
  for (const Axis& axis : space.axes()) {
    stride /= axis.count();
    if (axis.count() == 1) continue;
    Json& data = axes.emplace_back();
    data["name"] = axis.name();
    data["kind"] = axis.is_extent() ? "extent" : kNamedKinds[static_cast<std::size_t>(axis.kind())];
    data["count"] = axis.count();
    if (!axis.is_extent()) {
      for (std::int64_t i = 0; i < axis.count(); ++i) data["labels"].push_back(axis.label(i));
      if (axis.kind() == AxisKind::setting) add_setting_numbers(space, axis, stride, data);
    } else if (axis.step() == 0) {
      for (std::int64_t i = 0; i < axis.count(); ++i) data["numbers"].push_back(axis.extent(i));
    } else {
      data["first"] = axis.extent(0);
      data["step"] = axis.step();
    }
  }
  return axes;
}

Json finding_data(const Space& space, const Finding& finding, const CliffCauses& causes) {
  const std::string good = describe_good_sizes(space, finding);
  Json data;
  data["point"] = finding.largest_at;
  data["cliffs"] = finding.rises + finding.falls;
  data["heading"] = cliff_heading(space, finding.largest_at, finding.largest);
  data["pattern"] = describe_pattern(space, finding) + (good.empty() ? "" : ' ' + good);
  data["jump"] = describe_jump(space, finding.largest_at, finding.largest);
  data["cause"] = causes.at(finding.largest_at);
  if (const std::optional<Pattern>& pattern = finding.pattern; pattern && pattern->falls_back) {
    data["spares"] = {{"period", pattern->period},
                      {"first", pattern->first_cheap},
                      {"last", pattern->last_cheap},
                      {"words", describe_spared(*pattern)}};
  }
  return data;
}

std::string cliff_items(const Space& space, const SweepResult& result) {
  std::map<FindingKey, std::size_t> places;
  for (const Finding& finding : result.findings)
    places.emplace(finding_key(space, finding.largest_at, finding.largest), places.size());
  std::string items;
  result.all_cliffs.for_each([&](const PlacedCliff& placed) {
    const std::size_t place = places.at(finding_key(space, placed.point, placed.cliff));
    fmt::format_to(std::back_inserter(items), "[{},{},{}],", placed.point, placed.cliff.from, place);
  });
  return items;
}

void add_criteria(const Criteria& criteria, Json& data) {
  constexpr std::array<std::string_view, 5> kSigns{"<=", ">=", "<", ">", "="};
  data["limits"] = Json::array();
  for (const std::vector<Constraint>* const constraints : {&criteria.constraints, &criteria.design_constraints}) {
    for (const Constraint& constraint : *constraints) {
      data["limits"].push_back({{"metric", constraint.quantity.name()},
                                {"relation", kSigns[static_cast<std::size_t>(constraint.relation)]},
                                {"value", constraint.limit}});
    }
  }
  data["goals"] = Json::array();
  for (const Goal& goal : criteria.goals)
    data["goals"].push_back({{"name", goal.quantity.name()}, {"maximise", goal.maximise}});
}

/// The names that the shares' numbers stand for.
void add_share_names(const Space& space, bool any, Json& data) {
  data["rules"] = Json::array();
  data["layers"] = Json::array();
  if (!any) return;
  for (const RuleWords& words : rule_table()) data["rules"][static_cast<std::size_t>(words.rule)] = words.label;
  for (const Model& model : space.models()) {
    Json& titles = data["layers"].emplace_back(Json::array());
    for (LayerId layer = 0; layer < std::ssize(model.graph().operators); ++layer)
      titles.push_back(layer_title(model.graph(), layer));
  }
}

std::vector<std::string> page_notes(const Sweep& sweep, const SweepResult& result) {
  std::vector<std::string> notes = sweep_notes(sweep, result);
  for (const Model& model : sweep.space.models()) {
    for (const CaveatNote& note : caveat_notes(model.graph()))
      notes.push_back(model.graph().name + ": " + note.message);
  }
  return notes;
}

/// Null unless all of the design's points have come, and work.
const Design* design_of(PointId point, const Sweep& sweep, const SweepResult& result) {
  const PointId index = point % sweep.space.designs() - sweep.range.first;
  const std::vector<Design>& all = result.designs.all;
  return index >= 0 && index < std::ssize(all) && all[index].works ? &all[index] : nullptr;
}

/// Each point shows the load or the power of its whole design.
std::string design_column(const Quantity& quantity, const Sweep& sweep, const SweepResult& result) {
  std::string items;
  for (PointId point = sweep.range.first; point < sweep.range.first + result.points; ++point) {
    const Design* const design = design_of(point, sweep, result);
    items += design == nullptr ? "null,"
                               : fmt::format("{:.7g},", quantity.unit() == Unit::watts ? design->watts : design->load);
  }
  return items;
}

/// Of items that each end in a comma.
std::string_view joined(std::string_view items) { return items.substr(0, items.empty() ? 0 : items.size() - 1); }

}  // namespace

SweepPage::SweepPage(const Sweep& sweep)
    : sweep_(sweep), quantities_(page_quantities(sweep)), columns_(quantities_.size()) {
  if (sweep.range.size() > kMostPagePoints) {
    throw InputError("--html takes up to {} points, not {}; take larger steps, or write --csv alone",
                     format_count(kMostPagePoints), format_count(sweep.range.size()));
  }
}

bool SweepPage::wants_shares() const { return sweep_.range.size() <= kMostPointsWithShares; }

void SweepPage::add(const Row& row) {
  for (std::size_t i = 0; i < quantities_.size(); ++i) {
    if (!row.works()) {
      columns_[i] += "null,";
    } else if (const double value = quantities_[i].of(row);
               quantities_[i].name() == "latency" || value == std::floor(value)) {
      // In full: these are set against the shares, which add up to them.
      fmt::format_to(std::back_inserter(columns_[i]), FMT_COMPILE("{},"), value);
    } else {
      fmt::format_to(std::back_inserter(columns_[i]), FMT_COMPILE("{},"), static_cast<float>(value));
    }
  }
  states_ += row.works() ? "lrf"[static_cast<std::size_t>(row.summary.compiles)] : 'e';
  feasible_ += sweep_.criteria.feasible(row) ? '1' : '0';
  if (!row.works() && errors_.size() < kMostErrors) errors_.emplace(row.point, row.error);
  if (!wants_shares()) return;
  shares_ += '[';
  for (const RuleShare& share : row.shares) {
    fmt::format_to(std::back_inserter(shares_), FMT_COMPILE("{},{},{},{},"), static_cast<int>(share.rule), share.layer,
                   share.time, share.file_bytes);
  }
  if (!row.shares.empty()) shares_.pop_back();
  shares_ += "],";
}

std::vector<PlacedCliff> SweepPage::cliffs_to_explain(const SweepResult& result) const {
  std::vector<PlacedCliff> cliffs;
  std::map<FindingKey, int> counts;
  if (sweep_.space.options().engine == Engine::analytic) {
    result.all_cliffs.for_each([&](const PlacedCliff& placed) {
      if (cliffs.size() == kMostExplainedCliffs) return;
      if (++counts[finding_key(sweep_.space, placed.point, placed.cliff)] <= kExplainedOfFinding)
        cliffs.push_back(placed);
    });
  }
  for (const Finding& finding : result.findings) {
    if (std::ranges::count(cliffs, finding.largest_at, &PlacedCliff::point) == 0)
      cliffs.push_back({finding.largest_at, finding.largest});
  }
  return cliffs;
}

void SweepPage::add(PointId point, const Explanation& explanation) {
  explanations_[point] = page_text(explanation_data(explanation));
}

std::string SweepPage::finish(const SweepResult& result, const CliffCauses& causes) const {
  const Space& space = sweep_.space;
  Json data;
  data["kind"] = "sweep";
  data["title"] = sweep_title(space);
  data["notes"] = page_notes(sweep_, result);
  data["first"] = sweep_.range.first;
  data["axes"] = axes_data(space);
  data["states"] = states_;
  std::string feasible = feasible_;
  for (std::size_t row = 0; !space.rates().empty() && row < feasible.size(); ++row) {
    const Design* const design = design_of(sweep_.range.first + static_cast<PointId>(row), sweep_, result);
    feasible[row] = design != nullptr && design->feasible ? '1' : '0';
  }
  data["feasible"] = feasible;
  data["errors"] = Json::object();
  for (const auto& [point, error] : errors_) data["errors"][std::to_string(point)] = error;
  add_criteria(sweep_.criteria, data);
  add_share_names(space, wants_shares(), data);
  data["findings"] = Json::array();
  for (const Finding& finding : result.findings) data["findings"].push_back(finding_data(space, finding, causes));
  data["bestHeading"] = best_heading(space, result);
  data["best"] = point_numbers(result.best);
  data["pareto"] = point_numbers(result.pareto);

  std::string metrics;
  for (std::size_t i = 0; i < quantities_.size(); ++i) {
    metrics += fmt::format(
        R"({{"name":{},"unit":"{}","values":[{}]}},)", page_text(quantities_[i].name()), unit_name(quantities_[i]),
        joined(quantities_[i].is_of_design() ? design_column(quantities_[i], sweep_, result) : columns_[i]));
  }
  std::string explanations;
  for (const auto& [point, text] : explanations_) explanations += fmt::format(R"("{}":{},)", point, text);
  return render_page(fmt::format(R"({{"metrics":[{}],"shares":[{}],"cliffs":[{}],"explanations":{{{}}},{})",
                                 joined(metrics), joined(shares_), joined(cliff_items(space, result)),
                                 joined(explanations), page_text(data).substr(1)));
}

}  // namespace ledge
