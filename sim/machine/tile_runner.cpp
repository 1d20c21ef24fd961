#include "sim/machine/tile_runner.hpp"

#include <algorithm>

#include "program/slots.hpp"
#include "program/window.hpp"
#include "sim/run_watch.hpp"

namespace ledge::machine {
namespace {

constexpr std::array kAxes{Loop::rows, Loop::columns};

/// A part of the share.
struct Piece {
  Sizes first{};
  Sizes sizes{};
};

/// How far apart in the input the steps of a loop over outputs or taps lie.
std::int64_t pitch_of(const Nest& nest, Loop loop) {
  return ByLoop<std::int64_t>{
      0, 0, nest.row_stride, nest.column_stride, 0, 0, nest.row_dilation, nest.column_dilation}[slot(loop)];
}

std::int64_t window_length(const Sizes& sizes, const Nest& nest, Loop axis, bool solid) {
  const std::int64_t reach = (sizes[slot(kernel_of(axis))] - 1) * pitch_of(nest, kernel_of(axis)) + 1;
  const std::int64_t stride = pitch_of(nest, axis);
  return (sizes[slot(axis)] - 1) * (solid ? stride : std::min(stride, reach)) + reach;
}

bool same_in(const Piece& a, const Piece& b, LoopSet loops) {
  for (const Loop loop : loops) {
    if (a.first[slot(loop)] != b.first[slot(loop)]) return false;
  }
  return true;
}

class TileRunner {
 public:
  TileRunner(const TileShare& share, const Step& step, std::span<const Level> levels, const Hardware& hardware,
             FoldRunner& array)
      : share_(share), nest_(share.band->nest), step_(step), levels_(levels), hardware_(hardware), array_(array) {
    for (std::size_t id = 0; id < hardware.memories.size(); ++id) {
      const double rate = hardware.memories[id].bytes_per_cycle(hardware.clock_hz);
      cycles_per_byte_[id] = rate > 0 ? (hardware.memories[id].shared ? share.cores : 1) / rate : 0;
    }
    ways_[0].fill(1);
  }

  TileRun run() {
    descend(1, {.sizes = share_.sizes});
    // What came in ahead of the first piece kept its memory busy during the tile before.
    for (std::size_t id = 0; id < hardware_.memories.size(); ++id) {
      if (std::ranges::count(levels_[0].memories, id) == 0) now_ = std::max(now_, busy_[id]);
    }
    run_.held_cycles = now_ - run_.array_cycles;
    run_.ramp_cycles = array_.ramp_cycles();
    return run_;
  }

 private:
  /// One operand's buffer at one level.
  struct Buffer {
    bool filled = false;
    Piece piece;
    double spare_since = 0;             ///< When the array left the tile before, whose copy takes the next one.
    std::array<double, 2> busy_then{};  ///< As `busy_around`.
  };

  /// Cuts what one instance of the level before holds into this level's tiles.
  void descend(std::size_t level, const Piece& whole) {
    if (level == levels_.size()) return compute(whole);
    const Level& cuts = levels_[level];
    Sizes offset{};
    for (bool more = true; more;) {
      Piece piece;
      for (const Loop loop : kLoops) {
        const std::size_t i = slot(loop);
        const std::int64_t left = whole.sizes[i] - offset[i];
        const std::int64_t tile = cuts.tiling.tile[i] == 0 ? left : std::min(cuts.tiling.tile[i], left);
        const std::int64_t ways = cuts.split.ways(loop);
        piece.first[i] = whole.first[i] + offset[i];
        piece.sizes[i] = ways == 1 ? tile : ceil_div(tile, ways);
        // The last instance in use may have less than a whole piece.
        ways_[level][i] = ways == 1 ? 1 : static_cast<double>(tile) / static_cast<double>(piece.sizes[i]);
      }
      pieces_[level] = piece.sizes;
      fill_buffers(level, piece);
      descend(level + 1, piece);
      more = false;
      for (auto loop = cuts.tiling.order.rbegin(); loop != cuts.tiling.order.rend() && !more; ++loop) {
        const std::size_t i = slot(*loop);
        offset[i] += cuts.tiling.tile[i];
        more = cuts.tiling.tile[i] > 0 && offset[i] < whole.sizes[i];
        if (!more) offset[i] = 0;
      }
    }
    fold_is_open_ = false;
  }

  /// Buffers with a spare copy were filled while the array worked. It stands still while the others are.
  void fill_buffers(std::size_t level, const Piece& piece) {
    double ready = now_;
    for (const bool spare : {true, false}) {
      ByOperand<bool> moved{};
      for (const Operand operand : kOperands) {
        const std::size_t i = slot(operand);
        if (!levels_[level].holds(operand) || step_.uses[i].share == 0 || has_spare(level, operand) != spare) continue;
        const Buffer& buffer = buffers_[level][i];
        moved[i] = !buffer.filled || !same_in(buffer.piece, piece, loops_indexing(operand));
        if (!moved[i] || (!buffer.filled && left_by_last_tile(operand, level))) continue;
        const double cycles = fill(level, operand, piece);
        if (!spare) ready += cycles;
        if (spare && buffer.filled) now_ = std::max(now_, arrival(level, operand));
      }
      for (const Operand operand : kOperands) {
        if (moved[slot(operand)]) buffers_[level][slot(operand)] = {true, piece, now_, busy_around(level, operand)};
      }
    }
    now_ = std::max(now_, ready);
  }

  bool slides(std::size_t level, Operand operand) const {
    return operand == Operand::inputs && hardware_.memories[levels_[level].memories[slot(operand)]].sliding_window;
  }

  bool has_spare(std::size_t level, Operand operand) const {
    return hardware_.memories[levels_[level].memories[slot(operand)]].buffers > 1 || slides(level, operand);
  }

  /// Of the memory that fills a buffer, and of its own.
  std::array<double, 2> busy_around(std::size_t level, Operand operand) const {
    const MemoryId source = memory_before(level, operand);
    return {source == kOffChip ? 0 : busy_[source], busy_[levels_[level].memories[slot(operand)]]};
  }

  /// Since the spare copy came free, each of the two memories has had this fill to do, and all else that it served.
  double arrival(std::size_t level, Operand operand) const {
    const Buffer& buffer = buffers_[level][slot(operand)];
    const std::array<double, 2> busy = busy_around(level, operand);
    return buffer.spare_since + std::max(busy[0] - buffer.busy_then[0], busy[1] - buffer.busy_then[1]);
  }

  /// Whether the buffer holds all of an operand's tile, and that has not changed.
  bool left_by_last_tile(Operand operand, std::size_t level) const {
    if (share_.fresh[slot(operand)]) return false;
    for (std::size_t at = 1; at <= level; ++at) {
      for (const Loop loop : loops_indexing(operand)) {
        const std::int64_t tile = levels_[at].tiling.tile[slot(loop)];
        if (tile > 0 && tile < (at == 1 ? share_.sizes : pieces_[at - 1])[slot(loop)]) return false;
      }
    }
    return true;
  }

  /// Returns the cycles of the slower of the two memories.
  double fill(std::size_t level, Operand operand, const Piece& piece) {
    const MemoryId id = levels_[level].memories[slot(operand)];
    const Memory& memory = hardware_.memories[id];
    const Buffer& buffer = buffers_[level][slot(operand)];
    double elements = volume(piece.sizes, loops_indexing(operand));
    if (operand == Operand::inputs) {
      elements = inputs_under(piece.sizes, nest_, slides(level, operand)) * share_.unpadded_inputs;
      if (slides(level, operand) && buffer.filled) elements *= new_share_of_window(buffer.piece, piece);
    }
    const auto [sending, taking] = move(level, operand, elements * step_.uses[slot(operand)].share, piece);
    const double taking_cycles = taking * cycles_per_byte_[id] / (memory.shared ? share_.sharers[slot(operand)] : 1);
    busy_[id] += taking_cycles;
    return std::max(sending, taking_cycles);
  }

  /// A window that moves along one axis keeps what it still covers.
  double new_share_of_window(const Piece& before, const Piece& piece) const {
    for (const Loop axis : kAxes) {
      const Loop kernel = kernel_of(axis);
      if (!same_in(before, piece, loops_indexing(Operand::inputs) & ~LoopSet{axis, kernel})) continue;
      const auto start = [&](const Piece& of) {
        return of.first[slot(axis)] * pitch_of(nest_, axis) + of.first[slot(kernel)] * pitch_of(nest_, kernel);
      };
      const std::int64_t length = window_length(piece.sizes, nest_, axis, true);
      const std::int64_t kept = start(before) + window_length(before.sizes, nest_, axis, true) - start(piece);
      if (start(piece) > start(before) && kept > 0)
        return static_cast<double>(std::max<std::int64_t>(length - kept, 0)) / static_cast<double>(length);
    }
    return 1;
  }

  /// Books what each instance of `level` takes to the memory before it. Returns the cycles of that memory, and the
  /// bytes of one instance.
  std::pair<double, double> move(std::size_t level, Operand operand, double elements, const Piece& piece) {
    const std::size_t i = slot(operand);
    // Sums go out, and those that were begun earlier come back first.
    const bool resumes = i == kOut && (share_.resumes_sums || !same_in(piece, {}, kReductionLoops));
    const double bytes = elements * static_cast<double>(step_.uses[i].bits) / 8 * (resumes ? 2 : 1);
    const std::optional<std::size_t> source = level_before(level, operand);
    if (!source) return {0, bytes};
    double takers = 1;
    for (std::size_t at = *source + 1; at <= std::min(level, levels_.size() - 1); ++at) takers *= distinct(at, operand);
    if (*source == 0 && i == kOut) run_.sums_written += elements * takers;
    const MemoryId id = levels_[*source].memories[i];
    // One read of a shared memory fills the buffers of all cores that want it.
    if (level < levels_.size() && hardware_.memories[id].shared) takers /= share_.sharers[i];
    if (*source == 0) run_.bytes[i] += bytes * takers;
    busy_[id] += bytes * takers * cycles_per_byte_[id];
    return {bytes * takers * cycles_per_byte_[id], bytes};
  }

  /// How many of a level's instances want different elements. One read serves all that want the same.
  double distinct(std::size_t level, Operand operand) {
    double count = 1;
    for (const Loop loop : loops_indexing(operand)) count *= ways_[level][slot(loop)];
    if (operand != Operand::inputs) return count;
    for (const Loop axis : kAxes) count *= share_of_distinct_windows(level, axis);
    return count;
  }

  /// Instances that differ in an axis and in its kernel may start at the same input, if one bus reaches both.
  double share_of_distinct_windows(std::size_t level, Loop axis) {
    const std::size_t outputs = slot(axis);
    const std::size_t taps = slot(kernel_of(axis));
    if (ways_[level][outputs] == 1 || ways_[level][taps] == 1) return 1;
    const auto on_one_side = [&](const auto& side) { return side[outputs] > 1 && side[taps] > 1; };
    if (!hardware_.array.multicasts_diagonally && std::ranges::none_of(levels_[level].split.sides, on_one_side))
      return 1;
    const std::array<std::int64_t, 4> lattice{checked_round(ways_[level][outputs]), checked_round(ways_[level][taps]),
                                              pieces_[level][outputs] * pitch_of(nest_, axis),
                                              pieces_[level][taps] * pitch_of(nest_, kernel_of(axis))};
    auto& [known, share] = distinct_windows_[axis == Loop::rows ? 0 : 1];
    if (lattice == known) return share;
    std::vector<std::int64_t> starts;
    for (std::int64_t i = 0; i < lattice[0]; ++i) {
      for (std::int64_t j = 0; j < lattice[1]; ++j) starts.push_back(i * lattice[2] + j * lattice[3]);
    }
    std::ranges::sort(starts);
    const auto different = std::unique(starts.begin(), starts.end()) - starts.begin();
    known = lattice;
    return share = static_cast<double>(different) / static_cast<double>(starts.size());
  }

  void compute(const Piece& piece) {
    if (++computed_ % kPiecesBetweenPolls == 0) RunWatch::poll();
    const FoldRun folds = array_.run(piece.sizes, fold_is_open_ && same_in(last_, piece, ~step_.array.streamed));
    fold_is_open_ = true;
    last_ = piece;
    const std::array<double, kMostMemories> before = busy_;
    for (const Operand operand : kOperands) move(levels_.size(), operand, folds.elements[slot(operand)], piece);
    double cycles = folds.cycles;
    // The first level's memories also serve the DMA, so the core times them itself.
    for (const Operand operand : kOperands) {
      if (level_before(levels_.size(), operand).value_or(0) == 0) continue;
      const MemoryId id = memory_before(levels_.size(), operand);
      cycles = std::max(cycles, busy_[id] - before[id]);
    }
    run_.array_cycles += folds.cycles;
    now_ += cycles;
  }

  std::optional<std::size_t> level_before(std::size_t level, Operand operand) const {
    while (level-- > 0) {
      if (levels_[level].holds(operand)) return level;
    }
    return std::nullopt;
  }

  MemoryId memory_before(std::size_t level, Operand operand) const {
    const std::optional<std::size_t> found = level_before(level, operand);
    return found ? levels_[*found].memories[slot(operand)] : kOffChip;
  }

  static constexpr std::int64_t kPiecesBetweenPolls = 1 << 16;

  const TileShare& share_;
  const Nest& nest_;
  const Step& step_;
  std::span<const Level> levels_;
  const Hardware& hardware_;
  FoldRunner& array_;
  TileRun run_;
  double now_ = 0;
  std::array<double, kMostMemories> cycles_per_byte_{};
  std::array<double, kMostMemories> busy_{};  ///< The cycles of work that one instance of each has done.
  // By level.
  std::array<ByLoop<double>, kMostLevels> ways_;
  std::array<Sizes, kMostLevels> pieces_;
  std::vector<ByOperand<Buffer>> buffers_{levels_.size() > 1 ? levels_.size() : 0};
  std::array<std::pair<std::array<std::int64_t, 4>, double>, 2> distinct_windows_{};
  Piece last_;
  bool fold_is_open_ = false;
  std::int64_t computed_ = 0;
};

}  // namespace

double inputs_under(const Sizes& sizes, const Nest& nest, bool solid) {
  double inputs = volume(sizes, {Loop::batch, Loop::groups, Loop::channels});
  for (const Loop axis : kAxes) inputs *= static_cast<double>(window_length(sizes, nest, axis, solid));
  return inputs;
}

TileRun run_tile(const TileShare& share, const Step& step, std::span<const Level> levels, const Hardware& hardware,
                 FoldRunner& array) {
  return TileRunner(share, step, levels, hardware, array).run();
}

}  // namespace ledge::machine
