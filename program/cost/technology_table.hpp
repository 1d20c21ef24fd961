// Look-ups in the `technology` table that energy and area share.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "configs/hardware.hpp"

namespace ledge {

/// Follows a power law between the table's capacities. Past its ends, `extrapolate` continues the nearest one.
inline double at_capacity(const std::vector<double>& sizes, const std::vector<double>& values, Bytes capacity,
                          bool extrapolate) {
  if (sizes.size() == 1) return values.front();
  auto size = static_cast<double>(capacity);
  if (!extrapolate) size = std::clamp(size, sizes.front(), sizes.back());
  const auto high = std::lower_bound(sizes.begin() + 1, sizes.end() - 1, size) - sizes.begin();
  const auto low = high - 1;
  const double position = std::log(size / sizes[low]) / std::log(sizes[high] / sizes[low]);
  return values[low] * std::pow(values[high] / values[low], position);
}

/// A multiplier grows with the product of its operands' widths.
inline double multiplier_scale(const OperandBits& bits) { return static_cast<double>(bits.inputs * bits.weights) / 64; }

}  // namespace ledge
