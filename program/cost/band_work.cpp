#include "program/cost/band_work.hpp"

#include <algorithm>

#include "program/cost/tiling_cost.hpp"

namespace ledge {
namespace {

/// All that a band's work reads of the hardware: the array's rows, columns and lanes, and the grid's rows and columns.
using Sides = std::array<std::int64_t, 5>;

/// A band's work, with all that it follows from.
struct Remembered {
  Nest nest;
  Tiling tiling;
  ArrayLoops array;
  ByOperand<OperandUse> uses{};
  std::int32_t levels = 0;
  Sides sides{};
  BandWork work;
};

/// Each figure is what would be left if the losses before it were gone.
Losses losses_of(const Step& step, const TiledLoops& loops, const ArrayWork& work, const Hardware& hardware) {
  if (work.streaming_cycles == 0) return {};
  const ArrayLoops& array = step.array;
  const double rows = array.on_array ? real(hardware.array.rows) : 1;
  const double columns = real(array.on_array ? hardware.array.columns : hardware.array.vector_lanes);
  const double passes = array.flat() ? flat_passes(array, step.uses) : 1;
  const double streaming = std::min(work.streaming_cycles, work.cycles);
  const double rows_full = streaming * product_over<&TiledLoop::shares>(loops, array.on_rows) / (work.row_folds * rows);
  const double columns_full =
      rows_full * product_over<&TiledLoop::shares>(loops, array.on_columns) * passes / (work.column_folds * columns);
  const double useful = std::min(columns_full, product_over<&TiledLoop::extent>(loops, kAllLoops) * passes /
                                                   (rows * columns * real(hardware.grid.cores())));
  Losses losses{streaming - rows_full, rows_full - columns_full, columns_full - useful,
                work.cycles - streaming - work.issue_cycles, work.issue_cycles + array.start_cycles};
  for (double& loss : losses) loss = std::max(loss, 0.0);
  return losses;
}

BandWork work_out(const Step& step, const Nest& band, const Tiling& tiling, const Hardware& hardware) {
  const TiledNest nest(band, tiling, hardware.grid);
  const ArrayWork work = array_work(nest.loops(), step.array, step.uses, hardware);
  const ByOperand<double> accesses = array_accesses(nest.loops(), step.array, step.uses, work);
  BandWork result{work.cycles, product_over<&TiledLoop::trips>(nest.loops(), kAllLoops), accesses,
                  losses_of(step, nest.loops(), work, hardware), array_activity(nest.loops(), step.uses, accesses)};
  if (step.levels.count > 1) add_tile_sizes(*NestFootprints(band, tiling, nest), step.uses, result.activity);
  return result;
}

}  // namespace

const BandWork& band_work(const Program& program, const Step& step, const Band& band, const Hardware& hardware) {
  // After a few strides, most layers are the same from one point of a sweep to the next.
  thread_local std::vector<Remembered> by_band;
  constexpr std::size_t kMostRemembered = 1024;
  const std::size_t index = static_cast<std::size_t>(&band - program.bands.data()) % kMostRemembered;
  if (index >= by_band.size()) by_band.resize(index + 1);
  Remembered& last = by_band[index];
  const Tiling& tiling = program.tiling_of(step);
  const Sides sides{hardware.array.rows, hardware.array.columns, hardware.array.vector_lanes, hardware.grid.rows,
                    hardware.grid.columns};
  if (last.nest != band.nest || last.tiling != tiling || last.array != step.array || last.uses != step.uses ||
      last.levels != step.levels.count || last.sides != sides) {
    last.work = work_out(step, band.nest, tiling, hardware);
    last.nest = band.nest;
    last.tiling = tiling;
    last.array = step.array;
    last.uses = step.uses;
    last.levels = step.levels.count;
    last.sides = sides;
  }
  return last.work;
}

}  // namespace ledge
