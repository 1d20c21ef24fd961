#include "report/json/sweep.hpp"

#include <utility>

#include "report/json/document.hpp"
#include "report/words/rules.hpp"
#include "report/words/sweep.hpp"
#include "support/unicode.hpp"

namespace ledge {
namespace {

std::string one_line(const Json& json) {
  return escape_unicode_controls(json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

Json value_on(const Axis& axis, std::int64_t index) {
  return axis.is_extent() ? Json(axis.extent(index)) : Json(axis.label(index));
}

Json point_json(const Sweep& sweep, const Row& row) {
  Json json;
  json["point"] = row.point;
  json["width"] = row.width == 0 ? Json() : Json(row.width);
  json["height"] = row.height == 0 ? Json() : Json(row.height);
  for (std::size_t at = 0; at < sweep.space.axes().size(); ++at) {
    const Axis& axis = sweep.space.axes()[at];
    if (axis.kind() >= AxisKind::height) continue;
    Json& holder = axis.kind() == AxisKind::setting ? json["set"] : axis.kind() == AxisKind::dim ? json["dims"] : json;
    holder[axis.name()] = value_on(axis, sweep.space.index_on(at, row.point));
  }
  if (row.works()) {
    Json summary = summary_json(row.summary, sweep.release.metrics);
    for (const auto& item : summary.items()) json[item.key()] = std::move(item.value());
    for (const Metric& metric : sweep.release.metrics) {
      if (metric.has(kDetailedJsonOnly)) add_metric(metric, row.summary, json);
    }
  } else {
    json["error"] = row.error;
  }
  json["feasible"] = sweep.criteria.feasible(row);
  return json;
}

Json cliff_json(const Space& space, PointId point, const Cliff& cliff) {
  const Axis& axis = *space.line_axis();
  Json json;
  json["point"] = point;
  json["axis"] = axis.name();
  json["from"] = value_on(axis, cliff.from % axis.count());
  json["to"] = value_on(axis, point % axis.count());
  json["metric"] = kCliffMetricNames[static_cast<std::size_t>(cliff.metric)];
  json["before"] = cliff.before;
  json["after"] = cliff.after;
  json["ratio"] = cliff.ratio();
  json["layer"] = layer_name(space.model_of(point).graph(), cliff.layer);
  json["rule"] = to_string(cliff.rule);
  return json;
}

Json design_json(const Design& design) {
  Json json;
  json["points"] = design.points;
  if (design.works) {
    json["load"] = design.load;
    json["power_mw"] = 1e3 * design.watts;
    json["area_mm2"] = design.area_mm2;
  }
  json["feasible"] = design.feasible;
  json["on_front"] = design.on_front;
  return json;
}

Json finding_json(const Space& space, const Finding& finding, const CliffCauses& causes) {
  Json json;
  json["model"] = space.label_on(0, finding.largest_at);
  json["config"] = space.label_on(1, finding.largest_at);
  json["rule"] = to_string(finding.largest.rule);
  json["cliffs"] = finding.rises + finding.falls;
  json["pattern"] = describe_pattern(space, finding);
  if (finding.pattern) json["period"] = finding.pattern->period;
  if (const std::string good = describe_good_sizes(space, finding); !good.empty()) json["advice"] = good;
  json["message"] = causes.at(finding.largest_at);
  json["largest"] = cliff_json(space, finding.largest_at, finding.largest);
  return json;
}

}  // namespace

const char* SweepJson::separator() { return std::exchange(list_has_items_, true) ? ",\n    " : "\n    "; }

void SweepJson::start() { out_ << "{\n  \"format_version\": " << kResultFormatVersion << ",\n  \"points\": ["; }

void SweepJson::add(const Row& row) { out_ << separator() << one_line(point_json(sweep_, row)); }

void SweepJson::finish(const SweepResult& result, const CliffCauses& causes) {
  out_ << "\n  ],\n  \"cliffs\": [";
  list_has_items_ = false;
  result.all_cliffs.for_each([this](const PlacedCliff& placed) {
    out_ << separator() << one_line(cliff_json(sweep_.space, placed.point, placed.cliff));
  });
  if (!sweep_.space.rates().empty()) {
    out_ << "\n  ],\n  \"designs\": [";
    list_has_items_ = false;
    for (const Design& design : result.designs.all) out_ << separator() << one_line(design_json(design));
  }
  Json rest;
  rest["findings"] = Json::array();
  for (const Finding& finding : result.findings)
    rest["findings"].push_back(finding_json(sweep_.space, finding, causes));
  rest["best"] = point_numbers(result.best);
  rest["pareto"] = point_numbers(result.pareto);
  rest["complete"] = result.complete;
  out_ << "\n  ]," << to_text(rest).substr(1);
}

}  // namespace ledge
