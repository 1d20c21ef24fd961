#include "compiler/search/tile_space.hpp"

#include <algorithm>
#include <unordered_set>

namespace ledge {

bool is_searched_in_full(const Nest& nest) {
  constexpr std::int64_t kLongestLoop = 32;
  constexpr std::int64_t kMostTilings = 4096;
  std::int64_t tilings = 1;
  for (const Loop loop : ~kKernelLoops) {
    if (extent_of(nest, loop) > kLongestLoop) return false;
    tilings *= extent_of(nest, loop);
  }
  return tilings <= kMostTilings;
}

void tile_ladder(std::int64_t extent, std::int64_t unit, std::vector<std::int64_t>& sizes) {
  sizes.assign(1, extent);
  const std::int64_t units = ceil_div(extent, unit);
  const bool whole_units = units * unit == extent;
  const auto add = [&](std::int64_t trips) {
    // A few more trips are worth it where they leave no sliver at the end.
    for (std::int64_t more = trips; whole_units && more <= trips + std::min<std::int64_t>(trips / 4, 8); ++more) {
      if (units % more != 0) continue;
      trips = more;
      break;
    }
    const std::int64_t size = ceil_div(units, trips) * unit;
    if (size < sizes.back()) sizes.push_back(size);
  };
  for (std::int64_t trips = 2; sizes.back() > unit; trips *= 2) {
    add(trips);
    add(trips + trips / 2);
  }
  while (sizes.back() > 1) sizes.push_back(ceil_div(sizes.back(), 2));
}

std::int64_t side_for(const TiledLayer& layer, Loop loop, const Hardware& hardware) {
  const ArrayLoops& array = layer.array;
  if (array.flat() || loop == Loop::batch || kKernelLoops.has(loop)) return 1;
  // Commands are longest where a tile has a whole number of them.
  const bool in_line = loop == (layer.nest.columns > 1 ? Loop::columns : Loop::rows);
  if (in_line && array.commands.within_row && array.commands.longest > 0) return array.commands.longest;
  if (loop == Loop::columns) return 1;
  if (loop == Loop::rows && layer.nest.columns > 1 && (array.on_rows | array.on_columns).has(Loop::columns)) return 1;
  const auto [rows, columns] = sides_of(array, hardware);
  return checked_round(array.on_rows.has(loop) ? rows : array.on_columns.has(loop) ? columns : 1);
}

std::vector<std::pair<std::int64_t, std::int64_t>> kernel_ladder(const Nest& nest) {
  std::vector<std::pair<std::int64_t, std::int64_t>> tiles;
  std::vector<std::int64_t> sizes;
  tile_ladder(nest.kernel_rows, 1, sizes);
  for (const std::int64_t rows : std::span(sizes).subspan(1)) tiles.emplace_back(rows, nest.kernel_columns);
  tile_ladder(nest.kernel_columns, 1, sizes);
  for (const std::int64_t columns : std::span(sizes).subspan(1)) tiles.emplace_back(1, columns);
  return tiles;
}

OrderTable OrderTable::all(std::span<const Loop> pinned) {
  OrderTable table;
  table.pinned_.assign(pinned.begin(), pinned.end());
  return table;
}

OrderTable OrderTable::by_operand() {
  constexpr std::array kBlocks{kPixelLoops, kFilterLoops, kReductionLoops};
  OrderTable table;
  std::array<std::size_t, 3> sequence{0, 1, 2};
  do {
    LoopOrder& order = table.fixed_.emplace_back();
    std::size_t depth = 0;
    order[depth++] = Loop::groups;
    for (const std::size_t block : sequence) {
      for (const Loop loop : kBlocks[block]) order[depth++] = loop;
    }
  } while (std::ranges::next_permutation(sequence).found);
  return table;
}

std::vector<LoopOrder> OrderTable::candidates(LoopSet cut_loops) const {
  if (!fixed_.empty()) return fixed_;
  // The kernel's loops follow the channels, whose place therefore matters even if they are whole.
  if (cut_loops.has(Loop::kernel_rows) || cut_loops.has(Loop::kernel_columns))
    cut_loops = cut_loops | LoopSet{Loop::channels};
  LoopSet unpinned = kAllLoops;
  for (const Loop loop : pinned_) unpinned = unpinned & ~LoopSet{loop};
  // A cut loop goes into each place of each sequence so far.
  std::vector<std::vector<Loop>> sequences{pinned_};
  for (const Loop loop : unpinned& cut_loops & ~kKernelLoops) {
    std::vector<std::vector<Loop>> longer;
    for (const std::vector<Loop>& sequence : sequences) {
      for (std::ptrdiff_t place = 0; place <= std::ssize(sequence); ++place) {
        longer.push_back(sequence);
        longer.back().insert(longer.back().begin() + place, loop);
      }
    }
    sequences = std::move(longer);
  }
  std::vector<LoopOrder> orders;
  for (std::vector<Loop>& sequence : sequences) {
    for (const Loop loop : unpinned & ~cut_loops & ~kKernelLoops) {
      sequence.insert(std::ranges::find_if(sequence, [loop](Loop other) { return other > loop; }), loop);
    }
    auto place = std::ranges::find(sequence, Loop::channels);
    for (const Loop loop : unpinned& kKernelLoops) place = sequence.insert(place + 1, loop);
    std::ranges::copy(sequence, orders.emplace_back().begin());
  }
  std::ranges::sort(orders);
  return orders;
}

std::span<const LoopOrder> OrderTable::orders(LoopSet cut_loops) {
  std::vector<LoopOrder>& distinct = distinct_[cut_loops.index()];
  if (!distinct.empty()) return distinct;
  std::unordered_set<std::size_t> seen;
  for (const LoopOrder& order : candidates(cut_loops)) {
    std::size_t sequence = 0;
    for (const Loop loop : order) {
      if (cut_loops.has(loop)) sequence = sequence * (kLoopCount + 1) + slot(loop) + 1;
    }
    if (seen.insert(sequence).second) distinct.push_back(order);
  }
  return distinct;
}

}  // namespace ledge
