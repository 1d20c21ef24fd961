// How a core's memories stand in levels, and how their instances divide the array.
#pragma once

#include <algorithm>
#include <array>

#include "configs/hardware.hpp"

namespace ledge {

/// How many of `instances` lie along the array's rows and along its columns. They divide the columns first.
inline std::array<std::int64_t, 2> instance_mesh(std::int64_t instances, const Array& array) {
  const std::int64_t across = std::min(instances, array.columns);
  return {instances / across, across};
}

/// The highest `level` of any memory.
std::int64_t outermost_level(const Hardware& hardware);

/// Whether the operand has a memory at that level, of one instance. Only there can it stay from one step to the next.
bool can_keep(const Hardware& hardware, Operand operand);

/// Throws InputError if the instances do not divide the array, or a loop lies on it twice.
void check_hierarchy(const Hardware& hardware);

}  // namespace ledge
