// One chip for several models: the points that differ only in their model, judged together at the models' call rates.
#pragma once

#include "sweeps/fronts/criteria.hpp"

namespace ledge {

struct Design {
  std::vector<PointId> points;  ///< By model.
  bool works = false;           ///< Whether all of them do. If not, there are no figures.
  bool feasible = false;        ///< Whether all are, it keeps up with the calls, and it meets its own constraints.
  bool on_front = false;
  double load = 0;  ///< The share of the time that the calls take.
  double watts = 0;
  double area_mm2 = 0;
  std::vector<double> goals;  ///< As `Criteria::goals`, each in its unit.
};

struct DesignResult {
  std::vector<Design> all;              ///< In the order of their points; only those whose every point has come.
  std::vector<std::size_t> front;       ///< Into `all`, from the best on the first goal.
  std::int64_t overloaded = 0;          ///< Designs whose points are feasible, and that cannot keep up.
  bool counts_on_kept_weights = false;  ///< Whether a model's latency takes for granted that its weights stay on chip.
};

/// Keeps every row, since the models come one after another. The space must have rates.
class DesignCollector {
 public:
  DesignCollector(const Space& space, const Criteria& criteria);

  /// The rows must be consecutive.
  void add(const Row& row) { rows_.push_back(row); }
  DesignResult finish() const;
  /// For each design on the front in turn, a row for each model.
  std::vector<Row> front_rows(const DesignResult& result) const;

 private:
  const Row& row_of(PointId point) const { return rows_[point - rows_.front().point]; }
  /// Over all calls.
  double mean(const Quantity& quantity, const Design& design) const;
  Design design_at(PointId first, std::int64_t& overloaded) const;

  const Space& space_;
  const Criteria& criteria_;
  Quantity load_;
  Quantity power_;
  std::vector<Row> rows_;
};

}  // namespace ledge
