// The mapper's step under the first level: for one tiling of that, the inner tilings that could win, and their scores.
#pragma once

#include <functional>

#include "compiler/search/inner_space.hpp"
#include "compiler/search/score.hpp"

namespace ledge {

class InnerSearch {
 public:
  /// Whether a tiling that scores no better than this could still be the one to take.
  using MayWin = std::function<bool(Score)>;

  /// The arguments must outlive it. It writes the first level of each tiling in `space`.
  InnerSearch(InnerSpace& space, const TiledLayer& layer, const Hardware& hardware, const TilingCost& cost,
              const LinkTiming& link, const EnergyModel& energy, Objective objective, MayWin may_win);

  /// Whether some inner tiling might win under `outer`, in any order or with its loops cut further. `least` is what
  /// the first level alone would cost at best.
  bool any_may_win(const Tiling& outer, const TilePipeline& least) { return list(outer, least, 1); }
  /// The same, and remembers all that might for `visit`.
  bool shortlist(const Tiling& outer, const TilePipeline& least) { return list(outer, least, space_.tilings.size()); }
  /// Scores those that still might. `pipeline` is what the first level alone costs.
  void visit(const Tiling& outer, const TilePipeline& pipeline, const std::function<void(Score, const Levels&)>& take);

 private:
  /// What one inner tiling costs at least, besides the link.
  struct Floor {
    InnerTiling* tiling;
    double compute_cycles;
    double on_chip_cycles;
  };

  bool list(const Tiling& outer, const TilePipeline& least, std::size_t most);
  Score bound(const Floor& floor, TilePipeline pipeline, const Tiling& outer) const;
  double energy_pj(const LevelTraffic& traffic, const TilePipeline& pipeline) const;

  InnerSpace& space_;
  const TiledLayer& layer_;
  const Hardware& hardware_;
  const TilingCost& cost_;
  const LinkTiming& link_;
  const EnergyModel& energy_;
  Objective objective_;
  MayWin may_win_;
  std::vector<Floor> shortlist_;
};

}  // namespace ledge
