#include "sim/data/transfers.hpp"

#include <utility>

namespace ledge::machine {
namespace {

template <typename Visit>
void for_each_place(const Block& block, std::size_t axes, std::int64_t place, const Visit& visit) {
  while (axes > 1 && block.axes[axes - 1].count == 1) --axes;
  const std::int64_t count = block.axes[axes - 1].count;
  const std::int64_t pitch = block.axes[axes - 1].pitch_bits / block.element_bits;
  for (std::int64_t i = 0; i < count; ++i, place += pitch) {
    if (axes > 1) {
      for_each_place(block, axes - 1, place, visit);
    } else {
      visit(place);
    }
  }
}

}  // namespace

template <typename Visit>
void Transfers::for_each_in(const Area& area, std::int64_t bits, const Command& command, std::span<std::byte> elements,
                            const Visit& visit) {
  if (std::ssize(link_) < area.bytes * 8 / bits) link_.resize(area.bytes * 8 / bits);
  Cells cells = Cells::over(elements, bits);
  for (const Block& block : command.blocks) {
    const std::int64_t past = block.first_bit - area.address * 8;
    std::int64_t count = 0;
    if (past >= 0 && past < area.bytes * 8)
      for_each_place(block, block.axes.size(), past / bits,
                     [&](std::int64_t index) { visit(cells, count++, link_[index]); });
    cells.first_bit += block.elements() * block.element_bits;
  }
}

template <typename Place>
void Transfers::deliver(const Area& area, std::int64_t bits, const Command& command, const Place& place) {
  if (arrived_.empty()) return place();
  for_each_in(area, bits, command, arrived_,
              [](const Cells& cells, std::int64_t i, std::uint32_t& value) { value = cells.get(i); });
  place();
  for_each_in(area, bits, command, arrived_,
              [](const Cells& /*cells*/, std::int64_t /*i*/, std::uint32_t& value) { value = 0; });
}

void Transfers::put(const Holding& holding, const Offsets& flat) const {
  const Cells cells = holding.cells;
  const std::uint32_t* const link = arrived_.empty() ? nullptr : link_.data();
  for_each_element(holding.offsets, flat, [&](std::size_t /*i*/, std::int64_t at, std::int64_t index) {
    if (index >= 0) cells.set(at, link == nullptr ? 0 : link[index]);
  });
}

const Tile& Transfers::moved_tile(const TileJob& job) const {
  return job.level.holds(job.command.transfer->operand) ? job.command.tile : job.part;
}

void Transfers::load_cached(const Command& command) {
  const DataStage& stage = *chip_.plan.steps[command.step].stage;
  const TensorView& view =
      stage.frames.operands[stage.frames.member_at(command.step)].sources[slot(Operand::weights)][0];
  const Cells arrived = Cells::over(arrived_, view.bits);
  const Cells kept = chip_.holdings.resident(stage, view, {}).cells;
  for (std::int64_t i = 0; i < elements_of(view.extents); ++i) kept.set(i, arrived.get(i));
}

void Transfers::load_sources(const TileJob& job, Operand operand) {
  const std::vector<TensorView>& sources = job.operands.sources[slot(operand)];
  const Tile& tile = moved_tile(job);
  std::vector<CoreShare> shares = chip_.holdings.shares_of(job, tile);
  if (chip_.holdings.is_shared(job, operand)) shares.resize(1);
  for (std::size_t source = 0; source < sources.size(); ++source) {
    const TensorView& view = sources[source];
    const bool stays = chip_.holdings.is_resident(job, view, operand);
    // Held weights that come again overwrite only themselves.
    if (!view.off_chip || (stays && arrived_.empty())) continue;
    deliver(chip_.layout.of(view, operand), view.bits, job.command, [&] {
      if (stays) {
        const Points points = read_at(view, points_of(job.frame.box_of(tile, operand)));
        return put(chip_.holdings.resident(job.stage, view, points), flat_offsets(view, points));
      }
      for (const CoreShare& share : shares) {
        const auto [cells, held] = std::move(chip_.holdings.tile_buffer(job, operand, share)[source]);
        put({cells, packed_offsets(held, held)}, flat_offsets(view, held));
      }
    });
  }
}

void Transfers::load_sides(const TileJob& job) {
  const std::vector<TensorView>& sides = job.operands.sources[slot(Operand::outputs)];
  for (std::size_t source = 0; source < sides.size(); ++source) {
    const TensorView& view = sides[source];
    if (!view.off_chip) continue;
    deliver(chip_.layout.of(view.tensor), view.bits, job.command, [&] {
      for (const CoreShare& share : chip_.holdings.shares_of(job, job.part)) {
        job.frame.for_each_result(share.part, [&](const Tile& piece, const Box& box) {
          const Points points = read_at(view, points_of(box));
          put(chip_.holdings.side(job, source, share, piece, points), flat_offsets(view, points));
        });
      }
    });
  }
}

void Transfers::load(const Command& command, std::span<const std::byte> elements) {
  if (command.repeats_sums) return;
  arrived_.assign(elements.begin(), elements.end());
  const Transfer& transfer = *command.transfer;
  if (transfer.timing == Timing::first_inference) return load_cached(command);
  const TileJob job(chip_.program, chip_.plan, command);
  if (transfer.cargo == Cargo::operand) return load_sources(job, transfer.operand);
  if (transfer.cargo == Cargo::side_inputs) return load_sides(job);
  deliver(chip_.layout.of(command.step, StepArea::partial_sums), transfer.bits, command, [&] {
    for (const CoreShare& share : chip_.holdings.shares_of(job, moved_tile(job))) {
      if (share.core == share.adder) put(chip_.holdings.sums(job, share, share.part), chip_.flat_sums(job, share.part));
    }
  });
}

void Transfers::store(const Command& command, std::span<std::byte> elements) {
  if (command.repeats_sums) return;
  const TileJob job(chip_.program, chip_.plan, command);
  const TensorView& result = job.operands.result;
  const bool unfinished = command.transfer->cargo == Cargo::partial_sums;
  const Area& area =
      unfinished ? chip_.layout.of(command.step, StepArea::partial_sums) : chip_.layout.of(result.tensor);
  const std::int64_t bits = unfinished ? command.transfer->bits : result.bits;
  if (std::ssize(link_) < area.bytes * 8 / bits) link_.resize(area.bytes * 8 / bits);
  for (const CoreShare& share : chip_.holdings.shares_of(job, moved_tile(job))) {
    if (share.core != share.adder) continue;
    if (unfinished) {
      const Holding sums = chip_.holdings.sums(job, share, share.part);
      for_each_element(sums.offsets, chip_.flat_sums(job, share.part),
                       [&](std::size_t /*i*/, std::int64_t at, std::int64_t flat) {
                         link_[flat] = chip_.read_sum(command.step, sums.cells, at, flat);
                       });
      continue;
    }
    job.frame.for_each_result(share.part, [&](const Tile& piece, const Box& box) {
      const Reading reading = chip_.reading_of(chip_.holdings.sums(job, share, piece), result, Operand::outputs,
                                               written_at(result, points_of(box)));
      std::vector<float> values(count_of(reading.flat));
      chip_.read(command.step, reading, values);
      for_each_element(reading.flat, reading.flat, [&](std::size_t i, std::int64_t flat, std::int64_t /*same*/) {
        if (flat >= 0) link_[flat] = static_cast<std::uint32_t>(values[i]);
      });
    });
  }
  for_each_in(area, bits, command, elements,
              [](const Cells& cells, std::int64_t i, std::uint32_t& value) { cells.set(i, std::exchange(value, 0)); });
}

}  // namespace ledge::machine
