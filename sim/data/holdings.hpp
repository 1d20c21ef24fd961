// Where on the chip the elements lie that a command names.
#pragma once

#include "program/commands/command.hpp"
#include "sim/data/cells.hpp"
#include "sim/data/plan.hpp"
#include "sim/data/points.hpp"

namespace ledge::machine {

/// A command of a tile, with what follows from it.
struct TileJob {
  TileJob(const Program& program, const DataPlan& plan, const Command& own);

  const Command& command;
  const Step& step;
  const DataStage& stage;
  const std::size_t member;
  const StepOperands& operands;
  const Level& level;  ///< The outermost.
  const Frame frame;
  const Tile part;  ///< Of the tile, in this slice.
};

/// One core's share of a tile.
struct CoreShare {
  std::int64_t core = 0;
  Tile tile;
  Tile part;  ///< What of that is in the slice.
  /// The core that adds up its sums: the first of those that share a reduction.
  std::int64_t adder = 0;
};

struct Holding {
  Cells cells;
  Offsets offsets;
};

class Holdings {
 public:
  Holdings(const Program& program, const Hardware& hardware, const DataPlan& plan);

  /// Those that have any work in `part`.
  std::vector<CoreShare> shares_of(const TileJob& job, const Tile& part) const;
  /// Whether all cores find the operand's tile in one place.
  bool is_shared(const TileJob& job, Operand operand) const;
  /// The width of a source on chip.
  std::int64_t bits_of(const TensorView& view) const;

  /// Whether the tensor has a buffer of its own, which the array reads.
  bool is_resident(const TileJob& job, const TensorView& view, Operand operand) const;
  /// Some of the tensor's own points in that buffer, which may be for a band of it.
  Holding resident(const DataStage& stage, const TensorView& view, Points points);

  /// The copy of the tile's buffer that the command names, by source: its cells, and the tensor's points that they
  /// hold. A resident source has cells only where each core takes a copy of it.
  std::vector<std::pair<Cells, Points>> tile_buffer(const TileJob& job, Operand operand, const CoreShare& share);
  /// The sums of `piece`, in the copy of the outputs' buffer. Finished results take the places of their sums.
  Holding sums(const TileJob& job, const CoreShare& share, const Tile& piece);
  /// What a rider reads beside the outputs of `piece`, which are at `points`.
  Holding side(const TileJob& job, std::size_t source, const CoreShare& share, const Tile& piece, Points points);
  /// A running softmax's sums, with each row's highest exponent and total behind those of each group.
  Holding running_sums(const DataStage& stage, Points points);

  Cells inner_tile(const Buffer& buffer, std::int64_t core, std::int64_t bits);
  /// Drops what was on its way to the array for the steps before this one.
  void forget_before(StepId step);

 private:
  /// Step, operand, source, copy, core and first filter.
  using PassingKey = std::array<std::int64_t, 6>;

  /// Stands for the wires and queues through which data reaches the array without a buffer in the outermost memories.
  Cells passing(const PassingKey& key, std::int64_t elements, std::int64_t bits);
  const Tile& holder_of(const TileJob& job, Operand operand, const CoreShare& share) const;
  Ring ring_of(const DataStage& stage, std::size_t member, const Extents& extents) const;

  const Program& program_;
  const Hardware& hardware_;
  const DataPlan& plan_;
  ChipMemory memory_;
  std::map<PassingKey, std::shared_ptr<std::vector<std::byte>>> passing_;
};

}  // namespace ledge::machine
