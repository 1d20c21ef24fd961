#include "compiler/search/inner_space.hpp"

#include <cmath>

#include "compiler/search/inner_tiles.hpp"
#include "compiler/search/tile_space.hpp"

namespace ledge {
namespace {

constexpr std::size_t kMostInFull = 8192;
constexpr std::size_t kMostCarried = 48;  ///< From one level to the next, and to the mapper.

/// An order's innermost loops leave one operand in place, or slide the window. Nothing else about it counts.
struct Innermost {
  LoopSet loops;
  Loop last;
  bool only_to_slide;
};

constexpr std::array kInnermost{
    Innermost{kReductionLoops, Loop::kernel_columns, false},
    Innermost{kPixelLoops, Loop::columns, false},
    Innermost{kFilterLoops, Loop::filters, false},
    Innermost{kReductionLoops, Loop::kernel_rows, true},
    Innermost{kPixelLoops, Loop::rows, true},
};

LoopOrder ending_in(std::span<const Loop> inner) {
  LoopOrder order = kLoops;
  for (const Loop loop : inner) {
    const auto place = std::ranges::find(order, loop);
    std::rotate(place, place + 1, order.end());
  }
  return order;
}

LoopOrder order_for(const Innermost& innermost) {
  std::vector<Loop> inner;
  for (const Loop loop : innermost.loops) inner.push_back(loop);
  inner.push_back(innermost.last);
  return ending_in(inner);
}

/// What a tiling asks of each part of the chip, whatever their speeds: compute, the memories, and off chip.
using Demands = std::array<double, 1 + kMostMemories + kOperands.size()>;

class SpaceBuilder {
 public:
  SpaceBuilder(const TiledLayer& layer, const Hardware& hardware, const LayerMapping& pins)
      : layer_(layer),
        hardware_(hardware),
        pins_(pins),
        uncut_(uncut_levels(layer, hardware, pins)),
        slides_(std::ranges::any_of(hardware.memories, &Memory::sliding_window)) {
    uncut_.front().tiling.spread = kNoSpread;
    for (std::size_t i = 0; i < kLoopCount; ++i) {
      extents_[i] = std::max<std::int64_t>(pins.tile[i] > 0 ? std::min(extents_[i], pins.tile[i]) : extents_[i], 1);
    }
  }

  InnerSpace run() const {
    std::vector<Levels> all;
    if (is_tiny(layer_.nest)) all = tilings(true);
    const bool in_full = !all.empty();
    if (all.empty()) all = tilings(false);
    InnerSpace space{.fits = !all.empty()};
    if (all.empty()) all.push_back(smallest());
    const EnergyModel energy(hardware_);
    std::vector<InnerTiling> priced;
    priced.reserve(all.size());
    for (Levels& levels : all) priced.push_back(with_floors(std::move(levels), energy));
    std::ranges::stable_sort(priced, {}, &InnerTiling::on_chip_cycles);
    for (InnerTiling& tiling : priced) add_to_family(std::move(tiling), in_full || uncut_.size() == 1, space.families);
    return space;
  }

 private:
  std::vector<Levels> splits(bool in_full) const {
    return split_levels(uncut_, extents_, layer_.array, hardware_, pins_, in_full);
  }

  bool crowds_first_level(const Levels& levels) const {
    constexpr double kMostShare = 0.125;  // Of each of up to three operands.
    return std::ranges::any_of(kOperands, [&](Operand operand) {
      if (!levels.front().holds(operand)) return false;
      const Memory& memory = hardware_.memories[levels.front().memories[slot(operand)]];
      const bool plain = memory.row_bytes == 0 && !hardware_.dma.loads_skipped;
      const double bytes = inner_buffer_bytes(layer_, levels[1].tiling.tile, operand, memory, hardware_.grid);
      return !plain || bytes + real(memory.alignment_bytes) > kMostShare * real(memory.size_bytes);
    });
  }

  /// Each largest tile also stands at the depth of one fold, which loads sooner and may stay in the array.
  std::vector<ByLoop<std::int64_t>> with_shallow(std::vector<ByLoop<std::int64_t>> tiles, const Levels& levels) const {
    for (std::size_t i = 0, count = tiles.size(); i < count && !pins_.tiled && levels.size() == 2; ++i) {
      ByLoop<std::int64_t> tile = tiles[i];
      for (const Loop loop : {Loop::groups, Loop::filters, Loop::channels}) {
        const std::int64_t side = side_for(layer_, loop, hardware_) * levels[1].split.ways(loop);
        tile[slot(loop)] = std::min(tile[slot(loop)], side);
      }
      if (layer_.array.fold_overhead > 0 && tile[slot(Loop::channels)] == hardware_.array.rows &&
          layer_.array.on_rows.has(Loop::channels)) {
        for (const Loop loop : kKernelLoops) tile[slot(loop)] = 1;
      }
      if (std::ranges::find(tiles, tile) == tiles.end()) tiles.push_back(tile);
    }
    return tiles;
  }

  void add_to_family(InnerTiling tiling, bool all_in_one, std::vector<InnerFamily>& families) const {
    const Levels& levels = tiling.levels;
    const auto is_kin = [&](const InnerFamily& family) {
      return all_in_one ||
             std::ranges::equal(family.tilings.front().levels, levels, [](const Level& a, const Level& b) {
               return a.tiling.tile == b.tiling.tile && a.split == b.split;
             });
    };
    auto family = std::ranges::find_if(families, is_kin);
    if (family == families.end()) {
      family = families.emplace(family);
      if (!all_in_one) *family = {{}, levels[1].tiling.tile, levels.back().tiling.tile, crowds_first_level(levels)};
    }
    for (const Loop loop : joined_loops(layer_.nest, levels, layer_.array, hardware_)) family->on_array[slot(loop)] = 0;
    family->tilings.push_back(std::move(tiling));
  }

  /// From the inside out. None if nothing fits, or if there are too many to try `in_full`.
  std::vector<Levels> tilings(bool in_full) const {
    std::vector<Levels> all = splits(in_full);
    for (std::size_t index = uncut_.size() - 1; index > 0; --index) {
      std::vector<Levels> next;
      for (Levels& levels : all) {
        InnerTiles tiles(layer_, extents_, hardware_, pins_, levels, index);
        for (const ByLoop<std::int64_t>& tile : in_full ? tiles.all() : with_shallow(tiles.largest(), levels)) {
          levels[index].tiling.tile = tile;
          add_orders(levels, index, next);
        }
        if (in_full && next.size() > kMostInFull) return {};
      }
      all = in_full || next.size() <= kMostCarried ? std::move(next) : least_demanding(std::move(next), index);
    }
    return all;
  }

  void add_orders(Levels& levels, std::size_t index, std::vector<Levels>& found) const {
    static const auto orders = [] {
      std::array<LoopOrder, kInnermost.size()> all{};
      std::ranges::transform(kInnermost, all.begin(), order_for);
      return all;
    }();
    Tiling& tiling = levels[index].tiling;
    const LevelMapping* const pinned = pins_for(levels[index], hardware_, pins_);
    const std::size_t before = found.size();
    LoopSet cut;
    for (const Loop loop : kLoops) {
      if (tiling.tile[slot(loop)] < extents_[slot(loop)]) cut = cut | LoopSet{loop};
    }
    if (pinned != nullptr && !pinned->order.empty()) {
      tiling.order = ending_in(pinned->order);
    } else if (levels[index].memory_level != kCellLevel) {
      for (std::size_t i = 0; i < kInnermost.size(); ++i) {
        const auto& [loops, last, only_to_slide] = kInnermost[i];
        if (only_to_slide ? !slides_ || !cut.has(last) : (loops & cut).empty()) continue;
        tiling.order = orders[i];
        found.push_back(levels);
      }
    }
    if (found.size() == before) found.push_back(levels);
  }

  /// The levels outside `index` are not cut yet, so what they would serve counts as off chip.
  Demands demands_of(Levels levels, std::size_t index) const {
    for (std::size_t outer = 0; outer < index; ++outer) levels[outer].memories.fill(kPassesBy);
    const LevelTraffic traffic(layer_.nest, levels, layer_.array, layer_.uses, hardware_);
    Demands demands{traffic.work().cycles};
    std::ranges::copy(memory_bytes(traffic, hardware_), demands.begin() + 1);
    for (const Operand operand : kOperands) {
      const OperandUse& use = layer_.uses[slot(operand)];
      // Operands that come from one memory add up.
      const Level& source = uncut_[index - 1];
      const auto first = std::ranges::find(source.memories, source.memories[slot(operand)]) - source.memories.begin();
      demands[1 + kMostMemories + first] += traffic.over_link(operand) * use.share * real(use.bits);
    }
    return demands;
  }

  /// Those that no other beats in every demand; of too many, the best in each demand and then the best all round.
  std::vector<Levels> least_demanding(std::vector<Levels> all, std::size_t index) const {
    constexpr double kWeightOfCompute = 4;
    struct Rated {
      double rating;
      Demands demands;
      Levels* levels;
    };
    std::vector<Rated> rated;
    for (Levels& levels : all) {
      Rated& each = rated.emplace_back(Rated{0, demands_of(levels, index), &levels});
      for (const double demand : each.demands) each.rating += demand > 0 ? std::log(demand) : 0;
      each.rating += (kWeightOfCompute - 1) * std::log(std::max(each.demands[0], 1.0));
    }
    std::ranges::stable_sort(rated, {}, &Rated::rating);
    std::vector<const Rated*> front;
    for (const Rated& each : rated) {
      const auto beats = [&](const Rated* other) {
        return std::ranges::equal(other->demands, each.demands, std::less_equal{});
      };
      if (std::ranges::none_of(front, beats)) front.push_back(&each);
    }
    for (std::size_t part = 0; front.size() > kMostCarried && part < Demands().size(); ++part) {
      const auto best = std::ranges::min_element(front, {}, [part](const Rated* each) { return each->demands[part]; });
      std::rotate(front.begin(), best, best + 1);
    }
    std::vector<Levels> kept;
    for (const Rated* each : std::span(front).first(std::min(front.size(), kMostCarried)))
      kept.push_back(std::move(*each->levels));
    return kept;
  }

  Levels smallest() const {
    Levels levels = splits(false).back();
    for (std::size_t index = levels.size() - 1; index > 0; --index) {
      levels[index].tiling.tile = InnerTiles(layer_, extents_, hardware_, pins_, levels, index).smallest();
      std::vector<Levels> ordered;
      add_orders(levels, index, ordered);
      levels = ordered.front();
    }
    return levels;
  }

  /// At best, the cores share all the work evenly.
  InnerTiling with_floors(Levels levels, const EnergyModel& model) const {
    LevelTraffic traffic(layer_.nest, levels, layer_.array, layer_.uses, hardware_);
    traffic.set_link({});
    const LevelTime time = level_time(traffic, hardware_);
    const double cores = real(hardware_.grid.cores());
    Energy energy;
    const MemoryBytes bytes = memory_bytes(traffic, hardware_);
    model.add({}, bytes, energy);
    InnerTiling tiling{.compute_cycles = std::floor((traffic.work().cycles + time.blocked_cycles) / cores),
                       .on_chip_pj = energy.total_pj() / cores};
    tiling.on_chip_cycles = std::max(tiling.compute_cycles, std::floor(time.busiest_cycles / cores));
    constexpr double kNearly = 0.9;
    tiling.presses_memories = time.blocked_cycles > 0 || time.busiest_cycles > kNearly * traffic.work().cycles;
    for (const Operand operand : kOperands) {
      tiling.over_link[slot(operand)] = traffic.over_link(operand) / cores;
      const MemoryId first = levels.front().memories[slot(operand)];
      if (first == kPassesBy) {
        tiling.presses_memories = true;
      } else {
        tiling.serving_cycles[slot(operand)] =
            bytes[first] / cores * cycles_per_byte(hardware_.memories[first], hardware_);
      }
    }
    tiling.levels = std::move(levels);
    return tiling;
  }

  const TiledLayer& layer_;
  const Hardware& hardware_;
  const LayerMapping& pins_;
  Levels uncut_;
  bool slides_;
  ByLoop<std::int64_t> extents_ = extents_of(layer_.nest);
};

}  // namespace

InnerSpace inner_space(const TiledLayer& layer, const Hardware& hardware, const LayerMapping& pins) {
  return SpaceBuilder(layer, hardware, pins).run();
}

double inner_buffer_bytes(const TiledLayer& layer, const ByLoop<std::int64_t>& piece, Operand operand,
                          const Memory& memory, const Grid& grid) {
  const Nest& nest = layer.nest;
  const auto& [n, g, p, q, k, c, r, s] = piece;
  const auto window = [&](std::int64_t outputs, std::int64_t taps, std::int64_t stride, std::int64_t dilation,
                          std::int64_t inputs) {
    const std::int64_t reach = (taps - 1) * dilation + 1;
    return real(std::min((outputs - 1) * (memory.sliding_window ? stride : std::min(stride, reach)) + reach, inputs));
  };
  double elements = real(g);
  if (operand == Operand::inputs) {
    elements *= real(n) * real(c) * window(p, r, nest.row_stride, nest.row_dilation, nest.input_rows) *
                window(q, s, nest.column_stride, nest.column_dilation, nest.input_columns);
  } else {
    elements *= real(k) * (operand == Operand::weights ? real(c) * real(r * s) : real(n) * real(p) * real(q));
  }
  const OperandUse& use = layer.uses[slot(operand)];
  return whole(elements * use.share * real(use.bits) / 8) * real(inner_copies(memory, operand)) *
         real(memory.shared ? grid.cores() : 1);
}

}  // namespace ledge
