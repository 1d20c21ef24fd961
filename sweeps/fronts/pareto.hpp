#pragma once

#include "sweeps/fronts/criteria.hpp"

namespace ledge {

/// The rows that no other row of the same model beats on every goal. Of rows that tie on all, it keeps the first.
class ParetoFront {
 public:
  explicit ParetoFront(std::vector<Goal> goals) : goals_(std::move(goals)) {}

  void add(const Row& row, std::int64_t model);
  /// The same, where `values` stand in for the row's own on each goal.
  void add(const Row& row, std::int64_t model, std::vector<double> values);
  /// By model, and then from the best on the first goal.
  std::vector<Row> rows();

 private:
  struct Candidate {
    std::int64_t model = 0;
    std::vector<double> costs;  ///< By goal; less is better.
    RowFigures figures;
  };

  void prune();

  std::vector<Goal> goals_;
  std::vector<Candidate> candidates_;
  std::size_t survivors_ = 0;
};

}  // namespace ledge
