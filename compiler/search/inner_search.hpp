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

  /// The arguments must outlive it. It writes the first level of each tiling in `family`.
  InnerSearch(InnerFamily& family, const TiledLayer& layer, const Hardware& hardware, const TilingCost& cost,
              const LinkTiming& link, const EnergyModel& energy, Objective objective, MayWin may_win);

  /// Sets how many cores share a loop.
  void spread(Loop loop, std::int64_t ways);
  /// The sizes of the first level's tiles to try along such a loop, falling.
  void list_sizes(Loop loop, std::int64_t ways, std::vector<std::int64_t>& sizes);
  /// The loops as the array meets them under these tiles of the first level, or in fewer pieces.
  TiledLoops on_array(const TiledLoops& outer) const {
    TiledLoops loops = outer;
    for (std::size_t i = 0; i < kLoopCount; ++i) {
      if (array_loops_[i].tile < outer[i]->tile) loops[i] = &array_loops_[i];
    }
    return loops;
  }

  /// Whether the array's work under the first level's tiles rules out every inner tiling. It is cheap to ask first.
  bool is_too_slow(const ArrayWork& work) const;
  /// Whether some inner tiling might win under `outer`, in any order or with its loops cut further. `least` is what
  /// the first level alone would cost at best.
  bool any_may_win(const Tiling& outer, const TilePipeline& least);
  /// Scores those that might under `outer` as it is. `pipeline` is what the first level alone costs.
  void visit(const Tiling& outer, const TilePipeline& pipeline, const std::function<void(Score, const Levels&)>& take);

 private:
  /// The array's cycles for one inner tiling, under the first level's tile that it was last tried with.
  struct Tried {
    ByLoop<std::int64_t> tile{};
    std::optional<Spread> spread;
    double cycles = 0;
  };

  ByOperand<double> link_side_cycles(const Tiling& outer, const TilePipeline& pipeline) const;
  TilePipeline relaxed(const InnerTiling& inner, const Tiling& outer, TilePipeline pipeline) const;
  Score bound(const InnerTiling& inner, const TilePipeline& relaxed, double link_cycles,
              const ByOperand<double>& link_side) const;
  double least_cycles(const TilePipeline& pipeline) const;
  double energy_pj(const LevelTraffic& traffic, const TilePipeline& pipeline) const;

  InnerFamily& family_;
  const TiledLayer& layer_;
  const Hardware& hardware_;
  const TilingCost& cost_;
  const LinkTiming& link_;
  const EnergyModel& energy_;
  Objective objective_;
  MayWin may_win_;
  ByOperand<double> cycles_per_byte_{};  ///< Of the first level's memories.
  std::vector<Tried> tried_;
  ByLoop<TiledLoop> array_loops_;
  std::vector<std::int64_t> smaller_;
};

}  // namespace ledge
