// Every row of the tables of metrics and of rules reaches the outputs.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "configs/load.hpp"
#include "report/estimate.hpp"
#include "report/sweep.hpp"
#include "report/words/rule_table.hpp"
#include "report/words/rules.hpp"
#include "support/text.hpp"
#include "sweeps/run/run.hpp"
#include "sweeps/stored/csv.hpp"
#include "tests/files.hpp"
#include "tests/sweeps/later_release.hpp"

namespace ledge {
namespace {

using nlohmann::json;

/// The reports on one point, in which no two metrics of a kind are equal.
struct Reports {
  explicit Reports(const std::vector<std::string>& pareto = {})
      : sweep({.request = {.models = {"small_cnn"}}, .pareto = pareto}, test::later_release()) {
    row.summary = {.macs = 101,
                   .accelerator_operators = 102,
                   .host_operators = 103,
                   .amounts = {{104, 105, 106, 107, 108, 1009, 2'500'000}},
                   .off_chip_bytes = 110,
                   .activation_peak_per_core = 111,
                   .compute_cycles = 112,
                   .first_latency = 3'000'001,
                   .energy_pj = 113.5,
                   .area_mm2 = 114.5,
                   .utilisation = 0.25};
    std::ostringstream out;
    SweepReport report(sweep, {.format = SweepFormat::json, .page = true}, out);
    report.add({&row, 1});
    report.finish({});
    point = json::parse(out.str()).at("points").at(0);
    page = report.page({});
  }

  Sweep sweep;
  Row row;
  json point;
  std::string page;
};

json::json_pointer pointer_to(const Metric& metric) {
  return json::json_pointer('/' + replace_all(metric.json_key, ".", "/"));
}

double as_written(const Metric& metric, const Summary& summary) {
  return metric.of(summary) * (metric.unit == Unit::seconds || metric.unit == Unit::watts ? 1e3 : 1);
}

TEST(Metrics, EachIsAColumnThatReadsBack) {
  const Reports reports;
  const SweepCsv table(reports.sweep);
  const std::string line = table.lines({&reports.row, 1});
  const std::vector<std::string_view> columns = split(table.header(), ",");
  const std::vector<std::string_view> cells = split(line, ",");
  const Row read = table.parse(trim(line), 0).value_or(Row{});
  for (const Metric& metric : reports.sweep.release.metrics) {
    SCOPED_TRACE(metric.name);
    ASSERT_EQ(std::ranges::count(columns, metric.column), 1);
    const std::string_view cell = cells.at(std::ranges::find(columns, metric.column) - columns.begin());
    EXPECT_DOUBLE_EQ(to_number(cell).value_or(-1), as_written(metric, reports.row.summary));
    EXPECT_EQ(metric.of(read.summary), metric.of(reports.row.summary));
  }
}

TEST(Metrics, EachIsInTheJsonOfASweepAndOfAnEstimate) {
  const Reports reports;
  for (const Metric& metric : reports.sweep.release.metrics) {
    if (metric.name == "off_chip_bytes") continue;  // The one that a sweep's points lack.
    EXPECT_DOUBLE_EQ(reports.point.at(pointer_to(metric)), as_written(metric, reports.row.summary)) << metric.name;
  }
  const Model model = load_model("small_cnn");
  const Hardware hardware = load_hardware("gemmini");
  const Evaluation evaluation = evaluate(model, {}, hardware);
  const json estimate = json::parse(estimate_json(evaluation));
  for (const Metric& metric : all_metrics()) {
    EXPECT_DOUBLE_EQ(estimate.at(pointer_to(metric)), as_written(metric, evaluation.summary())) << metric.name;
  }
}

TEST(Metrics, EachCanConstrainAndRank) {
  const Reports reports;
  for (const Metric& metric : reports.sweep.release.metrics) {
    SCOPED_TRACE(metric.name);
    const auto criteria = [&](std::string_view sign) {
      const std::string limit = format_quantity(metric.of(reports.row.summary), metric.unit);
      return Criteria(std::vector{fmt::format("{}{}{}", metric.name, sign, limit)},
                      std::vector{fmt::format("{},width", metric.name)}, reports.sweep.space,
                      reports.sweep.release.metrics);
    };
    EXPECT_TRUE(criteria("=").feasible(reports.row));
    EXPECT_FALSE(criteria("<").feasible(reports.row));
    EXPECT_EQ(criteria("=").goals.at(0).maximise, metric.has(kWantedHigh));
  }
}

TEST(Metrics, EachIsOnThePageAtLeastAsAGoal) {
  std::vector<std::string> goals;
  for (const Metric& metric : test::later_release().metrics) {
    if (metric.has(kOffPage)) goals.emplace_back(metric.name);
  }
  const Reports reports(goals);
  for (const Metric& metric : reports.sweep.release.metrics) {
    EXPECT_TRUE(reports.page.find(fmt::format(R"("name":"{}")", metric.name)) != std::string::npos) << metric.name;
    EXPECT_TRUE(reports.page.find(fmt::format("[{:.7g}]", metric.of(reports.row.summary))) != std::string::npos)
        << metric.name;
  }
}

TEST(Rules, EachHasOneRowWhoseSentencesCanBeFilledIn) {
  const Model model = load_model("small_cnn");
  const Hardware hardware = load_hardware("coral-usb");
  const Evaluation evaluation = evaluate(model, {}, hardware);
  std::size_t rules = 0;
  for (; !to_string(static_cast<Rule>(rules)).empty(); ++rules) {
    const auto rule = static_cast<Rule>(rules);
    SCOPED_TRACE(to_string(rule));
    ASSERT_EQ(std::ranges::count(rule_table(), rule, &RuleWords::rule), 1);
    EXPECT_NE(label(rule), "");
    for (const Choice choice : {Choice::host, words_for(rule).otherwise.choice}) {
      EXPECT_THAT(describe(Decision{.layer = 0, .rule = rule, .choice = choice}, evaluation.sized),
                  testing::EndsWith("."));
    }
  }
  EXPECT_EQ(rules, rule_table().size());
}

}  // namespace
}  // namespace ledge
