#pragma once

#include <string>

#include "importers/timeloop/layout.hpp"

namespace ledge::timeloop {

/// Gives each level a name that a key can hold, and that no other has.
void name_memories(Layout& layout, Notes& notes);

std::string hardware_yaml(const Layout& layout, Notes& notes);
std::string model_yaml(const Problem& problem);
std::string mapping_yaml(const Layout& layout, const Problem& problem);

}  // namespace ledge::timeloop
