#pragma once

#include "compiler/search/mapper.hpp"

namespace ledge {

/// Writes the mapper's answer into a step: its levels, its loops on the array, and the buffers of the inner levels.
void adopt_levels(const MappedLayer& mapped, const TiledLayer& layer, StepId id, const Hardware& hardware,
                  Program& program);

/// Throws InputError, with the memory in which even the `smallest` tiles of the layer `name` have no room.
[[noreturn]] void refuse_misfit(const MappedLayer& smallest, const TiledLayer& layer, std::string_view name,
                                const Hardware& hardware);

}  // namespace ledge
