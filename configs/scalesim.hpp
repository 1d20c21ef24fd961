#pragma once

#include "configs/hardware.hpp"
#include "support/files.hpp"

namespace ledge {

/// Reads a SCALE-Sim .cfg of version 2 or 3, without `check_hardware`. Settings that are not modelled become warnings.
Hardware read_scalesim_config(const TextFile& file);

}  // namespace ledge
