#pragma once

#include <functional>

#include "sweeps/result.hpp"
#include "sweeps/sweep.hpp"

namespace ledge {

/// Each function may be empty, and may be called on any thread. Only `cancelled` is called on several at once.
struct SweepControl {
  std::function<bool()> cancelled;
  std::function<void(std::int64_t done, std::int64_t total)> progress;
  RowSink rows;              ///< Gets every row, those kept from a resumed file too.
  bool keep_cliffs = false;  ///< Whether to fill `SweepResult::all_cliffs`.
  bool keep_shares = false;  ///< Whether to fill `Row::shares`.
};

/// Evaluates the points that the sweep's CSV file lacks, or all if it has none, and stores them there.
SweepResult run_sweep(const Sweep& sweep, const SweepControl& control = {});

/// Evaluates both sides again.
Explanation explain(const Space& space, const PlacedCliff& cliff);

}  // namespace ledge
