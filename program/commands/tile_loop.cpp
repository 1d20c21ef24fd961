#include "program/commands/tile_loop.hpp"

#include "program/slots.hpp"

namespace ledge::machine {
namespace {

double ratio(std::int64_t part, std::int64_t whole) { return static_cast<double>(part) / static_cast<double>(whole); }

}  // namespace

void TileLoop::start(const BandRun& run, const StageFrames& frames, StepId before) {
  run_ = run;
  step_ = &state_.program.steps[run.step];
  tiling_ = &state_.program.tiling_of(*step_);
  const std::size_t member = frames.member_at(run.step);
  operands_ = &frames.operands[member];
  frame_ = frames.frame(member, run.number);
  early_start_ = state_.sequence.before_last_compute();

  const StepOptions& options = state_.options.of(run.step);
  extents_ = extents_of(run.band->nest);
  std::int64_t output_tiles = 1;
  bool one_tile = true;
  for (std::size_t i = 0; i < kLoopCount; ++i) {
    const std::int64_t extent = std::max<std::int64_t>(extents_[i], 1);
    Traversal& walk = walks_[i] = traversal_of(extent, tiling_->tile[i], options.step[i], options.count[i]);
    walk.count = walk.inside(extent);
    tile_[i] = {0, std::min(walk.tile, extents_[i])};
    one_tile = one_tile && walk.count == 1;
    if (indexes(kLoops[i], Operand::outputs)) output_tiles *= walk.count;
  }
  trip_ = {};
  done_ = false;

  sums_in_ = sums_out_ = sides_.transfer = nullptr;
  for (Ring& ring : rings_) ring.transfer = nullptr;
  for (const Transfer& transfer : state_.program.transfers_of(*run.band)) {
    if (transfer.timing != Timing::tile) continue;
    if (transfer.cargo == Cargo::partial_sums) {
      (transfer.is_load() ? sums_in_ : sums_out_) = &transfer;
    } else {
      (transfer.cargo == Cargo::side_inputs ? sides_ : rings_[slot(transfer.operand)]).transfer = &transfer;
    }
  }
  for (const Operand operand : kOperands) open_ring(operand, before);
  sides_.uses.assign(tiling_->single_buffer[kOut] ? 1 : 2, {});
  sides_.taken = 0;
  if (sums_in_ != nullptr) sum_stores_.assign(output_tiles, 0);

  std::int64_t parts = 1;
  for (const Ring& ring : rings_) {
    if (ring.passes_by && ring.transfer != nullptr) parts = std::max(parts, ring.transfer->parts / run.band->count);
  }
  slices_ =
      one_tile ? std::clamp<std::int64_t>(tile_[slot(sliced_loop(tile_))].size(), 1, std::min(parts, kMostSlices)) : 1;
  slice_ = 0;
}

void TileLoop::open_ring(Operand operand, StepId before) {
  const std::size_t i = slot(operand);
  const BufferIndex::OfStep& buffers = state_.buffers.steps[run_.step];
  const Buffer* const buffer = buffers.tiles[i];
  Ring& ring = rings_[i];
  ring.passes_by = !state_.program.levels_of(*step_).front().holds(operand);
  ring.reloads = tiling_->reloads && operand != Operand::outputs;
  ring.holds = tiling_->hold[i] && !ring.reloads && !ring.passes_by;
  ring.changes = true;
  ring.taken = 0;
  ring.early = step_->early[i] && std::ranges::count(buffers.early_tiles[i], before, &Buffer::first) > 0;
  const bool blocks = ring.transfer != nullptr && ring.transfer->blocks_array;
  ring.uses.assign(buffer != nullptr ? buffer->copies : blocks ? 1 : 2, {});
  ring.pitch = 0;
  if (buffer == nullptr) {
    // The array reads it where it lies.
    const Buffer* home = operand == Operand::weights ? buffers.parameters : nullptr;
    for (const TensorView& source : operands_->sources[i]) {
      if (home == nullptr && i != kOut && source.tensor != kNoActivation && !source.off_chip)
        home = state_.buffers.activations[source.tensor];
    }
    ring.address = home != nullptr ? home->address : kNoAddress;
    return;
  }
  ring.address = buffer->address;
  ring.pitch = buffer->bytes / buffer->copies;
  if (!buffers.early_tiles[i].empty() && buffers.early_tiles[i].front()->address != buffer->address) {
    ring.address += buffer->bytes - ring.pitch;
    ring.pitch = -ring.pitch;
  }
}

/// Moves to the next tile, marks the operands whose tile changes, and returns whether there is one.
bool TileLoop::move_on() {
  for (Ring& ring : rings_) ring.changes = ring.reloads;
  for (std::size_t depth = kLoopCount; depth-- > 0;) {
    const Loop loop = tiling_->order[depth];
    const std::size_t i = slot(loop);
    const Traversal& walk = walks_[i];
    if (walk.count == 1) continue;
    for (const Operand operand : kOperands) rings_[slot(operand)].changes |= indexes(loop, operand);
    if (++trip_[i] == walk.count) trip_[i] = 0;
    tile_[i] = {trip_[i] * walk.step, std::min(trip_[i] * walk.step + walk.tile, extents_[i])};
    if (trip_[i] > 0) return true;
  }
  return false;
}

/// How many other tiles of the operand the loops had reached when they first came to this one.
std::int64_t TileLoop::ordinal_of(Operand operand) const {
  std::int64_t ordinal = 0;
  for (const Loop loop : tiling_->order) {
    if (indexes(loop, operand)) ordinal = ordinal * walks_[slot(loop)].count + trip_[slot(loop)];
  }
  return ordinal;
}

bool TileLoop::comes_back(Operand operand) const {
  bool seen = false;
  for (const Loop loop : ~loops_indexing(operand)) seen = seen || trip_[slot(loop)] > 0;
  return seen;
}

double TileLoop::share_of(const Tile& tile, LoopSet loops) const {
  double share = 1;
  for (const Loop loop : loops)
    share *= ratio(tile[slot(loop)].size(), std::max<std::int64_t>(extents_[slot(loop)], 1));
  return share;
}

double TileLoop::elements_in(const Tile& tile, Operand operand) const {
  LoopSet plain = loops_indexing(operand);
  double elements = 1;
  if (operand == Operand::inputs) {
    plain = {Loop::batch, Loop::groups, Loop::channels};
    for (const Loop axis : {Loop::rows, Loop::columns}) {
      const Window window = loaded_window(run_.band->nest, *tiling_, axis, tile[slot(kernel_of(axis))]);
      elements *= static_cast<double>(window.reads(tile[slot(axis)]));
    }
  }
  for (const Loop loop : plain) elements *= static_cast<double>(tile[slot(loop)].size());
  return elements;
}

double TileLoop::bytes_of(const Transfer& transfer, const Tile& tile) const {
  const Operand operand = transfer.operand;
  if (!transfer.evenly || (operand == Operand::outputs && transfer.cargo != Cargo::partial_sums))
    return elements_in(tile, operand) * transfer.share * transfer.bits / 8;
  const double all = ratio(transfer.bytes, run_.band->count);
  if (rings_[slot(operand)].passes_by) return all * share_of(tile, kAllLoops);
  // A window that slides: each of its tiles comes again with the trips of the loops outside it.
  double share = share_of(tile, loops_indexing(operand));
  bool inside = true;
  for (std::size_t depth = kLoopCount; depth-- > 0;) {
    const Loop loop = tiling_->order[depth];
    const std::int64_t trips = walks_[slot(loop)].count;
    if (indexes(loop, operand)) inside = inside && trips == 1;
    if (!indexes(loop, operand) && !inside) share /= static_cast<double>(trips);
  }
  return all * share;
}

void TileLoop::mark(Command& command) const {
  run_.mark(tile_, slice_, slices_, command);
  for (std::size_t i = 0; i < rings_.size(); ++i) {
    if (command.transfer != nullptr && slot(command.transfer->operand) != i) continue;
    const Ring& ring = rings_[i];
    command.addresses[i] = ring.address + ring.copy * ring.pitch;
    command.copies[i] = ring.copy;
  }
  command.side_copy = sides_.copy;
  command.starts_sums = starts_sums_;
  command.ends_sums = ends_sums_;
}

/// Adds a load or a store of `blocks_`. Where there are none, as in a tile of padding, its bytes go with the next.
Command* TileLoop::move(const Transfer& transfer, const Tile& tile, const Counts& after) {
  Progress& progress = state_.progress_of(transfer);
  if (blocks_.empty()) {
    progress.owed_bytes += bytes_of(transfer, tile);
    return nullptr;
  }
  Command& command = state_.add_transfer(transfer, progress.take(bytes_of(transfer, tile)), run_.rule, after);
  mark(command);
  command.blocks = blocks_;
  blocks_.clear();
  if (transfer.is_load()) raise_to(ready_, command.queue, state_.sequence.given(command.queue));
  return &command;
}

void TileLoop::load_sources(const Transfer& transfer, const Tile& tile, const Counts& after) {
  const Operand operand = transfer.operand;
  const auto add = [&](const Tile& /*part*/, const Box& box) {
    for (const TensorView& source : operands_->sources[slot(operand)]) {
      if (source.off_chip)
        add_read_blocks(state_.layout.of(source, operand).in_repeat(state_.repeat), source, box, blocks_);
    }
  };
  if (operand == Operand::outputs) {
    frame_.for_each_result(tile, [&](const Tile& part, Box box) {
      for (std::size_t axis = 0; axis < box.size(); ++axis) box[axis] = box[axis].within(operands_->result.space[axis]);
      add(part, box);
    });
  } else {
    add(tile, frame_.box_of(tile, operand, tiling_));
  }
  // A bias comes with the weights, another constant with the inputs, and a rider's with its other operands.
  const bool sides = operand == Operand::outputs;
  for (StepId id = run_.step + (sides ? 1 : 0); id <= (sides ? operands_->last_rider : run_.step); ++id) {
    const Step& step = state_.program.steps[id];
    if (step.constant_share == 0 || (step.multiplies() && operand != Operand::weights)) continue;
    const double bytes = elements_in(tile, operand) * step.constant_share * transfer.bits / 8;
    const Area area = state_.layout.of(id, StepArea::constants).in_repeat(state_.repeat);
    if (bytes > 0) blocks_.push_back(next_bytes(area, checked_round(bytes), state_.progress_of(transfer).cursor));
  }
  Command* const load = move(transfer, tile, after);
  if (load != nullptr && operand == Operand::weights && step_->holds_weights)
    load->addresses[slot(operand)] = state_.buffers.steps[run_.step].parameters->address;
}

void TileLoop::bring(Operand operand, const Tile& part) {
  Ring& ring = rings_[slot(operand)];
  if (!ring.passes_by && (!ring.changes || slice_ > 0)) return;
  if (ring.holds) ring.taken = ordinal_of(operand);
  ring.take_next();
  if (ring.transfer == nullptr || (ring.holds && comes_back(operand))) return;
  Counts after = std::exchange(ring.early, false) ? early_start_ : run_.start;
  // The controller has two tiles in progress, as Gemmini's has, even where a buffer would have room sooner.
  raise_to(after, Queue::compute, state_.sequence.given(Queue::compute) - 1);
  // Weights that stay from band to band each have a place of their own.
  if (operand != Operand::weights || !step_->holds_weights || ring.reloads)
    raise_to(after, Queue::compute, ring.use().compute);
  load_sources(*ring.transfer, ring.passes_by ? part : tile_, after);
}

void TileLoop::move_sums(const Transfer& transfer, const Tile& tile, const Counts& after, bool repeats) {
  const Extents extents = space_of(frame_.member->nest, Operand::outputs);
  add_written_blocks(state_.layout.of(run_.step, StepArea::partial_sums).in_repeat(state_.repeat),
                     {.extents = extents, .bits = transfer.bits}, frame_.box_of(tile, Operand::outputs), blocks_);
  if (Command* const command = move(transfer, tile, after)) command->repeats_sums = repeats;
}

void TileLoop::bring_sums(const Tile& part) {
  Ring& ring = rings_[kOut];
  const bool arrives = slice_ == 0 ? ring.changes : ring.passes_by;
  if (arrives && ring.holds) ring.taken = ordinal_of(Operand::outputs);
  if (arrives) ring.take_next();
  const bool returns = arrives && !starts_sums_ && !ring.holds;
  Counts after = run_.start;
  if (arrives) {
    raise_to(ready_, Queue::stores, ring.use().store);
    raise_to(after, Queue::stores, ring.use().store);
    raise_to(after, Queue::compute, ring.use().compute);
  }
  if (sums_in_ == nullptr || !(returns || ring.passes_by)) return;
  if (returns) raise_to(after, Queue::stores, sum_stores_[ordinal_of(Operand::outputs)]);
  move_sums(*sums_in_, part, after, !returns);
}

void TileLoop::bring_sides(const Tile& part) {
  if (sides_.transfer == nullptr || !ends_sums_) return;
  sides_.take_next();
  Counts after = run_.start;
  raise_to(after, Queue::compute, sides_.use().compute);
  load_sources(*sides_.transfer, part, after);
  sides_.use().compute = state_.sequence.given(Queue::compute) + 1;
}

void TileLoop::send_outputs(const Tile& part, bool leaves) {
  Ring& ring = rings_[kOut];
  Counts after = run_.start;
  raise_to(after, Queue::compute, state_.sequence.given(Queue::compute));
  const std::int64_t before = state_.sequence.given(Queue::stores);
  const bool spills = leaves && !ends_sums_ && !ring.holds;
  if (sums_out_ != nullptr && (spills || ring.passes_by)) {
    move_sums(*sums_out_, part, after, !spills);
    if (spills) sum_stores_[ordinal_of(Operand::outputs)] = state_.sequence.given(Queue::stores);
  }
  if (ring.transfer != nullptr && ends_sums_ && (ring.passes_by || slice_ + 1 == slices_)) {
    const Tile& stored = ring.passes_by ? part : tile_;
    const TensorView& result = operands_->result;
    frame_.for_each_result(stored, [&](const Tile& /*phase*/, const Box& box) {
      add_written_blocks(state_.layout.of(result.tensor).in_repeat(state_.repeat), result, box, blocks_);
    });
    move(*ring.transfer, stored, after);
  }
  if (state_.sequence.given(Queue::stores) > before) ring.use().store = state_.sequence.given(Queue::stores);
}

bool TileLoop::advance() {
  if (done_) return false;
  // Whether the tile is the band's last, and whether its outputs then change, shows in the innermost loops.
  bool last = true;
  bool leaves = false;
  for (std::size_t depth = kLoopCount; depth-- > 0 && last;) {
    const Loop loop = tiling_->order[depth];
    leaves = leaves || (walks_[slot(loop)].count > 1 && indexes(loop, Operand::outputs));
    last = trip_[slot(loop)] + 1 == walks_[slot(loop)].count;
  }
  starts_sums_ = !comes_back(Operand::outputs);
  ends_sums_ = true;
  for (const Loop loop : kReductionLoops) ends_sums_ = ends_sums_ && trip_[slot(loop)] + 1 == walks_[slot(loop)].count;

  const Tile part = slice_of(tile_, slice_, slices_);
  ready_ = run_.start;
  // An early load goes first, so that the machine sees it in time.
  const bool weights_first = rings_[slot(Operand::weights)].early && !rings_[slot(Operand::inputs)].early;
  bring(weights_first ? Operand::weights : Operand::inputs, part);
  bring(weights_first ? Operand::inputs : Operand::weights, part);
  bring_sums(part);
  bring_sides(part);

  Command& compute = state_.sequence.add(CommandKind::compute, Queue::compute, run_.step, run_.rule, ready_);
  mark(compute);
  compute.ends_band = last && slice_ + 1 == slices_;
  for (Ring& ring : rings_) ring.use().compute = state_.sequence.given(Queue::compute);
  send_outputs(part, leaves);

  if (++slice_ < slices_) return true;
  slice_ = 0;
  done_ = !move_on();
  return true;
}

}  // namespace ledge::machine
