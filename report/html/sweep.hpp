#pragma once

#include "report/words/sweep.hpp"

namespace ledge {

inline constexpr std::int64_t kMostPagePoints = 500'000;

/// Gathers a sweep's rows, column by column, into a page.
class SweepPage {
 public:
  /// Throws InputError past `kMostPagePoints`.
  explicit SweepPage(const Sweep& sweep);

  /// Whether the sweep is short enough for the page to hold every point's costs by rule.
  bool wants_shares() const;
  void add(const Row& row);
  /// The largest of each finding, and its first few.
  std::vector<PlacedCliff> cliffs_to_explain(const SweepResult& result) const;
  void add(PointId point, const Explanation& explanation);
  std::string finish(const SweepResult& result, const CliffCauses& causes) const;

 private:
  const Sweep& sweep_;
  std::vector<Quantity> quantities_;
  // What grows with the points is gathered as JSON text, each item followed by a comma: a tree would be far slower.
  std::vector<std::string> columns_;  ///< By quantity.
  std::string shares_;
  std::string states_;    ///< A letter for each row.
  std::string feasible_;  ///< A 0 or a 1 for each row.
  std::map<PointId, std::string> errors_;
  std::map<PointId, std::string> explanations_;  ///< As JSON.
};

}  // namespace ledge
