#include "program/cost/array_work.hpp"

#include <algorithm>
#include <utility>

namespace ledge {
namespace {

/// The folds of all tiles, when the loops of `set` are flattened onto a side, each position `width` wide.
double folds_along(const TiledLoops& loops, LoopSet set, double side, double width = 1) {
  double tiles = 1;
  for (; !set.empty(); ++set) {
    const TiledLoop& loop = *loops[slot(*set)];
    if (loop.last_share == loop.share && loop.shorts == 0) {
      tiles *= loop.trips;
      width *= loop.share;
      continue;
    }
    // A short tile folds in its own way.
    ++set;
    return tiles * ((loop.trips - loop.shorts - 1) * folds_along(loops, set, side, width * loop.share) +
                    (loop.shorts > 0 ? loop.shorts * folds_along(loops, set, side, width * loop.short_share) : 0) +
                    folds_along(loops, set, side, width * loop.last_share));
  }
  return width > 0 && width <= side ? tiles : tiles * whole(width / side);
}

/// Skipping zero weights shortens the loops among which the channels are.
double density_of(const ArrayLoops& array, LoopSet set) { return set.has(Loop::channels) ? array.density : 1; }

/// The cycles of one fold, summed over the tiles of the streamed loops.
struct FoldCycles {
  double commanded = 0;  ///< By its commands.
  double taken = 0;      ///< Where the next fold must also wait for its operand.
};

/// `lines` runs of `length` positions so far. A command never goes on from one run into the next.
void add_fold_cycles(const TiledLoops& loops, const ArrayLoops& array, LoopSet left, LoopSet in_line, double tiles,
                     double lines, double length, FoldCycles& sum) {
  for (; !left.empty(); ++left) {
    const TiledLoop& loop = *loops[slot(*left)];
    const bool along = in_line.has(*left);
    double full = loop.trips;
    const auto add_short = [&](double count, double share) {
      if (count == 0 || share == loop.share) return;
      LoopSet rest = left;
      ++rest;
      add_fold_cycles(loops, array, rest, in_line, tiles * count, along ? lines : lines * share,
                      along ? length * share : length, sum);
      full -= count;
    };
    add_short(1, loop.last_share);
    add_short(loop.shorts, loop.short_share);
    tiles *= full;
    (along ? length : lines) *= loop.share;
  }
  const Commands& commands = array.commands;
  const auto cycles_of = [&](double positions) {
    return std::max(positions, commands.shortest_cycles) + commands.overhead_cycles;
  };
  const double longest = commands.longest > 0 ? real(commands.longest) : length;
  const double full = std::floor(length / longest);
  const double rest = length - full * longest;
  const double fold = lines * (full * cycles_of(longest) + (rest > 0 ? cycles_of(rest) : 0));
  sum.commanded += tiles * fold;
  sum.taken += tiles * std::max(fold, real(array.shortest_fold));
}

FoldCycles fold_cycles(const TiledLoops& loops, const ArrayLoops& array, double streaming) {
  const Commands& commands = array.commands;
  if (streaming == 0 || (array.shortest_fold == 0 && commands.shortest_cycles == 0 && commands.overhead_cycles == 0)) {
    return {streaming, streaming};
  }
  LoopSet in_line = kAllLoops;
  // A matrix product has one column, and its rows are the pixels of a line.
  if (commands.within_row) in_line = {loops[slot(Loop::columns)]->extent > 1 ? Loop::columns : Loop::rows};
  FoldCycles sum;
  add_fold_cycles(loops, array, array.streamed, in_line, 1, 1, density_of(array, array.streamed), sum);
  return sum;
}

template <std::size_t... Slots>
ByLoop<TiledLoop> cut_loops(const Nest& nest, const Tiling& tiling, const Grid& grid,
                            std::index_sequence<Slots...> /*slots*/) {
  const ByLoop<std::int64_t> extents = extents_of(nest);
  return {cut_loop(extents[Slots], tiling.tile[Slots], tiling.ways(kLoops[Slots], grid), tiling.uses_every_core)...};
}

}  // namespace

TiledNest::TiledNest(const Nest& nest, const Tiling& tiling, const Grid& grid)
    : cuts_(cut_loops(nest, tiling, grid, std::make_index_sequence<kLoopCount>{})) {
  for (std::size_t i = 0; i < kLoopCount; ++i) loops_[i] = &cuts_[i];
}

ArrayWork array_work(const TiledLoops& loops, const ArrayLoops& array, const ByOperand<OperandUse>& uses,
                     const Hardware& hardware) {
  const auto [rows, columns] = sides_of(array, hardware);
  ArrayWork work;
  if (array.flat()) {
    work.column_folds = whole(product_over<&TiledLoop::shares>(loops, kAllLoops) * flat_passes(array, uses) / columns);
  } else {
    if (array.on_array) work.row_folds = folds_along(loops, array.on_rows, rows, density_of(array, array.on_rows));
    work.column_folds = folds_along(loops, array.on_columns, columns, density_of(array, array.on_columns));
  }
  const auto dealt = [&](DealtFolds which, double folds) {
    return array.dealt == which ? std::ceil(folds / real(hardware.grid.cores())) : folds;
  };
  const double folds = dealt(DealtFolds::all, work.row_folds * dealt(DealtFolds::column_folds, work.column_folds) *
                                                  product_over<&TiledLoop::shares>(loops, array.repeated()) *
                                                  density_of(array, array.repeated()));
  const double streaming = product_over<&TiledLoop::shares>(loops, array.streamed) * density_of(array, array.streamed);
  const FoldCycles each = fold_cycles(loops, array, streaming);
  work.streaming_cycles = folds * streaming;
  work.issue_cycles = folds * (each.commanded - streaming);
  work.cycles = folds * each.taken;
  if (array.fold_overhead > 0)
    work.cycles += folds * array.fold_overhead * product_over<&TiledLoop::trips>(loops, array.streamed);
  if (array.fill_cycles + array.shortest_fold > 0) {
    // One load or drain has no fold to hide behind, and one fold has none to wait for.
    work.cycles += array.fill_cycles +
                   std::min(real(array.shortest_fold), product_over<&TiledLoop::last_share>(loops, array.streamed));
  }
  if (array.tile_issue_cycles > 0) {
    const double waiting =
        std::max(0.0, array.tile_issue_cycles * product_over<&TiledLoop::trips>(loops, kAllLoops) - work.cycles);
    work.issue_cycles += waiting;
    work.cycles += waiting;
  }
  if (work.cycles > array.untimed_cycles) work.cycles -= array.untimed_cycles;
  return work;
}

ByOperand<double> array_accesses(const TiledLoops& loops, const ArrayLoops& array, const ByOperand<OperandUse>& uses,
                                 const ArrayWork& work) {
  ByOperand<double> accesses{};
  for (const Operand operand : kOperands) {
    if (uses[slot(operand)].share == 0) continue;
    // The loops that come back to the same elements fetch them again: for each repeat of a fold, for each fold along a
    // side in which other loops do not move on, and otherwise once a tile.
    LoopSet reusing = ~loops_indexing(operand);
    double count = product_over<&TiledLoop::extent>(loops, ~reusing | array.repeated());
    reusing = reusing & ~array.repeated();
    count *= product_over<&TiledLoop::cores>(loops, reusing);
    const auto fold_side = [&](LoopSet side, double folds) {
      if ((side & reusing).empty() || ((side & reusing) != side && !array.on_array)) return;
      count *= (side & reusing) == side ? folds
                                        : std::max(folds / product_over<&TiledLoop::shares>(loops, side & ~reusing),
                                                   product_over<&TiledLoop::trips>(loops, side & reusing));
      reusing = reusing & ~side;
    };
    if (operand != Operand::outputs || !array.keeps_sums) {
      fold_side(array.on_rows, work.row_folds);
      fold_side(array.on_columns, work.column_folds);
    }
    accesses[slot(operand)] = count * product_over<&TiledLoop::trips>(loops, reusing) * uses[slot(operand)].share;
  }
  return accesses;
}

}  // namespace ledge
