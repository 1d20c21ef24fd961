#pragma once

#include "compiler/job.hpp"
#include "compiler/search/mapper.hpp"

namespace ledge {

/// The pass for `mapping: search`. It chooses which activations stay on chip, where every buffer lies, and each step's
/// tiling. Throws InputError if, with nothing pinned, a layer's smallest tiles do not fit.
void plan_tiles(const Job& job, Mapper& mapper, Program& program);

}  // namespace ledge
