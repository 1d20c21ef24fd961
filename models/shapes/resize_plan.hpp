#pragma once

#include <string>

#include "models/shapes/follow.hpp"

namespace ledge {

/// All that is worked out once, so that a new size costs one pass.
struct ResizePlan {
  SizedGraph base;              ///< At the size in the file.
  std::vector<Follow> follows;  ///< By operator.
};

/// Infers the shapes at the file's own size, stores them in `graph`, and plans the other sizes. `readings` are the
/// user's LAYER=READING.
ResizePlan plan_resizing(Graph& graph, const std::vector<std::string>& readings);

}  // namespace ledge
