#include <algorithm>
#include <set>

#include "report/html.hpp"
#include "report/html/page.hpp"
#include "report/words/causes.hpp"
#include "report/words/rules.hpp"
#include "report/words/sweep.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

constexpr std::size_t kChartedLayers = 3;

Json changed_figures(const Evaluation& before, const Evaluation& after) {
  Json figures = Json::array();
  figures.push_back({{"name", "Latency"},
                     {"unit", "nanoseconds"},
                     {"before", before.estimate.steady_latency()},
                     {"after", after.estimate.steady_latency()}});
  // Between a vendor's chip and an array, a 0 may only mean that the figure is not modelled.
  const bool alike = before.program.has_file() == after.program.has_file();
  const std::vector<PageFigure> from = page_figures(before);
  const std::vector<PageFigure> to = page_figures(after);
  for (std::size_t i = 0; i < from.size(); ++i) {
    const bool lacking = from[i].value == 0 || to[i].value == 0;
    if (from[i].value == to[i].value || (lacking && !alike)) continue;
    figures.push_back(
        {{"name", from[i].name}, {"unit", from[i].unit}, {"before", from[i].value}, {"after", to[i].value}});
  }
  return figures;
}

Json sites_data(const CauseGroup& group, const Explanation& explanation) {
  Json sites = Json::array();
  for (const Cause* cause : std::span(group.causes).first(std::min(group.causes.size(), kChartedLayers))) {
    const CauseSite site = site_of(*cause, explanation);
    sites.push_back({{"where", layer_title(site.evaluation.graph(), site.layer)},
                     {"change", describe(cause->delta)},
                     {"message", describe(*cause, explanation)}});
  }
  return sites;
}

Json change_data(const CauseGroup& group, const Explanation& explanation) {
  Json data;
  data["rule"] = label(group.rule);
  data["layers"] = group.causes.size();
  data["time"] = group.delta[Account::latency_ns];
  data["file"] = explanation.has_files() ? group.delta.compiled_file() : 0;
  data["streamed"] = group.delta[Account::streamed_parameters];
  data["spill"] = group.delta[Account::spill];
  data["sites"] = group.major ? sites_data(group, explanation) : Json::array();
  return data;
}

std::string comparison_title(const Comparison& comparison) {
  std::set<std::string_view> models;
  std::set<std::string_view> variants;
  for (const ComparedPoint& point : comparison.points) {
    models.insert(point.model);
    variants.insert(point.variant);
  }
  const auto name = [](const std::set<std::string_view>& names, std::string_view noun) {
    return names.size() == 1 ? printable(*names.begin()) : counted(std::ssize(names), noun);
  };
  return fmt::format("{} on {}", name(models, "model"), name(variants, "config"));
}

}  // namespace

Json explanation_data(const Explanation& explanation) {
  Json data;
  data["before"] = side_name(explanation, false);
  data["after"] = side_name(explanation, true);
  data["figures"] = changed_figures(explanation.before->evaluation, explanation.after->evaluation);
  for (const char* list : {"summary", "causes", "knockOns"}) data[list] = Json::array();
  for (const Movement& movement : explanation.movements) data["summary"].push_back(describe(movement, explanation));
  for (const CauseGroup& group : explanation.groups) {
    if (group.major || group.delta != Amounts{}) data["causes"].push_back(change_data(group, explanation));
  }
  for (const KnockOn& effect : explanation.knock_ons) data["knockOns"].push_back(describe(effect, explanation));
  return data;
}

std::string explanation_page_data(const Explanation& explanation) { return page_text(explanation_data(explanation)); }

std::string comparison_html(const Comparison& comparison) {
  Json data;
  data["kind"] = "comparison";
  data["title"] = comparison_title(comparison);
  data["points"] = Json::array();
  for (const ComparedPoint& point : comparison.points) {
    Json& own = data["points"].emplace_back();
    own["model"] = point.model;
    own["variant"] = point.variant;
    own["baseline"] = point.baseline;
    own["partChanges"] = parts_data(point.part_changes);
    if (point.difference) own["difference"] = explanation_data(*point.difference);
    if (point.result) {
      own["estimate"] = estimate_data(point.result->evaluation);
    } else {
      own["error"] = point.error;
    }
  }
  return render_page(page_text(data));
}

}  // namespace ledge
