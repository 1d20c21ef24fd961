#pragma once

#include "configs/hardware.hpp"
#include "support/shape.hpp"

namespace ledge {

/// A tensor as the chip holds it: rows and columns are split over the grid, and channels padded to the array's depth.
struct Volume {
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  std::int64_t channels = 1;

  bool operator==(const Volume&) const = default;
};

/// The three innermost dimensions; any outer ones count as more rows.
inline Volume volume_of(const Shape& shape) {
  Volume volume{shape.inner(2), shape.inner(1), shape.inner(0)};
  for (int axis = 3; axis < shape.rank(); ++axis) volume.rows = checked_mul(volume.rows, shape.inner(axis));
  return volume;
}

inline std::int64_t padded_channels(std::int64_t channels, const Hardware& hardware) {
  return round_up(channels, hardware.array.rows);
}

inline Bytes padded_bytes(const Volume& volume, const Hardware& hardware) {
  return checked_mul(volume.rows, volume.columns, padded_channels(volume.channels, hardware));
}

/// The share of the fullest tile.
inline Bytes tile_bytes(const Volume& volume, const Hardware& hardware) {
  return checked_mul(ceil_div(volume.rows, hardware.grid.rows), ceil_div(volume.columns, hardware.grid.columns),
                     padded_channels(volume.channels, hardware));
}

}  // namespace ledge
