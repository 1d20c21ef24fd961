// The search for the bands of one stage, and what is remembered of it for equal stages and for later points.
#pragma once

#include <memory>

#include "compiler/mapping/pins.hpp"
#include "compiler/search/band_choices.hpp"

namespace ledge {

// For a long program, and for a short one. A stage is never over 1% slower than its steps by themselves.
inline constexpr Effort kQuick{.sizes = 1, .tile_share = 1.0 / 8, .plans = 2, .least_gain = 0.005, .slack = 0.01};
inline constexpr Effort kThorough{
    .sizes = 10, .finely = true, .tile_share = 1.0 / 32, .plans = 24, .least_gain = 0, .slack = 0.01};

/// Whether a stage that scores no less than `least` is worth a search, where `rival` is to be had: it may be better, or
/// as good and far better in the tie-break.
bool is_promising(Score least, Score rival, const Effort& effort, Objective objective);

/// A run of steps in the program that is being planned.
struct StagePlace {
  Program& program;
  const TensorLives& lives;
  const Pins& pins;
  Range steps;
};

/// One kind of stage, wherever it stands.
class StageSearch {
 public:
  /// The stage, for one way to keep its inputs and outputs.
  struct Setting : StageSetting {
    std::vector<std::uint8_t> kept;            ///< By port.
    std::vector<KnownLayers::Entry*> entries;  ///< By member, if it runs whole.
    Score riders;
    Score floor;                            ///< Of its steps, run whole in endless room. Bands seldom score less.
    std::vector<const LayerFloor*> floors;  ///< By member; null for a rider.
    struct Listed {
      std::vector<EstimatedChoice> choices;
      std::vector<std::unique_ptr<StagePlan>> plans;  ///< Of those that have been worked out.
    };
    std::map<std::pair<Bytes, const Effort*>, Listed> by_room;
  };

  explicit StageSearch(const StagePlace& place);
  StageSearch(const StageSearch&) = delete;
  StageSearch& operator=(const StageSearch&) = delete;

  const StageShape& shape() const { return shape_; }

  /// The operands through which tensors enter and leave the stage.
  struct Port {
    std::int32_t operand = 0;  ///< In `Program::operands`, from the first step's first.
    bool leaves = false;
  };
  std::span<const Port> ports() const { return ports_; }
  static ActivationId activation_at(const StagePlace& place, const Port& port);

  /// `kept` says of each port whether its tensor is on chip.
  Setting& setting(const StagePlace& place, const std::vector<std::uint8_t>& kept, KnownLayers& known);

  /// About the least score of any bands in this room; infinite if none fit.
  Score estimate(Setting& setting, Bytes room, const Effort& effort, KnownLayers& known);
  /// The best bands that were found for a gap of this size at address 0, if they beat `rival`, and what they count as.
  /// Like the mapper's answers, they count with the best objective of any, which they may be a little behind.
  std::pair<const StagePlan*, Score> best(Setting& setting, Bytes room, const Effort& effort, Score rival,
                                          KnownLayers& known);
  /// The best that a mapping allows, beside `taken`. If none fits, one for the verifier to find fault with.
  StagePlan pinned(Setting& setting, const StageMapping& mapping, const std::vector<Block>& taken, KnownLayers& known);

 private:
  Setting::Listed& listed(Setting& setting, Bytes room, const Effort& effort, KnownLayers& known);

  StageShape shape_;
  std::vector<Port> ports_;
  BandChoices choices_{shape_};
  std::vector<std::unique_ptr<Setting>> settings_;
};

}  // namespace ledge
