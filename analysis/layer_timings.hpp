#pragma once

#include <optional>

#include "analysis/loader.hpp"
#include "compiler/mapping/mapping.hpp"

namespace ledge {

inline constexpr std::size_t kMostLayerTimings = 10'000;

/// One row of a user's table of layers that were timed on an array.
struct LayerTiming {
  std::string place;  ///< "file:line".
  std::string layer;  ///< Its name, or else its shape. Rows of one layer are left out of a fit together.
  Model model;
  std::shared_ptr<const Mapping> mapping;  ///< Nothing where the row leaves the tiling to the mapper.
  std::vector<Setting> settings;
  double cycles = 0;  ///< One of these two is above 0.
  double latency_ms = 0;
};

/// Reads the table that docs/how-to/calibrate.md describes. Nothing if the file is no table of layers.
std::optional<std::vector<LayerTiming>> read_layer_timings(const TextFile& file, Loader& loader);

}  // namespace ledge
