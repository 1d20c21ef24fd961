// One way to run a stage, worked out: where its buffers lie, how each step is tiled, and what that costs.
#pragma once

#include "compiler/passes/staged_layer.hpp"
#include "compiler/search/address_space.hpp"
#include "compiler/search/known_layers.hpp"

namespace ledge {

/// What an activation of this size takes in the inputs' memory of each core.
Bytes kept_bytes(Bytes bytes, const Hardware& hardware);

/// A stage, with its inputs and outputs on or off chip.
struct StageSetting {
  const StageShape* shape = nullptr;
  std::vector<StagedLayer> layers;
  std::vector<const LayerMapping*> pins;
};

struct StageChoice {
  BandCut cut;
  MemberSet holds = 0;  ///< Those whose weights stay from band to band.
};

/// A block of no bytes is none.
struct MemberPlan {
  Nest largest;  ///< The band that its tiles were chosen for.
  MappedLayer mapped;
  Block band;
  Block weights;
  bool keeps_rows = false;  ///< Whether the band's buffer is a line buffer, which lives through the whole stage.
};

struct StagePlan {
  StageChoice choice;
  std::vector<MemberPlan> members;
  Block sums;  ///< Of a running softmax: the results so far, with each row's maximum and total.
  Score score;
  bool fits = true;
};

/// What a member's weights take if they are held.
Bytes held_bytes(const StageSetting& setting, std::size_t member, const BandCut& cut, const Hardware& hardware);

/// What the sums of a running softmax take; 0 if the stage has none.
Bytes sums_bytes(const StageSetting& setting, const BandCut& cut, const Hardware& hardware);

/// What a rider adds to its stage's score.
Score rider_score(const TiledLayer& layer, const Hardware& hardware, Objective objective);

/// `taken` is what lies in the inputs' memory throughout the stage. Unless it is to be `finished`, a plan that does not
/// fit is left as soon as that is known.
StagePlan plan_stage(const StageSetting& setting, const StageChoice& choice, std::vector<Block> taken, bool finished,
                     KnownLayers& known);

}  // namespace ledge
