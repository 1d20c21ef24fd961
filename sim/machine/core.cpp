#include "sim/machine/core.hpp"

#include <algorithm>
#include <cmath>

#include "program/slots.hpp"
#include "program/window.hpp"

namespace ledge::machine {
namespace {

/// Adds to a running total, and returns the whole cycles by which that grew.
Cycles accrue(double& total, double more) {
  const Cycles before = checked_round(total);
  total += more;
  return checked_round(total) - before;
}

/// Finished outputs that stay on chip go to the memory in which later steps find their inputs.
double kept_bytes(const Program& program, const Band& band, const TileShare& share) {
  for (const Transfer& transfer : program.transfers_of(band)) {
    if (!transfer.crosses_link())
      return volume(share.sizes, ~kReductionLoops) * transfer.share * transfer.bits / 8 / share.sharers[kOut];
  }
  return 0;
}

}  // namespace

Cycles Core::advance(Cycles now) {
  while (busy_until_ <= now) {
    if (job_ != nullptr && beat_ == beats_) finish(now);
    if (job_ == nullptr) {
      job_ = fabric_.queues.ready(Queue::compute, next_);
      if (job_ == nullptr) return kNever;
      start(now);
    }
    busy_until_ = run_beat(now);
  }
  return busy_until_;
}

void Core::start(Cycles now) {
  const Command& command = job_->command;
  if (fabric_.queues.started(Queue::compute) == next_++) {
    fabric_.queues.start(*job_, now);
    job_->pending = fabric_.hardware.grid.cores();
    if (fabric_.data != nullptr) fabric_.data->begin(command, now, {});
  }
  work_ = work_of(command);
  job_->busy = std::max(job_->busy, work_.busy);
  srams_ = {};
  for (std::size_t i = 0; i < srams_.size(); ++i) {
    if (work_.bytes[i] == 0) continue;
    srams_[i] =
        fabric_.srams.find(fabric_.program.levels_of(fabric_.program.steps[command.step])[0].memories[i], index_);
    addresses_[i] = std::max<Bytes>(command.addresses[i], 0);
  }
  beat_ = 0;
  beats_ =
      srams_ == ByOperand<Sram*>{} ? 1 : std::clamp<Cycles>((work_.busy + work_.held) / kBeatCycles, 1, kMostBeats);
}

void Core::finish(Cycles now) {
  Job& job = *std::exchange(job_, nullptr);
  if (--job.pending > 0) return;
  if (fabric_.data != nullptr) fabric_.data->end(job.command, now, {});
  fabric_.queues.finish(Queue::compute, now);
  fabric_.on_progress();
}

Cycles Core::run_beat(Cycles now) {
  Cycles end = checked_add(now, even_share(work_.busy + work_.held, beat_, beats_));
  for (std::size_t i = 0; i < srams_.size(); ++i) {
    if (srams_[i] == nullptr) continue;
    const Bytes bytes = even_share(work_.bytes[i], beat_, beats_);
    end = std::max(end, srams_[i]->access(addresses_[i], bytes, now));
    addresses_[i] += bytes;
  }
  ++beat_;
  return end;
}

Core::Work Core::work_of(const Command& command) {
  if (command.kind == CommandKind::set_up)
    return {checked_round(fabric_.program.steps[command.step].array.start_cycles)};
  if (command.kind != CommandKind::compute) return {fabric_.host_cycles ? fabric_.host_cycles(command) : 0};
  if (command.slice == 0) tile_ = work_on_tile(command);
  const auto slice = [&](std::int64_t all) { return even_share(all, command.slice, command.slices); };
  Work work{
      slice(tile_.busy), slice(tile_.held), {slice(tile_.bytes[0]), slice(tile_.bytes[1]), slice(tile_.bytes[2])}};
  if (!command.ends_band) return work;
  // The lanes finish their last cycle, however few elements it has.
  const ArrayLoops& array = fabric_.program.steps[command.step].array;
  const double rest = array.flat() ? std::ceil(band_->busy_cycles - 1e-6) - band_->busy_cycles : band_->ramp_cycles;
  work.busy += accrue(band_->busy_cycles, rest);
  if (band_->busy_cycles > array.untimed_cycles) work.busy = std::max<Cycles>(work.busy - array.untimed_cycles, 0);
  band_.reset();
  return work;
}

Core::Work Core::work_on_tile(const Command& command) {
  const Step& step = fabric_.program.steps[command.step];
  if (!band_) band_.emplace(BandState{FoldRunner(step, command.band->nest, fabric_.hardware, index_)});
  const TileShare share = share_of(command);
  band_->last_tile = command.tile;
  if (volume(share.sizes, kAllLoops) == 0) return {};
  TileRun done = run(share, command.step);
  band_->ramp_cycles = done.ramp_cycles;
  Work work{accrue(band_->busy_cycles, done.array_cycles + sum_cycles(command, share, done)),
            accrue(band_->held_cycles, done.held_cycles)};
  if (command.ends_sums) done.bytes[slot(Operand::inputs)] += kept_bytes(fabric_.program, *command.band, share);
  std::ranges::transform(done.bytes, work.bytes.begin(), [](double bytes) { return checked_round(bytes); });
  return work;
}

TileShare Core::share_of(const Command& command) const {
  const Step& step = fabric_.program.steps[command.step];
  const Tiling& tiling = fabric_.program.tiling_of(step);
  const Grid& grid = fabric_.hardware.grid;
  TileShare share{.band = command.band};
  Sizes whole{};
  for (const Loop loop : kLoops) {
    const Interval& part = command.tile[slot(loop)];
    std::int64_t& size = share.sizes[slot(loop)] = whole[slot(loop)] = part.size();
    const bool moved = !band_->last_tile || (*band_->last_tile)[slot(loop)] != part;
    for (const Operand operand : kOperands) share.fresh[slot(operand)] |= moved && indexes(loop, operand);
    share.resumes_sums |= kReductionLoops.has(loop) && part.first > 0;
    if (!tiling.spread || step.array.dealt != DealtFolds::none) continue;
    const auto [down, across] = *tiling.spread;
    const std::int64_t ways = tiling.ways(loop, grid);
    if (ways == 1) continue;
    const std::int64_t place = down == across ? index_ : loop == down ? index_ / grid.columns : index_ % grid.columns;
    const std::int64_t most = ceil_div(size, ways);
    const auto used =
        static_cast<double>(tiling.uses_every_core || size == 0 ? std::min(size, ways) : ceil_div(size, most));
    share.cores *= used;
    for (const Operand operand : kOperands) share.sharers[slot(operand)] *= indexes(loop, operand) ? 1 : used;
    size =
        tiling.uses_every_core ? even_share(size, place, ways) : std::clamp<std::int64_t>(size - place * most, 0, most);
  }
  // Only inner levels move whole windows.
  if (fabric_.program.levels_of(step).size() == 1 || volume(whole, kAllLoops) == 0) return share;
  double loaded = volume(whole, {Loop::batch, Loop::groups, Loop::channels});
  for (const Loop axis : {Loop::rows, Loop::columns}) {
    const Window window = window_of(command.band->nest, axis, command.tile[slot(kernel_of(axis))]);
    loaded *= static_cast<double>(window.reads(command.tile[slot(axis)]));
  }
  share.unpadded_inputs = loaded / inputs_under(whole, command.band->nest);
  return share;
}

TileRun Core::run(const TileShare& share, StepId id) {
  const Step& step = fabric_.program.steps[id];
  const std::span<const Level> levels = fabric_.program.levels_of(step);
  if (levels.size() == 1) return run_tile(share, step, levels, fabric_.hardware, band_->array);
  auto& known = fabric_.known_tiles[id];
  const auto found = std::ranges::find(known, share, &std::pair<TileShare, TileRun>::first);
  if (found != known.end()) return found->second;
  return known.emplace_back(share, run_tile(share, step, levels, fabric_.hardware, band_->array)).second;
}

/// Cores that split a reduction each add up a part of the outputs, and send the rest of their sums to the others.
double Core::sum_cycles(const Command& command, const TileShare& share, const TileRun& run) const {
  const Hardware& hardware = fabric_.hardware;
  if (hardware.grid.sum_bytes_per_second == 0) return 0;
  const double sharers = share.sharers[kOut];
  const Step& step = fabric_.program.steps[command.step];
  const MemoryId memory = fabric_.program.levels_of(step)[0].memories[kOut];
  // Sums that a core keeps in a memory of its own are sent once, as their tile leaves.
  double sums = run.sums_written;
  if (memory == kPassesBy || !hardware.memories[memory].shared)
    sums = share.fresh[kOut] ? volume(share.sizes, ~kReductionLoops) : 0;
  const double bytes = sums * (sharers - 1) / sharers * static_cast<double>(step.uses[kOut].bits) / 8;
  return bytes * hardware.clock_hz / hardware.grid.sum_bytes_per_second;
}

}  // namespace ledge::machine
