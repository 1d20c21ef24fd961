#pragma once

#include <string_view>
#include <vector>

#include "sim/estimate.hpp"

namespace ledge {

/// Where one layer stands under the roofline.
struct RooflinePoint {
  std::int64_t macs = 0;  ///< 0 for a layer that multiplies nothing on the accelerator, which has no point.
  Bytes off_chip_bytes = 0;
  double macs_per_cycle = 0;
  double roof_macs_per_cycle = 0;    ///< The arrays' peak, or what a channel can feed if that is less.
  bool link_bound = false;           ///< Whether one of the off-chip channels sets the roof.
  std::string_view bound = "array";  ///< The name of the part that does. It may point into the hardware.

  double macs_per_byte() const { return static_cast<double>(macs) / static_cast<double>(off_chip_bytes); }
};

/// By operator of the source.
std::vector<RooflinePoint> roofline(const Program& program, const Hardware& hardware, const Estimate& estimate);

/// The share of the multipliers' cycles that go to the model's own multiplications.
double utilisation(const Program& program, const Hardware& hardware, const Estimate& estimate);

/// The stalls of all layers, by cause.
std::array<Cycles, kStallCauseCount> total_stalls(const Estimate& estimate);

}  // namespace ledge
