#pragma once

#include <optional>
#include <unordered_map>

#include "compiler/mapping/mapping.hpp"
#include "compiler/search/inner_space.hpp"
#include "compiler/search/score.hpp"
#include "compiler/search/tile_space.hpp"
#include "program/cost/tiling_cost.hpp"

namespace ledge {

/// A tiling that cuts nothing, with the rules that the hardware sets for every tiling.
Tiling plain_tiling(const Hardware& hardware);

Score score_of(const CostedTiling& costed, const Hardware& hardware, Objective objective);

struct MappedLayer {
  Tiling tiling;
  Score score;  ///< The best objective of any tiling, with the tie-break of this one.
  ByOperand<Bytes> buffer_bytes{};
  Bytes room_bytes = 0;  ///< Those of them that lie in the inputs' memory.
  bool fits = false;     ///< If not, the tiling is the smallest that the pins allow.
  ArrayLoops array;
  Levels levels;  ///< With `tiling` in the first. Empty where that one says all.
};

/// What the mapper's answer for one layer scores on another of the same kind, such as a shorter band.
Score score_of(TiledLayer layer, const MappedLayer& mapped, const Hardware& hardware, Objective objective);

/// Finds the best tiling of one layer, by branch and bound.
class Mapper {
 public:
  /// Forgets earlier answers. The hardware must outlive the calls that follow.
  void start(const Hardware& hardware, Objective objective);

  /// Earlier answers give later searches a start, and so may decide between equal tilings.
  void forget_answers() { answers_.clear(); }

  /// `room` is what kept tensors leave free in the inputs' memory. `pins` must outlive the mapper's answers.
  MappedLayer map(const TiledLayer& layer, Bytes room, const LayerMapping& pins = kNothingPinned);

 private:
  class Search;
  struct Question {
    TiledLayer layer;
    const LayerMapping* pins = nullptr;

    bool operator==(const Question&) const = default;
  };
  struct QuestionHash {
    std::size_t operator()(const Question& question) const;
  };
  struct Answer {
    Bytes room = 0;
    MappedLayer best;
    MappedLayer leader;  ///< The tiling with the best objective, which `best` may be a little behind.
  };

  MappedLayer map_on_array(const TiledLayer& layer, Bytes room, const LayerMapping& pins);
  /// Null where the first level's formulas say all.
  InnerSpace* inner_space_for(const TiledLayer& layer, const LayerMapping& pins);

  const Hardware* hardware_ = nullptr;
  Objective objective_{};
  std::optional<EnergyModel> energy_;
  std::unordered_map<Question, std::vector<Answer>, QuestionHash> answers_;
  std::unordered_map<Question, InnerSpace, QuestionHash> inner_spaces_;
  // What the hardware has, whatever the pins.
  bool has_levels_ = false;
  bool has_array_options_ = false;

  OrderTable by_operand_ = OrderTable::by_operand();
  std::optional<OrderTable> all_orders_;
  ByLoop<std::vector<TiledLoop>> candidates_;
  std::array<std::vector<AxisReads>, 2> reads_;  ///< Of the candidates for rows and for columns.
  std::vector<std::int64_t> sizes_;
  std::vector<MappedLayer> front_;
};

}  // namespace ledge
