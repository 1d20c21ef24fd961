#include "compiler/search/tile_space.hpp"

#include <algorithm>
#include <unordered_set>

namespace ledge {

bool is_searched_in_full(const Nest& nest) {
  constexpr std::int64_t kLongestLoop = 32;
  constexpr std::int64_t kMostTilings = 4096;
  std::int64_t tilings = 1;
  for (const Loop loop : kLoops) {
    if (extent_of(nest, loop) > kLongestLoop) return false;
    tilings *= extent_of(nest, loop);
  }
  return tilings <= kMostTilings;
}

void tile_ladder(std::int64_t extent, std::int64_t unit, std::vector<std::int64_t>& sizes) {
  sizes.assign(1, extent);
  const auto add = [&](std::int64_t trips) {
    // A few more trips are worth it where they leave no sliver at the end.
    for (std::int64_t more = trips; more <= trips + std::min<std::int64_t>(trips / 4, 8); ++more) {
      if (extent % (more * unit) != 0) continue;
      trips = more;
      break;
    }
    const std::int64_t size = round_up(ceil_div(extent, trips), unit);
    if (size < sizes.back()) sizes.push_back(size);
  };
  for (std::int64_t trips = 2; sizes.back() > unit; trips *= 2) {
    add(trips);
    add(trips + trips / 2);
  }
  while (sizes.back() > 1) sizes.push_back(ceil_div(sizes.back(), 2));
}

OrderTable OrderTable::all(std::span<const Loop> pinned) {
  OrderTable table;
  LoopOrder order = kLoops;
  do {
    std::size_t matched = 0;
    for (const Loop loop : order) matched += matched < pinned.size() && pinned[matched] == loop ? 1 : 0;
    if (matched == pinned.size()) table.every_.push_back(order);
  } while (std::ranges::next_permutation(order).found);
  return table;
}

OrderTable OrderTable::by_operand() {
  OrderTable table;
  std::array<Loop, 3> blocks{Loop::rows, Loop::filters, Loop::channels};
  do {
    LoopOrder& order = table.every_.emplace_back();
    std::size_t depth = 0;
    order[depth++] = Loop::groups;
    for (const Loop block : blocks) {
      if (block == Loop::rows) order[depth++] = Loop::batch;
      order[depth++] = block;
      if (block == Loop::rows) order[depth++] = Loop::columns;
    }
  } while (std::ranges::next_permutation(blocks).found);
  return table;
}

std::span<const LoopOrder> OrderTable::orders(unsigned cut_loops) {
  std::vector<LoopOrder>& distinct = distinct_[cut_loops];
  if (!distinct.empty()) return distinct;
  std::unordered_set<std::size_t> seen;
  for (const LoopOrder& order : every_) {
    std::size_t sequence = 0;
    for (const Loop loop : order) {
      if ((cut_loops >> slot(loop) & 1U) != 0) sequence = sequence * (kLoopCount + 1) + slot(loop) + 1;
    }
    if (seen.insert(sequence).second) distinct.push_back(order);
  }
  return distinct;
}

}  // namespace ledge
