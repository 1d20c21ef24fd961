#pragma once

#include "program/cost/tiling_cost.hpp"
#include "program/stages/stage_shape.hpp"

namespace ledge {

/// A member of a stage, as the cost of its tilings sees it. A rider moves nothing: the product that it rides on stores
/// the last rider's result, and loads the riders' other operands with each tile of outputs.
struct StagedLayer {
  TiledLayer layer;
  double stored_share = 0;   ///< Of the outputs' supply, what is stored. The rest is what riders load.
  bool needs_band = false;   ///< Whether the stage reads its output from a buffer for one band.
  bool copies_band = false;  ///< Whether its results go both off chip and into such a buffer.
  std::int64_t band_bits = 8;
  Bytes weight_bytes = 0;  ///< That it loads.
};

/// By member, for where the activations now reside. It changes the program while it looks, and puts all back.
std::vector<StagedLayer> staged_layers(Program& program, const TensorLives& lives, Range steps, const StageShape& shape,
                                       const Hardware& hardware);

/// Whether the array reads held weights where they lie. If not, each core fetches its tiles from the others.
bool reads_held_in_place(const Hardware& hardware);

/// The layer in some bands, where it loads only `loaded_weights` of its weights, and stores only if it `finishes`.
TiledLayer in_bands(const StagedLayer& staged, const Nest& nest, double loaded_weights, bool finishes);

}  // namespace ledge
