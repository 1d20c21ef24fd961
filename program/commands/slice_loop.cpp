#include "program/commands/slice_loop.hpp"

#include "configs/channels.hpp"

namespace ledge::machine {

void SliceLoop::start(const BandRun& run) {
  run_ = run;
  slice_ = 0;
  slices_ = 1;
  stores_ = {};
  for (const Transfer& transfer : state_.program.transfers_of(*run.band)) {
    if (transfer.timing == Timing::swap) slices_ = transfer.parts + 1;
    if (transfer.timing != Timing::stream) continue;
    burst_bytes_ = Channels(state_.hardware)[Operand::weights].burst_bytes;
    const Bytes bytes = even_share(transfer.bytes, run.index, run.band->count);
    slices_ = std::clamp<std::int64_t>(ceil_div(bytes, burst_bytes_), 1, kMostSlices);
  }
}

Bytes SliceLoop::bytes_in_slice(const Transfer& transfer) const {
  const Bytes bytes = even_share(transfer.bytes, run_.index, run_.band->count);
  // The first half of a swapped buffer is full at the start, and the last is drained after the end.
  if (transfer.timing == Timing::swap) return even_share(bytes, slice_ - (transfer.is_load() ? 1 : 0), slices_ - 1);
  if (transfer.timing != Timing::stream) return 0;
  const std::int64_t bursts = ceil_div(bytes, burst_bytes_);
  const Bytes unfilled = slice_ + 1 == slices_ ? bursts * burst_bytes_ - bytes : 0;
  return even_share(bursts, slice_, slices_) * burst_bytes_ - unfilled;
}

bool SliceLoop::advance() {
  if (slice_ == slices_) return false;
  Sequence& sequence = state_.sequence;
  const Tile tile = whole_tile(run_.band->nest);
  const std::span<const Transfer> transfers = state_.program.transfers_of(*run_.band);
  Counts ready = run_.start;
  for (const Transfer& transfer : transfers) {
    const Bytes bytes = transfer.is_load() ? bytes_in_slice(transfer) : 0;
    if (bytes == 0) continue;
    Counts after = run_.start;
    if (transfer.timing == Timing::swap) raise_to(after, Queue::compute, sequence.given(Queue::compute) - 1);
    run_.mark(tile, slice_, slices_, state_.add_bytes(transfer, bytes, run_.rule, after));
    raise_to(ready, load_queue(transfer.operand), sequence.given(load_queue(transfer.operand)));
  }
  std::int64_t& emptied = stores_[slice_ % 2];
  raise_to(ready, Queue::stores, emptied);
  Command& compute = sequence.add(CommandKind::compute, Queue::compute, run_.step, run_.rule, ready);
  run_.mark(tile, slice_, slices_, compute);
  compute.ends_band = slice_ + 1 == slices_;
  for (const Transfer& transfer : transfers) {
    const Bytes bytes = transfer.is_store() ? bytes_in_slice(transfer) : 0;
    if (bytes == 0) continue;
    Counts after = run_.start;
    raise_to(after, Queue::compute, sequence.given(Queue::compute));
    run_.mark(tile, slice_, slices_, state_.add_bytes(transfer, bytes, run_.rule, after));
    emptied = sequence.given(Queue::stores);
  }
  ++slice_;
  return true;
}

}  // namespace ledge::machine
