// The ways to band a stage that are worth working out, found from closed forms without the mapper.
#pragma once

#include <list>

#include "compiler/search/stage_plan.hpp"

namespace ledge {

/// How closely a search looks.
struct Effort {
  int sizes = 0;          ///< How many of the largest bands that fit are listed, for each width.
  bool finely = false;    ///< Whether their heights lie closer together, and are tried for any batch.
  double tile_share = 0;  ///< Of the room, the most that the list sets aside for a step's tiles.
  std::size_t plans = 0;  ///< How many of the listed choices that fit are worked out with the mapper.
  double least_gain = 0;  ///< The share of a stage's objective below which a gain is not worth a search.
  double slack = 0;       ///< The share of its cycles that a stage may give away to move fewer bytes.
};

/// What a mapping leaves to the search.
struct BandFreedom {
  ByBandAxis<std::optional<std::int64_t>> size;  ///< 0 is the whole axis.
  std::optional<bool> keeps_halos;
  MemberSet must_hold = 0;
  MemberSet may_hold = ~MemberSet{0};
};

struct EstimatedChoice {
  StageChoice choice;
  Score estimate;  ///< About the least that it can score.
};

/// Lists the choices for one shape of stage, and remembers what each size of band comes to along each axis.
class BandChoices {
 public:
  /// The shape must outlive it.
  explicit BandChoices(const StageShape& shape) : shape_(shape) {}

  /// Those whose buffers seem to fit `room`, the best first.
  std::vector<EstimatedChoice> list(const StageSetting& setting, std::span<const LayerFloor* const> floors,
                                    const BandFreedom& freedom, const Effort& effort, Bytes room,
                                    const KnownLayers& known);

  /// The choice that needs the least room.
  StageChoice smallest(const BandFreedom& freedom) const;

 private:
  class Lister;
  /// One member along one axis.
  struct Reach {
    double work = 1;           ///< All that it computes, as a share of the axis.
    double held = 1;           ///< The most that its buffer holds, likewise.
    std::int64_t typical = 0;  ///< What it computes in a band in the middle; 0 is the whole.
    bool keeps = false;
  };
  struct Sketch {
    std::int64_t size = 0;
    bool keeps_halos = false;
    std::vector<Reach> members;
    double visible = 1;  ///< Along the rows: the share of an attention's scores that is computed,
    double widest = 1;   ///< and of its keys, the most that one band has.
  };

  const Sketch& sketch(const BandCut& cut, BandAxis axis);

  const StageShape& shape_;
  ByBandAxis<std::list<Sketch>> sketches_;
  /// By cut and member: its compute, if no band were cut into tiles.
  std::list<std::pair<BandCut, std::vector<double>>> compute_;
};

}  // namespace ledge
