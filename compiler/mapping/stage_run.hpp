// Runs one stage on seeded data, band by band and tile by tile, and compares it with its layers run whole.
#pragma once

#include "compiler/mapping/mapping.hpp"
#include "program/stages/stage_shape.hpp"

namespace ledge {

/// How a stage is to run.
struct StageRun {
  struct Layer {
    Tiling tiling;
    const LayerMapping* pins = nullptr;
    /// For a concatenation, by member: the channel at which that one's output starts.
    std::vector<std::int64_t> starts;
  };

  const StageShape& shape;
  BandCut cut;
  std::int64_t row_trips = 1;  ///< How many of the cut's trips down the rows are run.
  std::vector<Layer> layers;   ///< By member.
};

/// Of the outputs that the stage leaves for later layers.
struct Agreement {
  std::int64_t outputs = 0;
  std::int64_t equal = 0;
};

/// A layer without weights runs as a sum over what it reads. Each tensor within the stage exists only as far as its
/// buffer holds it.
Agreement run_layers(const StageRun& run);

/// For a stage that is an attention. Its softmax is a real one, which runs over the keys as the bands bring them.
Agreement run_attention(const StageRun& run);

}  // namespace ledge
