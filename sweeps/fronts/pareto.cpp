#include "sweeps/fronts/pareto.hpp"

#include <algorithm>
#include <tuple>

namespace ledge {

void ParetoFront::add(const Row& row, std::int64_t model) {
  if (goals_.empty()) return;
  std::vector<double> values;
  values.reserve(goals_.size());
  for (const Goal& goal : goals_) values.push_back(goal.quantity.of(row));
  add(row, model, std::move(values));
}

void ParetoFront::add(const Row& row, std::int64_t model, std::vector<double> values) {
  constexpr std::size_t kBatch = 1024;
  for (std::size_t i = 0; i < goals_.size(); ++i) values[i] *= goals_[i].maximise ? -1 : 1;
  candidates_.push_back({model, std::move(values), row});
  if (candidates_.size() >= 2 * survivors_ + kBatch) prune();
}

void ParetoFront::prune() {
  // Sorted, a candidate can be beaten only by one before it.
  std::ranges::sort(candidates_, {}, [](const Candidate& c) { return std::tie(c.model, c.costs, c.figures.point); });
  std::vector<Candidate> front;
  for (Candidate& candidate : candidates_) {
    bool beaten = false;
    for (auto rival = front.rbegin(); rival != front.rend() && rival->model == candidate.model && !beaten; ++rival) {
      beaten = std::ranges::equal(rival->costs, candidate.costs, std::less_equal{});
      if (goals_.size() == 2) break;  // With two goals, the last one kept is the best on the second.
    }
    if (!beaten) front.push_back(std::move(candidate));
  }
  candidates_ = std::move(front);
  survivors_ = candidates_.size();
}

std::vector<Row> ParetoFront::rows() {
  prune();
  std::vector<Row> rows;
  rows.reserve(candidates_.size());
  for (const Candidate& candidate : candidates_) rows.push_back({candidate.figures});
  return rows;
}

}  // namespace ledge
