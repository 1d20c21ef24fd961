#include "sweeps/result.hpp"

#include <algorithm>

namespace ledge {
namespace {

constexpr std::int64_t kShortSweep = 24;
constexpr std::int64_t kStretches = 8;
constexpr std::size_t kFastestKept = 8;
constexpr std::int64_t kProfileColumns = 80;

void count(const Row& row, PointTally& tally) {
  if (tally.count++ == 0) tally.first = row;
}

void widen(MinMax& column, std::int64_t value) {
  column = column.empty() ? MinMax{value, value} : MinMax{std::min(column.low, value), std::max(column.high, value)};
}

}  // namespace

ResultCollector::ResultCollector(const Space& space, const Criteria& criteria, bool keep_cliffs)
    : space_(space), criteria_(criteria), keep_cliffs_(keep_cliffs), findings_(space), front_(criteria.goals) {
  if (!space.rates().empty()) designs_.emplace(space, criteria);
  result_.best_is_all = space.size() <= kShortSweep;
  result_.latency_profile.resize(std::min(space.line_length(), kProfileColumns));
  result_.file_profile = result_.latency_profile;
}

void ResultCollector::add(const Row& row) {
  ++result_.points;
  if (designs_) designs_->add(row);
  if (result_.best_is_all) result_.best.push_back(row);
  if (!row.works()) return count(row, result_.errors);
  if (row.summary.compiles == Compiles::fails) count(row, result_.failing);
  if (row.summary.compiles == Compiles::at_risk) count(row, result_.at_risk);
  if (row.cliff) {
    ++result_.cliffs;
    findings_.add(row.point, *row.cliff);
    if (keep_cliffs_) result_.all_cliffs.add({row.point, *row.cliff});
  }
  if (row.point < space_.line_length()) draw(row);
  if (!criteria_.feasible(row)) return;
  ++result_.feasible;
  if (!designs_) front_.add(row, space_.index_on(0, row.point));
  if (!result_.best_is_all) rank(row);
}

void ResultCollector::draw(const Row& row) {
  const std::int64_t column = row.point * std::ssize(result_.latency_profile) / space_.line_length();
  widen(result_.latency_profile[column], row.summary.amounts[Account::latency_ns]);
  widen(result_.file_profile[column], row.summary.amounts.compiled_file());
}

void ResultCollector::rank(const Row& row) {
  const bool by_size = space_.line_axis() != nullptr && space_.line_axis()->is_extent();
  const auto cost = [&](const Row& r) {
    return by_size ? latency_per_element(r) : static_cast<double>(r.summary.amounts[Account::latency_ns]);
  };
  const std::int64_t stretch = row.point % space_.line_length() * kStretches / space_.line_length();
  std::vector<Row>& leaders =
      by_size ? leaders_[{space_.series_of(row.point), stretch}] : leaders_[{space_.index_on(0, row.point), 0}];
  const std::size_t kept = by_size ? 1 : kFastestKept;
  if (leaders.size() == kept && cost(row) >= cost(leaders.back())) return;
  if (leaders.size() == kept) leaders.pop_back();
  leaders.insert(std::ranges::upper_bound(leaders, cost(row), {}, cost), row);
}

SweepResult ResultCollector::finish() {
  SweepResult result = std::move(result_);
  result.findings = findings_.findings();
  if (designs_) result.designs = designs_->finish();
  result.pareto = designs_ ? designs_->front_rows(result.designs) : front_.rows();
  for (const auto& [key, rows] : leaders_) result.best.insert(result.best.end(), rows.begin(), rows.end());
  return result;
}

}  // namespace ledge
