#pragma once

#include <functional>

#include "sweeps/row.hpp"

namespace ledge {

/// Evaluates `range` on `jobs` cores, 0 for all, in constant memory. The rows are the same whatever `jobs` is.
///
/// `cancelled` may be empty; any thread may call it. Once it returns true, the sink gets no row past a gap.
void run_points(const Space& space, PointRange range, int jobs, const std::function<bool()>& cancelled,
                const RowSink& sink, bool keep_shares = false);

}  // namespace ledge
