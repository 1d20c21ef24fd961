// How a step's loops run: band by band, tile by tile at each level of memory, and fold by fold on the array.
#pragma once

#include <optional>

#include "configs/hardware.hpp"
#include "program/ids.hpp"
#include "support/loops.hpp"

namespace ledge {

/// What a step computes in each of `count` bands. A step that runs whole has one band.
struct Band {
  std::int64_t count = 1;
  Nest nest;              ///< With the halo that later steps need. It is never transposed, and may have no rows.
  Range transfers;        ///< Into `Program::transfers`: those that run beside the compute, for all `count` bands.
  std::int32_t box = -1;  ///< Into `Program::boxes`: which bands they are. Without one, they follow one another.
};

/// Stands for the halo that the kernel needs.
inline constexpr std::int32_t kKernelHalo = -1;

/// The loops that share each tile among the grid's rows of cores and among its columns.
using Spread = std::array<Loop, 2>;

/// For a step whose folds are dealt out to the cores instead.
inline constexpr std::optional<Spread> kNoSpread;

/// How loops are cut into tiles, in time and over the cores. Tiles need not divide their loops.
struct Tiling {
  ByLoop<std::int64_t> tile{};  ///< 0 is the whole loop.
  LoopOrder order = kLoops;
  std::optional<Spread> spread = Spread{Loop::filters, Loop::filters};
  /// Whether every core gets a part. If not, as few are used as finish the tile in the same time.
  bool uses_every_core = false;
  /// Whether an operand's tiles stay until their last use, so that each is loaded once.
  ByOperand<bool> hold{};
  /// Whether an operand's buffer has no spare copy for the next tile.
  ByOperand<bool> single_buffer{};
  bool reloads = false;        ///< Whether every tile loads its inputs and weights, changed or not.
  bool loads_skipped = false;  ///< Whether tiles load the inputs that a stride skips.
  /// Input rows and columns that a tile loads past those that its strides step over.
  std::array<std::int32_t, 2> halo{kKernelHalo, kKernelHalo};

  /// Among how many cores a loop is shared.
  std::int64_t ways(Loop loop, const Grid& grid) const {
    if (!spread) return 1;
    return ((*spread)[0] == loop ? grid.rows : 1) * ((*spread)[1] == loop ? grid.columns : 1);
  }

  bool operator==(const Tiling&) const = default;
};

/// Among how many instances of a memory each loop is shared, along the array's rows and along its columns.
struct Split {
  std::array<ByLoop<std::int32_t>, 2> sides{{{1, 1, 1, 1, 1, 1, 1, 1}, {1, 1, 1, 1, 1, 1, 1, 1}}};

  std::int64_t ways(Loop loop) const { return std::int64_t{sides[0][slot(loop)]} * sides[1][slot(loop)]; }

  bool operator==(const Split&) const = default;
};

/// In `Level::memories`, for an operand that goes straight on to the next level.
inline constexpr MemoryId kPassesBy = -1;

/// As `Level::memory_level`: the array's cells, which hold nothing. A step has it only if a mapping lays them out.
inline constexpr std::int64_t kCellLevel = 0;

/// The loops that fill the memories of one level from those further out. They cut what one instance of the level
/// before holds into tiles, and split each tile among this level's instances. Past a step's first level, only the sizes
/// and the order of `tiling` count.
struct Level {
  std::int64_t memory_level = 1;  ///< As `Memory::level`.
  Tiling tiling;
  ByOperand<MemoryId> memories{kPassesBy, kPassesBy, kPassesBy};
  Split split;

  bool holds(Operand operand) const { return memories[slot(operand)] != kPassesBy; }

  bool operator==(const Level&) const = default;
};

/// Those of the memories, the cells, and a first one that holds nothing where the outermost memory has instances.
inline constexpr std::size_t kMostLevels = kMostMemoryLevels + 2;

/// A step's first level, with the memories that are outermost and have one instance.
Level first_level(const Hardware& hardware, const Tiling& tiling);

/// Which folds are dealt out to the cores in turn, where no loop is spread over them.
enum class DealtFolds : std::uint8_t { none, column_folds, all };

/// What the commands cost that drive an array. Each streams part of a fold.
struct Commands {
  bool within_row = false;   ///< Whether one ends with its row of outputs.
  std::int64_t longest = 0;  ///< Positions that one streams; 0 is any number.
  double shortest_cycles = 0;
  double overhead_cycles = 0;  ///< After each.

  bool operator==(const Commands&) const = default;
};

/// The innermost level: how one core runs its share of a tile. The loops on a side are flattened, and cut into folds
/// of the side's length. The loops in none of the sets repeat each fold.
struct ArrayLoops {
  bool on_array = false;  ///< If not, the columns are the vector lanes, and there is one row.
  LoopSet on_rows;
  LoopSet on_columns;
  LoopSet streamed;
  DealtFolds dealt = DealtFolds::none;
  bool keeps_sums = false;  ///< Whether sums stay in the lanes from one row fold to the next.
  // In cycles.
  std::int32_t fold_overhead = 0;   ///< Of each fold, that stream nothing: loading, filling and draining.
  std::int32_t shortest_fold = 0;   ///< Where folds run back to back: loading or draining, behind the next fold.
  std::int32_t fill_cycles = 0;     ///< Likewise: the skew across the array, which only the last fold shows.
  std::int32_t untimed_cycles = 0;  ///< Of the whole step, that are left out of its count.
  double tile_issue_cycles = 0;     ///< That the host takes over each tile, while the array runs the one before.
  double start_cycles = 0;          ///< That it takes over the step, with nothing running.
  Commands commands;
  double density = 1;       ///< The share of the reduction that the array runs, where it skips zero weights.
  std::int32_t passes = 1;  ///< How often the lanes go over each element, as softmax and the norms do.
  /// Among how many instances of the innermost memory the rows and the columns are divided. Each folds on its own part.
  std::array<std::int32_t, 2> parts{1, 1};

  LoopSet repeated() const { return ~(on_rows | on_columns | streamed); }
  /// Whether the elements run through the lanes as one stream, which goes on from one tile into the next.
  bool flat() const { return on_columns == kAllLoops; }
  /// Whether each cell adds up an output of its own.
  bool sums_in_place() const { return ((on_rows | on_columns) & kReductionLoops).empty(); }

  bool operator==(const ArrayLoops&) const = default;
};

/// How the arithmetic uses one operand.
struct OperandUse {
  double share = 0;              ///< Elements for each one that the loops name: 2 for the inputs of an addition.
  std::int64_t bits = 8;         ///< Of an element in a tile on chip; for outputs, of a partial sum.
  std::int64_t stored_bits = 8;  ///< Of an element of the tensor itself, off chip or kept.

  bool operator==(const OperandUse&) const = default;
};

/// A product on the array, in one dataflow.
ArrayLoops loops_on_array(const Array& array, DataflowLoops flow);
inline ArrayLoops loops_on_array(const Array& array) { return loops_on_array(array, array.flow()); }

inline constexpr ArrayLoops kFlatOnLanes{.on_columns = kAllLoops};

}  // namespace ledge
