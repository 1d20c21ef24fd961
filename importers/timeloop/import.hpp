#pragma once

#include <span>

#include "importers/imported.hpp"
#include "support/files.hpp"

namespace ledge {

/// Turns Timeloop's architecture, problem and mapping into ledge's files, as docs/how-to/timeloop.md describes. Later
/// files overrule earlier ones. Throws InputError if they are faulty, or give nothing.
Imported import_timeloop(std::span<const TextFile> files);

}  // namespace ledge
