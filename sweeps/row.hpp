#pragma once

#include <functional>

#include "analysis/profile.hpp"
#include "sweeps/cliffs/cliff.hpp"
#include "sweeps/space/space.hpp"

namespace ledge {

/// The part of a row that is plain bytes, and so can cross from another process.
struct RowFigures {
  PointId point = 0;
  std::int64_t width = 0;  ///< Of the input; 0 if the model has no such axis.
  std::int64_t height = 0;
  std::int64_t input_elements = 0;
  Summary summary;
  std::optional<Cliff> cliff;  ///< On the way to this point.
};

/// The result of one point of a sweep.
struct Row : RowFigures {
  std::string error;  ///< Why the point cannot work, if it cannot.
  /// Only if they were asked for, and the row is fresh from the analytic engine. Layers are those of `Model::graph`.
  std::vector<RuleShare> shares;

  bool works() const { return error.empty(); }
};

/// Takes consecutive rows. It is called on one thread at a time, in the order of the points.
using RowSink = std::function<void(std::span<const Row>)>;

/// Nanoseconds for each element of the input: what a size costs for what it shows the model.
inline double latency_per_element(const Row& row) {
  return static_cast<double>(row.summary.amounts[Account::latency_ns]) /
         static_cast<double>(std::max<std::int64_t>(row.input_elements, 1));
}

/// The points from `first` up to, but without, `end`.
struct PointRange {
  PointId first = 0;
  PointId end = 0;

  std::int64_t size() const { return end - first; }
};

}  // namespace ledge
