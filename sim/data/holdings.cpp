#include "sim/data/holdings.hpp"

namespace ledge::machine {

TileJob::TileJob(const Program& program, const DataPlan& plan, const Command& own)
    : command(own),
      step(program.steps[own.step]),
      stage(*plan.steps[own.step].stage),
      member(stage.frames.member_at(own.step)),
      operands(stage.frames.operands[member]),
      level(program.levels_of(step).front()),
      frame(stage.frames.frame(member, own.band_number)),
      part(slice_of(own.tile, own.slice, own.slices)) {}

Holdings::Holdings(const Program& program, const Hardware& hardware, const DataPlan& plan)
    : program_(program), hardware_(hardware), plan_(plan), memory_(hardware, plan.used_buffers()) {}

std::vector<CoreShare> Holdings::shares_of(const TileJob& job, const Tile& part) const {
  const Grid& grid = hardware_.grid;
  const Tiling& tiling = job.level.tiling;
  const auto [down, across] = tiling.spread.value_or(Spread{});
  // A transfer goes to every core that has a share of its operand, whatever the other loops leave it in this tile.
  const Transfer* const transfer = job.command.transfer;
  const LoopSet counted = transfer != nullptr ? loops_indexing(transfer->operand) : kAllLoops;
  std::vector<CoreShare> shares;
  for (std::int64_t core = 0; core < (tiling.spread ? grid.cores() : 1); ++core) {
    const std::int64_t row = core / grid.columns;
    const std::int64_t column = core % grid.columns;
    CoreShare share{core, job.command.tile, part};
    share.adder = (kReductionLoops.has(down) ? 0 : row * grid.columns) + (kReductionLoops.has(across) ? 0 : column);
    bool works = true;
    for (const Loop loop : LoopSet{down, across} & counted) {
      const Interval all = job.command.tile[slot(loop)];
      const std::int64_t size = ceil_div(all.size(), tiling.ways(loop, grid));
      const std::int64_t first = all.first + size * (down == across ? core : loop == down ? row : column);
      const Interval own = share.tile[slot(loop)] = {first, std::min(first + size, all.end)};
      Interval& cut = share.part[slot(loop)];
      cut = {std::max(cut.first, own.first), std::min(cut.end, own.end)};
      works = works && cut.size() > 0;
    }
    if (works) shares.push_back(share);
  }
  return shares;
}

bool Holdings::is_shared(const TileJob& job, Operand operand) const {
  return !job.level.holds(operand) || hardware_.memories[job.level.memories[slot(operand)]].shared;
}

const Tile& Holdings::holder_of(const TileJob& job, Operand operand, const CoreShare& share) const {
  return !job.level.holds(operand) ? job.part : is_shared(job, operand) ? job.command.tile : share.tile;
}

std::int64_t Holdings::bits_of(const TensorView& view) const {
  return view.tensor == kNoActivation ? plan_.steps[view.reader].weight_bits : view.bits;
}

bool Holdings::is_resident(const TileJob& job, const TensorView& view, Operand operand) const {
  return !view.off_chip || (operand == Operand::weights && job.step.holds_weights);
}

Ring Holdings::ring_of(const DataStage& stage, std::size_t member, const Extents& extents) const {
  const StageFrames& frames = stage.frames;
  const Member& own = frames.shape.members[member];
  const auto held = [&](BandAxis axis) { return std::min(frames.most_held(member, axis), own[axis].positions); };
  const std::int64_t depth = extents[0] / own[BandAxis::groups].extent();
  Ring ring({1, held(BandAxis::columns), held(BandAxis::rows), held(BandAxis::batch)});
  ring.axes[0] = {held(BandAxis::groups), depth, depth};
  if (frames.shape.attention) {
    ring.axes[2] = {held(BandAxis::batch), own[BandAxis::rows].extent(), held(BandAxis::rows)};
    ring.axes[3] = {};
  }
  return ring;
}

Holding Holdings::resident(const DataStage& stage, const TensorView& view, Points points) {
  const StageFrames& frames = stage.frames;
  Ring ring(view.extents, view.first);
  const Buffer* buffer = view.tensor == kNoActivation ? nullptr : plan_.buffers.activations[view.tensor];
  const StepId producer = buffer == nullptr ? -1 : program_.activations[view.tensor].producer;
  if (producer < frames.steps.first && (view.tensor == kNoActivation || view.off_chip)) {
    buffer = plan_.buffers.steps[view.reader].parameters;
    if (view.off_chip && view.extents == view.space)
      ring.axes[0] = ring_of(stage, frames.member_at(view.reader), view.extents).axes[0];
  } else if (buffer != nullptr && program_.activations[view.tensor].residence != Residence::on_chip) {
    ring = ring_of(stage, frames.member_at(producer), view.extents);
    if (frames.shape.attention) ring.axes[0].inner = frames.most_held(0, BandAxis::keys);
  }
  return {memory_.whole(buffer, bits_of(view)), ring.offsets(std::move(points))};
}

Cells Holdings::passing(const PassingKey& key, std::int64_t elements, std::int64_t bits) {
  std::shared_ptr<std::vector<std::byte>>& bytes = passing_[key];
  if (bytes == nullptr || std::ssize(*bytes) < packed_bytes(elements, bits))
    bytes = std::make_shared<std::vector<std::byte>>(packed_bytes(elements, bits));
  Cells cells = Cells::over(*bytes, bits);
  cells.owner = bytes;
  return cells;
}

std::vector<std::pair<Cells, Points>> Holdings::tile_buffer(const TileJob& job, Operand operand,
                                                            const CoreShare& share) {
  const std::size_t i = slot(operand);
  const std::vector<TensorView>& sources = job.operands.sources[i];
  const Buffer* const buffer = plan_.buffers.steps[job.command.step].tiles[i];
  const std::int64_t core = is_shared(job, operand) ? 0 : share.core;
  Cells free;
  if (buffer != nullptr)
    free = memory_.on_core(buffer->memory, job.command.addresses[i], buffer->bytes / buffer->copies, core, 8);
  const Points loaded = points_of(job.frame.box_of(holder_of(job, operand, share), operand, &job.level.tiling));
  std::vector<std::pair<Cells, Points>> held(sources.size());
  // First those whose room the program owes. It gives one of another size than the loops only its share on average.
  for (const bool owed : {true, false}) {
    for (std::size_t source = 0; source < sources.size(); ++source) {
      const TensorView& view = sources[source];
      const bool stays = is_resident(job, view, operand);
      if (owed != (!stays && view.extents == view.space && job.level.holds(operand))) continue;
      if (stays && buffer == nullptr) continue;
      auto& [cells, points] = held[source];
      points = distinct(read_at(view, loaded));
      free.bits = bits_of(view);
      if (owed || free.has(count_of(points) - 1)) {
        cells = free;
        free.first_bit += count_of(points) * free.bits;
      } else if (!stays) {
        const auto operand_key = static_cast<std::int64_t>(i);
        cells = passing({job.command.step, operand_key, static_cast<std::int64_t>(source), job.command.copies[i], core},
                        count_of(points), free.bits);
      }
    }
  }
  return held;
}

Holding Holdings::sums(const TileJob& job, const CoreShare& share, const Tile& piece) {
  constexpr std::size_t kSums = slot(Operand::outputs);
  const Command& command = job.command;
  const Buffer* const buffer = plan_.buffers.steps[command.step].tiles[kSums];
  const std::int64_t bits = job.step.uses[kSums].bits;
  const Points held = points_of(job.frame.box_of(holder_of(job, Operand::outputs, share), Operand::outputs));
  return {buffer != nullptr ? memory_.on_core(buffer->memory, command.addresses[kSums], buffer->bytes / buffer->copies,
                                              share.adder, bits)
                            : passing({command.step, kSums, -1, command.copies[kSums]}, count_of(held), bits),
          packed_offsets(held, points_of(job.frame.box_of(piece, Operand::outputs)))};
}

Holding Holdings::side(const TileJob& job, std::size_t source, const CoreShare& share, const Tile& piece,
                       Points points) {
  const TensorView& view = job.operands.sources[slot(Operand::outputs)][source];
  if (!view.off_chip) return resident(job.stage, view, std::move(points));
  const Points held = distinct(points);
  const PassingKey key{
      job.command.step, slot(Operand::outputs),          static_cast<std::int64_t>(source), job.command.side_copy,
      share.adder,      piece[slot(Loop::filters)].first};
  return {passing(key, count_of(held), view.bits), packed_offsets(held, std::move(points))};
}

Holding Holdings::running_sums(const DataStage& stage, Points points) {
  const StageFrames& frames = stage.frames;
  const Nest& nest = frames.shape.last().nest;
  const Ring ring = ring_of(stage, frames.operands.size() - 1, {nest.groups * (nest.filters + 2)});
  const StepId last = frames.operands.back().step;
  const Buffer* const scratch = plan_.buffers.steps[last].scratch;
  const std::int64_t bits = hardware_.bits.accumulators;
  const std::int64_t elements = ring.axes[0].outer * ring.axes[0].inner * ring.axes[2].outer * ring.axes[2].inner;
  return {scratch != nullptr ? memory_.whole(scratch, bits) : passing({last, -1}, elements, bits),
          ring.offsets(std::move(points))};
}

Cells Holdings::inner_tile(const Buffer& buffer, std::int64_t core, std::int64_t bits) {
  const std::int64_t parts = buffer.copies * (hardware_.memories[buffer.memory].shared ? hardware_.grid.cores() : 1);
  // The last copy, which is the first to be lost if the memory is too small.
  const Bytes bytes = buffer.bytes / parts;
  return memory_.on_core(buffer.memory, buffer.address + (parts - 1) * bytes, bytes, core, bits);
}

void Holdings::forget_before(StepId step) { passing_.erase(passing_.begin(), passing_.lower_bound({step, -1})); }

}  // namespace ledge::machine
