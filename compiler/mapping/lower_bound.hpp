#pragma once

#include <algorithm>
#include <vector>

#include "configs/hardware.hpp"
#include "program/program.hpp"

namespace ledge {

/// What no mapping can beat.
struct LowerBound {
  Cycles compute = 0;        ///< Uncut, without what a mask hides or what can ride on a product.
  Cycles wire = 0;           ///< The compulsory traffic's time.
  Bytes off_chip_bytes = 0;  ///< Each weight, and each input and output of the accelerator, crossing the link once.

  Cycles cycles() const { return std::max(compute, wire); }
};

/// By step. Where a mapping sets only bands, weights may be cached and inputs stall nothing, so only compute counts.
std::vector<LowerBound> lower_bounds(const Program& program, const Hardware& hardware);

}  // namespace ledge
