#pragma once

#include <vector>

#include "importers/timeloop/directives.hpp"

namespace ledge::timeloop {

/// Among how many instances each loop is shared, along the array's rows and along its columns.
using Ways = std::array<ByLoop<std::int64_t>, 2>;

inline constexpr Ways kUnshared{{{1, 1, 1, 1, 1, 1, 1, 1}, {1, 1, 1, 1, 1, 1, 1, 1}}};

/// One of ledge's levels of memory, with its part of the mapping.
struct Level {
  Storage storage;
  ByOperand<bool> holds{};
  ByOperand<bool> keeps{};
  ByLoop<std::int64_t> tile{};  ///< Over all the instances that share it.
  std::vector<Loop> order;      ///< Of the loops over its tiles, outermost first.
  Ways ways = kUnshared;
};

/// Timeloop's levels and meshes on one of ledge's arrays.
struct Layout {
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  LoopSet on_rows;  ///< For a search.
  LoopSet on_columns;
  Storage off_chip;
  std::vector<Level> levels;   ///< Outermost first; never empty.
  Ways cell_ways = kUnshared;  ///< Below the innermost level.
  double clock_hz = 0;
};

/// Throws InputError if the mapping needs more instances than there are, or the chip is past ledge's limits.
Layout lay_out(Architecture architecture, Uses uses, const Problem& problem, Notes& notes);

}  // namespace ledge::timeloop
