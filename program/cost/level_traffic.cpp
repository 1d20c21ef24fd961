#include "program/cost/level_traffic.hpp"

#include <numeric>

#include "program/window.hpp"

namespace ledge {
namespace {

std::int64_t stride_of(const Nest& nest, Loop axis) {
  return axis == Loop::rows ? nest.row_stride : nest.column_stride;
}

std::int64_t dilation_of(const Nest& nest, Loop axis) {
  return axis == Loop::rows ? nest.row_dilation : nest.column_dilation;
}

/// The share of the positions under all windows that are not padding.
double unpadded_share(const Nest& nest, Loop axis) {
  const Window window = axis == Loop::rows ? row_window(nest) : column_window(nest);
  const std::int64_t padded = (window.outputs - 1) * std::min(window.stride, window.extent) + window.extent;
  return padded > 0 ? real(window.reads({0, window.outputs})) / real(padded) : 0;
}

/// How many different sums i * a + j * b there are, for i below `m` and j below `n`.
double distinct_offsets(std::int64_t m, std::int64_t a, std::int64_t n, std::int64_t b) {
  const std::int64_t divisor = std::gcd(a, b);
  return real(m * n - std::max<std::int64_t>(m - b / divisor, 0) * std::max<std::int64_t>(n - a / divisor, 0));
}

}  // namespace

void LinkElements::add(const Transfer& transfer, double times) {
  if (transfer.cargo == Cargo::instructions) return;
  const double elements = transfer.elements > 0 ? real(transfer.elements) : real(transfer.bytes) * 8 / transfer.bits;
  (transfer.is_load() ? loaded[slot(transfer.operand)] : transfer.is_store() ? stored : kept) += elements * times;
}

LevelTraffic::LevelTraffic(const Nest& nest, std::span<const Level> levels, const ArrayLoops& array,
                           const ByOperand<OperandUse>& uses, const Hardware& hardware, OuterOrder order)
    : nest_(nest),
      levels_(levels),
      uses_(uses),
      hardware_(hardware),
      order_(order),
      loops_(nest, levels, hardware.grid, joined_loops(nest, levels, array, hardware)),
      work_(array_work(loops_.innermost(), array, uses, hardware)),
      accesses_(array_accesses(loops_.innermost(), array, uses, work_)) {
  for (std::size_t level = 0; level < levels.size(); ++level) {
    auto& [cut, found] = cut_loops_[level];
    for (std::size_t depth = kLoopCount; depth-- > 0;) {
      cut[found] = levels[level].tiling.order[depth];
      found += loops_.at(level, cut[found]).trips != 1 ? 1 : 0;
    }
  }
  for (const Operand operand : kOperands) {
    if (uses[slot(operand)].share > 0) count(operand);
  }
}

void LevelTraffic::count(Operand operand) {
  const std::size_t i = slot(operand);
  const bool sums = operand == Operand::outputs;
  const double share = uses_[i].share;
  const double outputs = sums ? product_over<&TiledLoop::extent>(loops_.innermost(), ~kReductionLoops) * share : 0;
  const double cores = loops_.ways(~loops_indexing(operand), 0, 1);
  Holding* outer = nullptr;
  const auto serve = [&](double elements) {
    if (outer == nullptr) {
      over_link_[i] = elements / share;
    } else {
      outer->reads = std::max(elements - outputs * outer->copies, 0.0);
      outer->updates = sums ? elements : 0;
    }
  };
  bool outer_is_shared = true;
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    if (!levels_[level].holds(operand)) continue;
    const Memory& memory = hardware_.memories[levels_[level].memories[i]];
    const double copies = loops_.ways(~loops_indexing(operand), 1, level + 1) * (memory.shared ? 1 : cores);
    const double moved = fetched(operand, level, memory) * copies * share;
    const double to_cores = outer_is_shared && !memory.shared ? cores : 1;
    serve(moved / to_cores / multicast(operand, outer == nullptr ? 1 : outer->level + 1, level));
    outer = &holdings_[i][counts_[i]++];
    *outer = {levels_[level].memories[i], level, 0, 0, std::max(moved - outputs * copies, 0.0),
              sums ? moved : 0,           copies};
    outer_is_shared = memory.shared;
  }
  accesses_[i] /= multicast(operand, outer == nullptr ? 1 : outer->level + 1, levels_.size() - 1);
  serve(accesses_[i]);
}

LevelTraffic::Visits LevelTraffic::visits(Operand operand, std::size_t level) const {
  Visits found;
  bool moved = false;
  for (std::size_t at = level + 1; at-- > 0;) {
    const bool any_order = at == 0 && order_ == OuterOrder::best_for_each;
    if (any_order && found.innermost.empty()) found.innermost = kAllLoops;
    if (any_order && !moved) break;
    for (const Loop loop : std::span(cut_loops_[at].first).first(cut_loops_[at].second)) {
      if (found.innermost.empty()) found = {1, at, {loop}};
      if (indexes(loop, operand)) {
        moved = true;
      } else if (moved) {
        found.repeats *= loops_.at(at, loop).trips;
      }
    }
  }
  return found;
}

/// The elements that come into a level, with those that several instances take counted once.
double LevelTraffic::fetched(Operand operand, std::size_t level, const Memory& memory) const {
  const Visits above = visits(operand, level);
  if (operand != Operand::inputs) {
    return above.repeats * product_over<&TiledLoop::extent>(loops_.innermost(), loops_indexing(operand));
  }
  const Visits* const slides = memory.sliding_window ? &above : nullptr;
  return above.repeats * real(nest_.batch) * real(nest_.groups) * real(nest_.channels) *
         window_positions(Loop::rows, level, slides) * window_positions(Loop::columns, level, slides);
}

/// The inputs along one axis that all pieces of the outputs fetch, for all pieces of the kernel.
double LevelTraffic::window_positions(Loop axis, std::size_t level, const Visits* slides) const {
  // The cores' shares of a first level's tile arrive as one.
  const auto pieces = [&](Loop loop) { return level == 0 ? loops_.at(0, loop).trips : loops_.at(level, loop).pieces; };
  const Loop kernel = kernel_of(axis);
  const double stride = real(stride_of(nest_, axis));
  const double dilation = real(dilation_of(nest_, axis));
  const double reach = (real(extent_of(nest_, kernel)) / pieces(kernel) - 1) * dilation + 1;
  // A window holds all from its first input to its last; any other tile leaves out what a stride skips.
  double span = (real(extent_of(nest_, axis)) / pieces(axis) - 1) * (slides ? stride : std::min(stride, reach)) + reach;
  for (const auto& [loop, pitch] : {std::pair{axis, stride}, std::pair{kernel, dilation}}) {
    if (slides == nullptr || !slides->innermost.has(loop)) continue;
    const LevelCut& cut = loops_.at(slides->level, loop);
    const double step = real(extent_of(nest_, loop)) * cut.ways / cut.pieces * pitch;
    span = (span + (cut.trips - 1) * std::min(span, step)) / cut.trips;
  }
  return span * pieces(axis) * pieces(kernel) * unpadded_share(nest_, axis);
}

/// How many instances, from level `first` to `last`, one read serves, or one update sums up.
double LevelTraffic::multicast(Operand operand, std::size_t first, std::size_t last) const {
  double served = loops_.ways(~loops_indexing(operand), first, last + 1);
  for (std::size_t level = first; operand == Operand::inputs && level <= last; ++level) {
    served *= overlap_multicast(Loop::rows, level) * overlap_multicast(Loop::columns, level);
  }
  return served;
}

/// Instances that differ in both an axis and its kernel may want the same inputs.
double LevelTraffic::overlap_multicast(Loop axis, std::size_t level) const {
  const Loop kernel = kernel_of(axis);
  const LevelCut& outputs = loops_.at(level, axis);
  const LevelCut& taps = loops_.at(level, kernel);
  if (outputs.most_ways == 1 || taps.most_ways == 1) return 1;
  const auto shared_by = [&](std::int64_t m, std::int64_t n) {
    return real(m * n) /
           distinct_offsets(m, outputs.piece * stride_of(nest_, axis), n, taps.piece * dilation_of(nest_, axis));
  };
  if (hardware_.array.multicasts_diagonally) return shared_by(outputs.most_ways, taps.most_ways);
  double served = 1;
  for (const ByLoop<std::int32_t>& side : levels_[level].split.sides) {
    served *= shared_by(std::min<std::int64_t>(side[slot(axis)], outputs.most_ways),
                        std::min<std::int64_t>(side[slot(kernel)], taps.most_ways));
  }
  return served;
}

double LevelTraffic::tile_share(Operand operand, std::size_t level) const {
  double tiles = 1;
  for (const Loop loop : loops_indexing(operand)) {
    for (std::size_t at = 1; at <= level; ++at) tiles *= loops_.at(at, loop).trips;
  }
  return 1 / tiles;
}

void LevelTraffic::set_link(const LinkElements& link) {
  kept_ = link.kept;
  for (const Operand operand : kOperands) {
    if (counts_[slot(operand)] == 0) continue;
    Holding& outermost = holdings_[slot(operand)].front();
    // Further in, the loops' own count stands, as the instances of an overlapping window differ.
    if (outermost.level > 0) continue;
    outermost.fills = link.loaded[slot(operand)] * outermost.copies;
    if (operand == Operand::outputs) outermost.drains = (link.stored + link.kept) * outermost.copies;
  }
}

}  // namespace ledge
