#pragma once

#include <vector>

#include "support/units.hpp"

namespace ledge {

struct Field;

/// The instruction set of a chip that splits the image over its grid.
struct InstructionSizes {
  Bytes program = 0;
  Bytes compute = 0;
  Bytes mesh_move = 0;
  Bytes ring_move = 0;
  Bytes host_transfer = 0;
  Bytes cache_load = 0;
  Bytes regather = 0;
  Bytes risky_total = 0;
};

std::vector<Field> instruction_fields(InstructionSizes& sizes);

}  // namespace ledge
