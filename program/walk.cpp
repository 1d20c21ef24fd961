#include "program/walk.hpp"

#include <algorithm>

#include "program/cost/array_work.hpp"
#include "program/cost/band_levels.hpp"
#include "program/cost/dma.hpp"
#include "program/cost/link.hpp"
#include "program/slots.hpp"
#include "program/window.hpp"

namespace ledge {
namespace {

/// A stream arrives in up to this many slices, each used while the next is on its way.
constexpr std::int64_t kMostStreamSlices = 64;

/// Hands out a fractional quantity in whole units, so that the parts add up to the rounded total.
class Portions {
 public:
  std::int64_t take(double amount) {
    // Kahan's summation: millions of small parts must not drift.
    const double corrected = amount - error_;
    const double total = total_ + corrected;
    error_ = (total - total_) - corrected;
    total_ = total;
    const std::int64_t part = checked_round(total_) - given_;
    given_ += part;
    return part;
  }

 private:
  double total_ = 0;
  double error_ = 0;
  std::int64_t given_ = 0;
};

/// Runs the loops of one band tile by tile, and tracks which tiles are on chip.
class BandWalk {
 public:
  /// `index` counts among the equal bands that `band` stands for.
  BandWalk(const Program& program, const Step& step, const Band& band, std::int64_t index, const Hardware& hardware)
      : step_(step),
        nest_(band.nest),
        hardware_(hardware),
        channels_(hardware, program.link_per_operand),
        tiling_(program.tiling_of(step)),
        tiled_(nest_, tiling_, hardware.grid),
        work_(array_work(tiled_.loops(), step.array, step.uses, hardware)),
        accesses_(array_accesses(tiled_.loops(), step.array, step.uses, work_)) {
    if (needs_level_traffic(program.levels_of(step), hardware)) add_levels(BandLevels(program, step, band, hardware));
    for (const Transfer& transfer : program.transfers_of(band)) {
      add(transfer, index, band.count);
      if (transfer.requests >= 0 && transfer.bytes > 0) add_requests(transfer, program.requests[transfer.requests]);
    }
  }

  void run(const std::function<void(const Work&)>& visit) {
    ByOperand<bool> arrived{true, true, true};
    for (bool more = true; more;) {
      const ByLoop<Interval> tile = current_tile();
      ByOperand<bool> changes{};
      more = advance(changes);
      Work work = work_on(tile, arrived, changes[kOut]);
      if (!more) work.compute += checked_round(work_.cycles + step_.array.start_cycles) - computed_;
      for (std::int64_t i = 0; i < slices_; ++i) visit(slices_ == 1 && stream_bursts_ == 0 ? work : slice_of(work, i));
      // What flows evenly comes with the first tile, which is the only one where there are such flows.
      slices_ = 1;
      stream_bursts_ = 0;
      arrived = changes;
    }
  }

 private:
  /// Inner levels are not walked: their time is spread over the first level's tiles, by the work in each.
  void add_levels(const BandLevels& levels) {
    const auto has_bandwidth = [](const Memory& memory) { return memory.bytes_per_second > 0; };
    const LevelTime& time = levels.time;
    work_.cycles = levels.traffic.work().cycles + time.core_sum_cycles;
    by_macs_ = levels.traffic.levels().size() > 1 || time.core_sum_cycles > 0;
    const bool inner = has_inner_levels(levels.traffic.levels());
    if (inner && product_over<&TiledLoop::trips>(tiled_.loops(), kAllLoops) == 1 && pipeline_tiles(levels.traffic) > 1)
      slices_ = kMostStreamSlices;
    if (!inner && std::ranges::none_of(hardware_.memories, has_bandwidth)) return;
    held_up_ = std::max(time.blocked_cycles, time.busiest_cycles - work_.cycles);
    accesses_ = {};
  }

  void add(const Transfer& transfer, std::int64_t index, std::int64_t bands) {
    const std::size_t operand = slot(transfer.operand);
    if (transfer.timing == Timing::tile && transfer.evenly) {
      (transfer.is_store() ? even_store_bytes_ : even_load_bytes_[operand]) +=
          real(even_share(transfer.bytes, index, bands));
      evenly_[operand] = true;
      even_blocks_[operand] = transfer.blocks_array;
    } else if (transfer.cargo == Cargo::side_inputs) {
      side_bytes_ = transfer.share * transfer.bits / 8;
    } else if (transfer.timing == Timing::tile) {
      (transfer.cargo == Cargo::partial_sums ? sum_bytes_ : element_bytes_[operand]) =
          transfer.share * transfer.bits / 8;
    } else if (transfer.timing == Timing::swap) {
      slices_ = transfer.parts + 1;
      swap_bytes_[operand] = even_share(transfer.bytes, index, bands);
    } else if (transfer.timing == Timing::stream) {
      const Bytes burst = weights_channel_.burst_bytes;
      stream_bursts_ = even_share(bytes_in_bursts(transfer, burst) / burst, index, bands);
      slices_ = std::clamp<std::int64_t>(stream_bursts_, 1, kMostStreamSlices);
    }
  }

  void add_requests(const Transfer& transfer, const Requests& requests) {
    const Channel& channel = channel_of(transfer, step_, channels_);
    const double rate = channel.bytes_per_second(transfer.is_store());
    const double on_wire = rate > 0 ? hardware_.clock_hz / rate : 0;
    request_cycles_per_byte_[slot(transfer.operand)] =
        std::max(0.0, dma_cycles(requests, transfer.is_store(), channel, hardware_) / real(transfer.bytes) - on_wire);
  }

  Work slice_of(const Work& work, std::int64_t i) const {
    Work slice{.compute = even_share(work.compute, i, slices_),
               .held_up = even_share(work.held_up, i, slices_),
               .weights_with = work.weights_with,
               .store_bytes = even_share(work.store_bytes, i, slices_) + even_share(swap_bytes_[kOut], i, slices_ - 1)};
    for (std::size_t operand = 0; operand < kOperands.size(); ++operand) {
      slice.sram_bytes[operand] = even_share(work.sram_bytes[operand], i, slices_);
      slice.load_bytes[operand] = even_share(work.load_bytes[operand], i, slices_);
      // The first half of a swapped buffer is full at the start.
      if (operand != kOut) slice.load_bytes[operand] += even_share(swap_bytes_[operand], i - 1, slices_ - 1);
    }
    slice.load_bytes[slot(Operand::weights)] += even_share(stream_bursts_, i, slices_) * weights_channel_.burst_bytes;
    return slice;
  }

  bool reloads(Operand operand) const { return tiling_.reloads && operand != Operand::outputs; }

  std::int64_t tile_of(Loop loop) const { return static_cast<std::int64_t>(tiled_[loop].tile); }

  ByLoop<Interval> current_tile() const {
    ByLoop<Interval> tile;
    for (const Loop loop : kLoops) {
      const std::int64_t first = position_[slot(loop)];
      tile[slot(loop)] = {first, std::min(first + tile_of(loop), extents_[slot(loop)])};
    }
    return tile;
  }

  /// Moves to the next tile, marks the operands whose tile changes, and returns whether there is one.
  bool advance(ByOperand<bool>& changes) {
    for (std::size_t depth = kLoopCount; depth-- > 0;) {
      const Loop loop = tiling_.order[depth];
      if (tiled_[loop].trips == 1) continue;
      for (const Operand operand : kOperands) changes[slot(operand)] |= indexes(loop, operand) || reloads(operand);
      std::int64_t& position = position_[slot(loop)];
      position += tile_of(loop);
      if (position < extents_[slot(loop)]) return true;
      position = 0;
    }
    changes.fill(true);
    return false;
  }

  double elements_in(const ByLoop<Interval>& tile, Operand operand) const {
    LoopSet plain = loops_indexing(operand);
    double elements = 1;
    if (operand == Operand::inputs) {
      plain = {Loop::batch, Loop::groups, Loop::channels};
      for (const Loop axis : {Loop::rows, Loop::columns}) {
        elements *= real(loaded_window(nest_, tiling_, axis, tile[slot(kernel_of(axis))]).reads(tile[slot(axis)]));
      }
    }
    for (const Loop loop : plain) elements *= real(tile[slot(loop)].size());
    return elements;
  }

  Work work_on(const ByLoop<Interval>& tile, ByOperand<bool> arrived, bool leaves) {
    Work work{.compute = cycles_of(tile),
              .held_up = holds_.take(share_of(tile) * held_up_),
              .waits_for_store = evenly_[kOut] ? even_blocks_[kOut] : tiling_.single_buffer[kOut],
              .weights_with = kOperands[weights_channel_.id]};
    computed_ += work.compute;
    bool finished = true;
    for (const Loop loop : kReductionLoops) finished = finished && tile[slot(loop)].end == extents_[slot(loop)];
    for (const Operand operand : kOperands) {
      const std::size_t i = slot(operand);
      // A sum is read as often as it is written.
      const double bytes = accesses_[i] * real(step_.uses[i].bits) / (i == kOut ? 4 : 8);
      if (work_.cycles > 0) work.sram_bytes[i] = sram_[i].take(real(work.compute) / work_.cycles * bytes);
      bool seen = false;
      for (const Loop loop : ~loops_indexing(operand)) seen = seen || tile[slot(loop)].first > 0;
      // Outputs start from zero, so only their partial sums are loaded.
      if (!evenly_[i] && (!arrived[i] || (seen ? tiling_.hold[i] && !reloads(operand) : i == kOut))) continue;
      work.load_bytes[i] =
          loads_[i].take(evenly_[i] ? share_of(tile) * even_load_bytes_[i]
                                    : elements_in(tile, operand) * (i == kOut ? sum_bytes_ : element_bytes_[i]));
      work.load_cycles[i] = requests_.take(real(work.load_bytes[i]) * request_cycles_per_byte_[i]);
      work.load_waits =
          work.load_waits || ((evenly_[i] ? even_blocks_[i] : tiling_.single_buffer[i]) && work.load_bytes[i] > 0);
    }
    if (finished && side_bytes_ > 0)
      work.load_bytes[kOut] += loads_[kOut].take(elements_in(tile, Operand::outputs) * side_bytes_);
    if (evenly_[kOut] || (leaves && (finished || !tiling_.hold[kOut]))) {
      work.store_bytes = stores_.take(evenly_[kOut] ? share_of(tile) * even_store_bytes_
                                                    : elements_in(tile, Operand::outputs) *
                                                          (finished ? element_bytes_[kOut] : sum_bytes_));
      work.store_cycles = requests_.take(real(work.store_bytes) * request_cycles_per_byte_[kOut]);
    }
    return work;
  }

  /// Of the band's work.
  double share_of(const ByLoop<Interval>& tile) const {
    double share = 1;
    for (const Loop loop : kLoops)
      share *= real(tile[slot(loop)].size()) / real(std::max<std::int64_t>(extents_[slot(loop)], 1));
    return share;
  }

  Cycles cycles_of(const ByLoop<Interval>& tile) {
    if (by_macs_) return cycles_.take(share_of(tile) * work_.cycles);
    ByLoop<TiledLoop> alone;
    TiledLoops loops{};
    for (const Loop loop : kLoops) {
      alone[slot(loop)] = cut_loop(tile[slot(loop)].size(), 0, tiling_.ways(loop, hardware_.grid), false);
      loops[slot(loop)] = &alone[slot(loop)];
    }
    if (step_.array.flat()) {
      const double all = product_over<&TiledLoop::shares>(tiled_.loops(), kAllLoops);
      return all == 0 ? 0 : cycles_.take(product_over<&TiledLoop::shares>(loops, kAllLoops) / all * work_.cycles);
    }
    // The tile keeps the loop's full width, which says whether a line of pixels is a row or a column.
    alone[slot(Loop::columns)].extent = tiled_[Loop::columns].extent;
    return cycles_.take(cycles_of_folds(loops) * stretch_);
  }

  /// Without what the step pays once, and without waiting for the host.
  double cycles_of_folds(const TiledLoops& loops) const {
    ArrayLoops array = step_.array;
    array.tile_issue_cycles = array.fill_cycles = 0;
    const double first_shift =
        std::min(real(array.shortest_fold), product_over<&TiledLoop::last_share>(loops, array.streamed));
    return array_work(loops, array, step_.uses, hardware_).cycles - first_shift;
  }

  const Step& step_;
  const Nest& nest_;
  const Hardware& hardware_;
  const Channels channels_;
  const Channel& weights_channel_ = channels_.of_weights(has_computed_weights(step_));
  const Tiling& tiling_;
  const ByLoop<std::int64_t> extents_ = extents_of(nest_);
  const TiledNest tiled_;
  ArrayWork work_;
  ByOperand<double> accesses_;
  bool by_macs_ = false;  ///< Whether a tile's cycles are its share of the band's, and not its own folds'.
  double held_up_ = 0;
  /// The cycles of the folds, stretched to the pace at which the host issues tiles.
  const double stretch_ = step_.array.tile_issue_cycles > 0
                              ? work_.cycles / std::max(cycles_of_folds(tiled_.loops()), 1.0)
                              : 1;

  // Over the link, for each element that the loops name.
  ByOperand<double> element_bytes_{};
  double sum_bytes_ = 0;
  double side_bytes_ = 0;
  ByOperand<double> request_cycles_per_byte_{};

  // For the transfers that go `evenly`.
  ByOperand<bool> evenly_{};
  ByOperand<bool> even_blocks_{};
  ByOperand<double> even_load_bytes_{};
  double even_store_bytes_ = 0;

  ByOperand<Bytes> swap_bytes_{};
  std::int64_t stream_bursts_ = 0;
  std::int64_t slices_ = 1;

  ByLoop<std::int64_t> position_{};
  ByOperand<Portions> loads_;
  ByOperand<Portions> sram_;
  Portions stores_;
  Portions cycles_;
  Portions holds_;
  Portions requests_;
  Cycles computed_ = 0;
};

/// Which of the bands in `box` lies at `position`, if any does.
std::optional<std::int64_t> index_in(const BandBox& box, const ByBandAxis<std::int64_t>& position) {
  std::int64_t index = 0;
  for (std::size_t axis = 0; axis < kBandAxisCount; ++axis) {
    if (position[axis] < box[axis].first || position[axis] >= box[axis].end) return std::nullopt;
    index = index * box[axis].size() + position[axis] - box[axis].first;
  }
  return index;
}

}  // namespace

void walk_step(const Program& program, const Stage& stage, const Step& step, std::int64_t band,
               const Hardware& hardware, const std::function<void(const Work&)>& visit) {
  if (step.rides) return;
  const ByBandAxis<std::int64_t> position = program.cut_of(stage).position(band);
  for (const Band& equal : program.bands_of(step)) {
    if (equal.box >= 0) {
      const std::optional<std::int64_t> index = index_in(program.boxes[equal.box], position);
      if (index) return BandWalk(program, step, equal, *index, hardware).run(visit);
      continue;
    }
    if (band < equal.count) {
      if (equal.nest.rows > 0) BandWalk(program, step, equal, band, hardware).run(visit);
      return;
    }
    band -= equal.count;
  }
}

}  // namespace ledge
