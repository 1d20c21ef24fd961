#pragma once

#include <vector>

#include "importers/timeloop/architecture.hpp"
#include "importers/timeloop/problem.hpp"

namespace ledge::timeloop {

/// A loop of more than one trip.
struct Factor {
  Loop loop{};
  std::int64_t trips = 1;
  bool along_x = true;  ///< Of a spatial one.
};

/// What the constraints and the mapping say of one storage level.
struct LevelUse {
  ByOperand<bool> holds{};  ///< What it may keep.
  LoopSet along_x;          ///< The loops that the constraints let it share out, if they say.
  LoopSet along_y;

  // Of the mapping.
  ByOperand<bool> keeps{};
  std::vector<Factor> temporal;  ///< Outermost first.
  std::vector<Factor> spatial;   ///< Over the instances below it.
};

struct Uses {
  std::vector<LevelUse> levels;  ///< As `Architecture::levels`.
  bool mapped = false;
};

/// Reads the constraints, and with a `problem` the mapping; constraints that fix every factor are a mapping too.
/// Throws InputError for a mapping that Timeloop would refuse.
Uses read_directives(const Sections& sections, const Architecture& architecture, const std::optional<Problem>& problem,
                     Notes& notes);

}  // namespace ledge::timeloop
