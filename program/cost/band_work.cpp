#include "program/cost/band_work.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

#include "program/cost/level_time.hpp"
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
  Sides sides{};
  BandWork work;
};

/// Returns whether it differs from what was `kept`. Bytes compare far faster than members, and padding that differs
/// only costs the work again.
template <typename Plain>
bool remember(const Plain& value, Plain& kept) {
  static_assert(std::is_trivially_copyable_v<Plain>);
  const void* const bytes = &value;
  if (std::memcmp(bytes, static_cast<const void*>(&kept), sizeof kept) == 0) return false;
  std::memcpy(static_cast<void*>(&kept), bytes, sizeof kept);
  return true;
}

/// Each figure is what would be left if the losses before it were gone. `in_use` is the share of the instances along
/// the rows, and along the columns, that have work.
Losses losses_of(const Step& step, const TiledLoops& loops, const ArrayWork& work, std::array<double, 2> in_use,
                 const Hardware& hardware) {
  if (work.streaming_cycles == 0) return {};
  const ArrayLoops& array = step.array;
  const auto [rows, columns] = sides_of(array, hardware);
  const double cells = rows * columns * array.parts[0] * array.parts[1];
  const double passes = array.flat() ? flat_passes(array, step.uses) : 1;
  const auto skipping = [&](LoopSet set) { return set.has(Loop::channels) ? array.density : 1; };
  const double streaming = std::min(work.streaming_cycles, work.cycles);
  const double rows_full = streaming * in_use[0] * skipping(array.on_rows) *
                           product_over<&TiledLoop::shares>(loops, array.on_rows) / (work.row_folds * rows);
  const double columns_full = rows_full * in_use[1] * skipping(array.on_columns) *
                              product_over<&TiledLoop::shares>(loops, array.on_columns) * passes /
                              (work.column_folds * columns);
  const double useful = std::min(columns_full, product_over<&TiledLoop::extent>(loops, kAllLoops) * passes *
                                                   array.density / (cells * real(hardware.grid.cores())));
  Losses losses{streaming - rows_full, rows_full - columns_full, columns_full - useful,
                work.cycles - streaming - work.issue_cycles, work.issue_cycles + array.start_cycles};
  // Instances that a short last tile leaves idle.
  if (hardware.grid.cores() == 1 && cells > rows * columns) losses[1] += std::exchange(losses[2], 0);
  for (double& loss : losses) loss = std::max(loss, 0.0);
  return losses;
}

BandWork work_out(const Step& step, const Nest& band, const Tiling& tiling, const Hardware& hardware) {
  const TiledNest nest(band, tiling, hardware.grid);
  const ArrayWork work = array_work(nest.loops(), step.array, step.uses, hardware);
  const ByOperand<double> accesses = array_accesses(nest.loops(), step.array, step.uses, work);
  return {work.cycles, product_over<&TiledLoop::trips>(nest.loops(), kAllLoops), accesses,
          losses_of(step, nest.loops(), work, {1, 1}, hardware),
          array_activity(nest.loops(), step.array, step.uses, accesses)};
}

}  // namespace

BandWork band_work(const Step& step, const LevelTraffic& traffic, const Hardware& hardware) {
  const NestedLoops& loops = traffic.loops();
  std::array<double, 2> in_use{1.0 / step.array.parts[0], 1.0 / step.array.parts[1]};
  for (const Loop loop : kLoops) {
    for (std::size_t level = 1; level < traffic.levels().size(); ++level) {
      const auto& [down, across] = traffic.levels()[level].split.sides;
      const double along_rows = std::min(real(down[slot(loop)]), real(loops.at(level, loop).most_ways));
      in_use[0] *= along_rows;
      in_use[1] *= std::min(real(across[slot(loop)]), real(loops.at(level, loop).most_ways) / along_rows);
    }
  }
  return {traffic.work().cycles, pipeline_tiles(traffic), traffic.accesses(),
          losses_of(step, loops.innermost(), traffic.work(), in_use, hardware),
          array_activity(loops.innermost(), step.array, step.uses, traffic.accesses())};
}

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
  const std::array changed{remember(band.nest, last.nest), remember(tiling, last.tiling),
                           remember(step.array, last.array), remember(step.uses, last.uses),
                           remember(sides, last.sides)};
  if (std::ranges::any_of(changed, std::identity{})) {
    // If this throws, the entry must not seem to be worked out.
    last.sides = {};
    last.work = work_out(step, band.nest, tiling, hardware);
    last.sides = sides;
  }
  return last.work;
}

}  // namespace ledge
