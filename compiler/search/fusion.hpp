#pragma once

#include "compiler/mapping/pins.hpp"
#include "compiler/search/mapper.hpp"

namespace ledge {

/// What an activation of this size takes in the inputs' memory of each tile.
Bytes kept_bytes(Bytes bytes, const Hardware& hardware);

/// Turns the pinned stages into the program's, with their band buffers, and chooses the band heights that were left
/// out. Returns the rows of each step's tallest band, or 0 for a step that runs whole.
std::vector<std::int64_t> fuse_stages(const Job& job, const Pins& pins, Mapper& mapper, Program& program);

}  // namespace ledge
