#include "program/cost/nested_loops.hpp"

namespace ledge {
namespace {

/// Cuts one loop, following full and short pieces apart. Until `finish`, `trips` counts all tiles of a level.
class LoopCutter {
 public:
  LoopCutter(Loop loop, std::span<const Level> levels, const Grid& grid, std::span<LevelCut> cuts)
      : loop_(loop), levels_(levels), cores_(levels.front().tiling.ways(loop, grid)), cuts_(cuts) {}

  TiledLoop run(std::int64_t extent) {
    std::fill_n(cuts_.begin(), levels_.size(), LevelCut{});
    cut(0, extent, 1, 1);
    return finish(extent);
  }

 private:
  /// There are `all` pieces of this size, and `busiest` of them come to the busiest instance.
  void cut(std::size_t level, std::int64_t size, double all, double busiest) {
    const std::int64_t tile = levels_[level].tiling.tile[slot(loop_)];
    if (tile == 0 || tile >= size) return split(level, size, all, busiest);
    const std::int64_t full = size / tile;
    split(level, tile, all * real(full), busiest * real(full));
    if (size > full * tile) split(level, size - full * tile, all, busiest);
  }

  void split(std::size_t level, std::int64_t tile, double all, double busiest) {
    const std::int64_t ways = level == 0 ? cores_ : levels_[level].split.ways(loop_);
    const std::int64_t piece = ways == 1 ? tile : ceil_div(tile, ways);
    const std::int64_t full = ways == 1 ? 1 : tile / piece;
    const std::int64_t rest = tile - full * piece;
    const std::int64_t used = full + (rest > 0 ? 1 : 0);
    LevelCut& here = cuts_[level];
    here.trips += all;
    here.pieces += all * real(used);
    here.piece = std::max(here.piece, piece);
    here.most_ways = std::max(here.most_ways, used);
    if (level + 1 == levels_.size()) return hand_over(real(piece), busiest);
    cut(level + 1, piece, all * real(full), busiest);
    if (rest > 0) cut(level + 1, rest, all, 0);
  }

  /// The first piece is a full one.
  void hand_over(double piece, double times) {
    if (times == 0) return;
    if (loop_cut_.trips == 0) loop_cut_.share = piece;
    loop_cut_.trips += times;
    loop_cut_.shares += times * piece;
    loop_cut_.last_share = piece;
    if (piece != loop_cut_.share) loop_cut_.shorts += times;
  }

  TiledLoop finish(std::int64_t extent) {
    TiledLoop& loop = loop_cut_;
    double before = 1;
    for (LevelCut& here : cuts_.first(levels_.size())) {
      here.ways = here.pieces / here.trips;
      here.trips /= before;
      before = here.pieces;
      loop.cores *= here.ways;
    }
    loop.extent = real(extent);
    loop.tile = loop.share;
    loop.last = loop.last_share;
    if (loop.last_share != loop.share) --loop.shorts;
    if (loop.shorts > 0) {
      loop.short_share = (loop.shares - loop.last_share - (loop.trips - loop.shorts - 1) * loop.share) / loop.shorts;
    }
    return loop;
  }

  Loop loop_;
  std::span<const Level> levels_;
  std::int64_t cores_;
  std::span<LevelCut> cuts_;
  TiledLoop loop_cut_{.trips = 0, .shares = 0};
};

}  // namespace

NestedLoops::NestedLoops(const Nest& nest, std::span<const Level> levels, const Grid& grid, LoopSet joined) {
  const ByLoop<std::int64_t> extents = extents_of(nest);
  const Tiling& outermost = levels.front().tiling;
  for (const Loop loop : kLoops) {
    const std::size_t i = slot(loop);
    pointers_[i] = &innermost_[i];
    if (extents[i] <= 1) {
      std::fill_n(cuts_[i].begin(), levels.size(), LevelCut{1, 1, 1, extents[i], 1});
    } else {
      innermost_[i] = LoopCutter(loop, levels, grid, cuts_[i]).run(extents[i]);
    }
    if (joined.has(loop) && extents[i] > 1) {
      std::array<LevelCut, kMostLevels> outer;
      innermost_[i] = LoopCutter(loop, levels.first(levels.size() - 1), grid, outer).run(extents[i]);
    }
    if (extents[i] == 0 || levels.size() == 1) {
      innermost_[i] = cut_loop(extents[i], outermost.tile[i], outermost.ways(loop, grid), outermost.uses_every_core);
    }
  }
}

LoopSet joined_loops(const Nest& nest, std::span<const Level> levels, const ArrayLoops& array,
                     const Hardware& hardware) {
  if (levels.size() < 2 || array.fold_overhead + array.shortest_fold == 0) return {};
  const Level& last = levels.back();
  const ByLoop<std::int64_t> extents = extents_of(nest);
  const auto pieces = [&](LoopSet loops) {
    double product = 1;
    for (const Loop loop : loops) {
      const std::int64_t tile = last.tiling.tile[slot(loop)];
      product *=
          real(ceil_div(tile == 0 ? extents[slot(loop)] : std::min(tile, extents[slot(loop)]), last.split.ways(loop)));
    }
    return product;
  };
  const auto [rows, columns] = sides_of(array, hardware);
  if (pieces(array.on_rows) > rows || pieces(array.on_columns) > columns || pieces(array.repeated()) > 1) return {};
  LoopSet joined;
  for (auto loop = last.tiling.order.rbegin(); loop != last.tiling.order.rend(); ++loop) {
    const std::int64_t tile = last.tiling.tile[slot(*loop)];
    if (tile == 0 || tile >= extents[slot(*loop)]) continue;
    if (!array.streamed.has(*loop) || last.split.ways(*loop) > 1) break;
    joined = joined | LoopSet{*loop};
  }
  return joined;
}

double NestedLoops::ways(LoopSet loops, std::size_t first, std::size_t end) const {
  double product = 1;
  for (const Loop loop : loops) {
    for (std::size_t level = first; level < end; ++level) product *= at(level, loop).ways;
  }
  return product;
}

}  // namespace ledge
