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
  double roof_macs_per_cycle = 0;  ///< The arrays' peak, or what a channel can feed if that is less.
  /// The part that sets the roof, unless the layer waits for transfers longer than it works: the roof knows nothing of
  /// those around the call, nor of latency. The name may point into the hardware.
  std::string_view bound = "array";
  bool link_bound = false;  ///< Whether that part is one of the off-chip channels.
  bool starved = false;     ///< Whether it holds the array up. A poorly filled array may not even reach its roof.

  double macs_per_byte() const { return static_cast<double>(macs) / static_cast<double>(off_chip_bytes); }
};

/// By operator of the source.
std::vector<RooflinePoint> roofline(const Program& program, const Hardware& hardware, const Estimate& estimate);

/// The share of the multipliers' cycles that go to the model's own multiplications.
double utilisation(const Program& program, const Hardware& hardware, const Estimate& estimate);

/// The stalls of all layers, by cause.
std::array<Cycles, kStallCauseCount> total_stalls(const Estimate& estimate);

}  // namespace ledge
