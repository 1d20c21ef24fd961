// What one core makes of the operands that it has read.
#pragma once

#include "sim/data/holdings.hpp"

namespace ledge::machine {

/// Values at some points of the loops' space, one after another.
struct Patch {
  Points points;
  std::vector<float> values;

  explicit Patch(Points at = {}) : points(std::move(at)), values(count_of(points)) {}
};

struct TileOperands {
  /// By operand and source. The sources of one operand are added up.
  std::array<std::vector<Patch>, 2> factors;
};

/// Called with the place of a value that did not come back from an inner memory as it was written.
using OnLoss = std::function<void(const Cells&, std::int64_t index)>;

/// The sums of `piece`. It goes through the step's inner levels, tile by tile and instance by instance, with each
/// operand passing through the bytes of each memory that holds it.
Patch multiply_tile(const Program& program, const DataPlan& plan, Holdings& holdings, const TileJob& job,
                    std::int64_t core, const Tile& piece, const TileOperands& operands, const OnLoss& on_loss);

}  // namespace ledge::machine
