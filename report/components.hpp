#pragma once

#include <string>

#include "sweeps/components.hpp"

namespace ledge {

std::string components_text(const Evaluation& evaluation);

}  // namespace ledge
