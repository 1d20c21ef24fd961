#pragma once

#include <vector>

#include "program/program.hpp"
#include "program/violation.hpp"

namespace ledge {

/// Checks a finished program against the hardware, knowing nothing of the passes that made it: that stages cover the
/// steps and bands the rows, that buffers live when they are read, and that what lives at once fits without overlap.
std::vector<Violation> verify(const Program& program, const Hardware& hardware);

}  // namespace ledge
