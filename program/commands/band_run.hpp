// One step in one band, as the two ways of running it see it.
#pragma once

#include <cmath>

#include "program/commands/buffer_index.hpp"
#include "program/commands/off_chip_layout.hpp"
#include "program/commands/sequence.hpp"

namespace ledge::machine {

/// Data that flows beside a tile's compute comes in up to this many slices, each used while the next is on its way.
inline constexpr std::int64_t kMostSlices = 64;

/// How far a transfer has come.
struct Progress {
  double owed_bytes = 0;
  Bytes cursor = 0;  ///< In its area, for plain bytes.

  /// Hands out fractions as whole bytes, so that the parts add up to the rounded total.
  Bytes take(double bytes) {
    const Bytes part = checked_round(std::max(owed_bytes + bytes, 0.0));
    owed_bytes += bytes - static_cast<double>(part);
    return part;
  }
};

/// What all parts of a stream share.
struct StreamState {
  const Program& program;
  const Hardware& hardware;
  const StreamOptions options;
  const OffChipLayout layout{program, hardware, options};
  const BufferIndex buffers{program};
  Sequence sequence{};
  std::vector<Progress> progress = std::vector<Progress>(program.transfers.size());
  std::int64_t repeat = 0;

  Progress& progress_of(const Transfer& transfer) { return progress[&transfer - program.transfers.data()]; }

  /// Adds a part of a transfer, without its blocks.
  Command& add_transfer(const Transfer& transfer, Bytes bytes, Rule rule, const Counts& after) {
    const bool stores = transfer.is_store();
    Command& command = sequence.add(stores ? CommandKind::store : CommandKind::load,
                                    stores ? Queue::stores : load_queue(transfer.operand), transfer.step, rule, after);
    command.transfer = &transfer;
    command.bytes = bytes;
    return command;
  }

  /// Adds the next part of one that moves plain bytes.
  Command& add_bytes(const Transfer& transfer, Bytes bytes, Rule rule, const Counts& after) {
    Command& command = add_transfer(transfer, bytes, rule, after);
    command.blocks.push_back(next_bytes(layout.of(transfer).in_repeat(repeat), bytes, progress_of(transfer).cursor));
    return command;
  }
};

struct BandRun {
  StepId step = 0;
  const Band* band = nullptr;
  std::int64_t number = 0;  ///< In its stage.
  std::int64_t index = 0;   ///< Among the equal bands that `band` stands for.
  Rule rule = Rule::memory_stall;
  Counts start{};  ///< What must have ended before any of it starts.

  void mark(const Tile& tile, std::int64_t slice, std::int64_t slices, Command& command) const {
    command.band = band;
    command.band_number = number;
    command.tile = tile;
    command.slice = slice;
    command.slices = slices;
  }
};

}  // namespace ledge::machine
