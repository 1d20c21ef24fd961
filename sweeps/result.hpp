#pragma once

#include "sweeps/cliffs/cliff_list.hpp"
#include "sweeps/cliffs/findings.hpp"
#include "sweeps/fronts/designs.hpp"
#include "sweeps/fronts/pareto.hpp"

namespace ledge {

/// The least and the most of a figure over some neighbouring points.
struct MinMax {
  std::int64_t low = 0;
  std::int64_t high = -1;

  bool empty() const { return high < low; }
};

/// Some points with one thing in common.
struct PointTally {
  std::int64_t count = 0;
  Row first;
};

/// What a sweep found, without its rows.
struct SweepResult {
  bool complete = true;  ///< False if it was cancelled; the rest then speaks of the points up to there.
  std::int64_t points = 0;
  std::int64_t feasible = 0;
  std::int64_t cliffs = 0;
  PointTally errors;   ///< The error of the first also names the nearest sizes that work.
  PointTally failing;  ///< The vendor's compiler is expected to fail on them.
  PointTally at_risk;
  std::vector<Finding> findings;
  CliffList all_cliffs;  ///< Empty unless they were asked for.
  /// Of the feasible points. Along an axis of extents, the least latency for each input element in each stretch of the
  /// axis, for each model and config; otherwise the fastest few of each model. A short sweep has all its rows here.
  std::vector<Row> best;
  bool best_is_all = false;
  std::vector<Row> pareto;  ///< With call rates, every model's row of each design on the front.
  DesignResult designs;     ///< Empty without call rates.
  /// Along the innermost axis, at the first value of every other, in as many columns as a terminal has.
  std::vector<MinMax> latency_profile;
  std::vector<MinMax> file_profile;
};

/// Folds rows, in order, into a result. Only a Pareto front or call rates make its memory grow with their number.
class ResultCollector {
 public:
  ResultCollector(const Space& space, const Criteria& criteria, bool keep_cliffs = false);

  void add(const Row& row);
  /// Call it once, after the last row.
  SweepResult finish();

 private:
  void rank(const Row& row);
  void draw(const Row& row);

  const Space& space_;
  const Criteria& criteria_;
  bool keep_cliffs_;
  SweepResult result_;
  FindingCollector findings_;
  ParetoFront front_;
  std::optional<DesignCollector> designs_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::vector<Row>> leaders_;
};

}  // namespace ledge
