#include "sweeps/fronts/designs.hpp"

#include <algorithm>

#include "sweeps/fronts/pareto.hpp"

namespace ledge {

DesignCollector::DesignCollector(const Space& space, const Criteria& criteria)
    : space_(space), criteria_(criteria), load_("load", space), power_("power", space) {}

// A running mean is exact where all values are equal, as the area is, so designs that tie on it stay tied.
double DesignCollector::mean(const Quantity& quantity, const Design& design) const {
  double calls = 0;
  double value = 0;
  for (std::size_t model = 0; model < design.points.size(); ++model) {
    calls += space_.rates()[model];
    value += (quantity.of(row_of(design.points[model])) - value) * (space_.rates()[model] / calls);
  }
  return value;
}

Design DesignCollector::design_at(PointId first, std::int64_t& overloaded) const {
  Design design;
  for (PointId point = first; point < space_.size(); point += space_.designs()) design.points.push_back(point);
  design.works = std::ranges::all_of(design.points, [&](PointId point) { return row_of(point).works(); });
  if (!design.works) return design;
  design.load = mean(load_, design);
  design.watts = mean(power_, design);
  design.area_mm2 = row_of(first).summary.area_mm2;
  for (const Goal& goal : criteria_.goals) design.goals.push_back(mean(goal.quantity, design));
  if (!std::ranges::all_of(design.points, [&](PointId point) { return criteria_.feasible(row_of(point)); }))
    return design;
  if (design.load > 1) ++overloaded;
  design.feasible = std::ranges::all_of(criteria_.design_constraints, [&](const Constraint& limit) {
    return limit.allows(mean(limit.quantity, design));
  });
  return design;
}

DesignResult DesignCollector::finish() const {
  DesignResult result;
  if (rows_.empty()) return result;
  const PointId begin = rows_.front().point;
  const PointId to_last_model = space_.size() - space_.designs();
  ParetoFront front(criteria_.goals);
  for (PointId first = begin; first < space_.designs() && first + to_last_model <= rows_.back().point; ++first) {
    const Design& design = result.all.emplace_back(design_at(first, result.overloaded));
    if (design.feasible) front.add(row_of(first), 0, design.goals);
  }
  for (const Row& row : front.rows()) result.all[result.front.emplace_back(row.point - begin)].on_front = true;
  result.counts_on_kept_weights = space_.models().size() > 1 && std::ranges::any_of(rows_, [](const Row& row) {
                                    return row.summary.amounts[Account::cached_parameters] > 0;
                                  });
  return result;
}

std::vector<Row> DesignCollector::front_rows(const DesignResult& result) const {
  std::vector<Row> rows;
  for (const std::size_t index : result.front) {
    for (const PointId point : result.all[index].points) rows.push_back(row_of(point));
  }
  return rows;
}

}  // namespace ledge
