#pragma once

#include "sweeps/fronts/criteria.hpp"
#include "sweeps/stored/release.hpp"

namespace ledge {

/// The flags of a sweep, as typed.
struct SweepRequest {
  Request request;
  std::vector<std::string> where;   ///< Constraints: "latency<=5ms".
  std::vector<std::string> pareto;  ///< Metrics: "latency,area".
  std::string rates;                ///< The calls a second of each model, if they are to share one chip.
  std::string plan;                 ///< A YAML file that gives whatever the rest leaves out.
  std::string shard;                ///< I/N, counting from 0.
  int jobs = 0;                     ///< 0 for every core.
  std::string csv;                  ///< The file that stores the rows; empty for none.
  bool resume = false;              ///< Keep the rows that `csv` already has.
};

struct Shard {
  std::int64_t index = 0;
  std::int64_t count = 1;

  /// Shards are consecutive, so that their files join end to end.
  PointRange range(std::int64_t points) const { return {points * index / count, points * (index + 1) / count}; }
};

/// Reads "I/N".
Shard parse_shard(std::string_view text);

/// A request that has been read and checked. `run_sweep` runs it.
struct Sweep {
  explicit Sweep(const SweepRequest& request, Release running = this_release());
  Sweep(const Sweep&) = delete;  // The criteria point at the space.

  SweepRequest flags;  ///< With the plan's filled in.
  std::optional<Shard> shard;
  Space space;
  Criteria criteria;
  PointRange range;
  /// The running one, unless the sweep resumes the file of an earlier one. The file then keeps its columns, and the
  /// reports hold only those metrics.
  Release release;
  bool resumes_earlier_release = false;
};

}  // namespace ledge
