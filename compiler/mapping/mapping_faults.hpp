#pragma once

#include "compiler/mapping/pins.hpp"

namespace ledge {

/// All that can be found wrong with a mapping without running it, in the order of the layers.
std::vector<Violation> mapping_faults(const Program& program, const Pins& pins, const Hardware& hardware);

}  // namespace ledge
