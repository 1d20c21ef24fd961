#include "sim/machine/fold_runner.hpp"

#include <algorithm>
#include <cmath>

namespace ledge::machine {
namespace {

/// A length such as 96 x 1/3 must not spill into one more fold.
constexpr double kRoundingError = 1e-9;

}  // namespace

double volume(const Sizes& sizes, LoopSet loops) {
  double product = 1;
  for (const Loop loop : loops) product *= static_cast<double>(sizes[slot(loop)]);
  return product;
}

FoldRunner::FoldRunner(const Step& step, const Nest& nest, const Hardware& hardware, std::int64_t core)
    : step_(step),
      array_(step.array),
      line_(nest.columns > 1 ? Loop::columns : Loop::rows),
      rows_(array_.on_array ? static_cast<double>(hardware.array.rows) / array_.parts[0] : 1),
      columns_(array_.on_array ? static_cast<double>(hardware.array.columns) / array_.parts[1]
                               : static_cast<double>(hardware.array.vector_lanes)),
      core_(core),
      cores_(hardware.grid.cores()) {}

/// Zero weights that the array skips take no place among the channels.
double FoldRunner::length(const Sizes& piece, LoopSet loops) const {
  return volume(piece, loops) * (loops.has(Loop::channels) ? array_.density : 1);
}

FoldRunner::Side FoldRunner::fold(const Sizes& piece, LoopSet loops, double cells) const {
  const double all = length(piece, loops);
  const double full = std::floor(all / cells + kRoundingError);
  const double rest = all - full * cells;
  return {{{full, cells}, {rest > kRoundingError * cells ? 1.0 : 0.0, rest}}};
}

double FoldRunner::command_cycles(const Sizes& piece) const {
  const Commands& commands = array_.commands;
  const double all = length(piece, array_.streamed);
  const double lines = commands.within_row ? volume(piece, array_.streamed & ~LoopSet{line_}) : 1;
  const double line = all / lines;
  const auto command = [&](double positions) {
    return positions <= 0 ? 0 : std::max(positions, commands.shortest_cycles) + commands.overhead_cycles;
  };
  if (commands.longest == 0) return lines * command(line);
  const auto longest = static_cast<double>(commands.longest);
  return lines * (std::floor(line / longest) * command(longest) + command(std::fmod(line, longest)));
}

double FoldRunner::own_folds(double row_folds, double column_folds, double repeats) const {
  const auto turns = [this](double folds) {
    return std::max(0.0, std::ceil((folds - static_cast<double>(core_)) / static_cast<double>(cores_)));
  };
  switch (array_.dealt) {
    case DealtFolds::column_folds: return row_folds * turns(column_folds) * repeats;
    case DealtFolds::all: return turns(row_folds * column_folds * repeats);
    case DealtFolds::none: break;
  }
  return row_folds * column_folds * repeats;
}

/// Each fold fetches the elements that its cells need, and cells that need the same one share it.
double FoldRunner::elements(const Sizes& piece, Operand operand, const Side& rows, const Side& columns) const {
  const LoopSet indexing = loops_indexing(operand);
  const auto along = [&](const Side& side, LoopSet loops) {
    if (!array_.on_array || (operand == Operand::outputs && array_.keeps_sums)) return volume(piece, loops & indexing);
    const double sharers = volume(piece, loops & ~indexing);
    if (sharers == 1) return volume(piece, loops);
    double fetched = 0;
    for (const Folds& folds : side) fetched += folds.count * std::max(1.0, folds.cells / sharers);
    return fetched;
  };
  return along(rows, array_.on_rows) * along(columns, array_.on_columns) * volume(piece, array_.streamed & indexing) *
         volume(piece, array_.repeated()) * step_.uses[slot(operand)].share;
}

/// The lanes take the elements as one stream, which the next piece carries on.
FoldRun FoldRunner::run_on_lanes(const Sizes& piece) const {
  const double sharers = array_.dealt == DealtFolds::none ? 1 : static_cast<double>(cores_);
  const double results = std::max(step_.uses[slot(Operand::outputs)].share, 1.0);
  FoldRun run{volume(piece, kAllLoops) * results * array_.passes / (columns_ * sharers)};
  for (const Operand operand : kOperands)
    run.elements[slot(operand)] = volume(piece, loops_indexing(operand)) * step_.uses[slot(operand)].share / sharers;
  return run;
}

/// The controller issues the next piece while this one runs, and is never more than one ahead.
double FoldRunner::paced(double cycles) {
  const double issue = array_.tile_issue_cycles;
  const double taken = std::max(cycles, issue - issued_ahead_cycles_);
  issued_ahead_cycles_ = std::min(issued_ahead_cycles_ + taken - issue, issue);
  return taken;
}

FoldRun FoldRunner::run(const Sizes& piece, bool same_fold) {
  if (volume(piece, kAllLoops) == 0) return {};
  if (array_.flat()) {
    FoldRun run = run_on_lanes(piece);
    run.cycles = paced(run.cycles);
    return run;
  }
  const Side rows = fold(piece, array_.on_rows, rows_);
  const Side columns = fold(piece, array_.on_columns, columns_);
  const double row_folds = rows[0].count + rows[1].count;
  const double column_folds = columns[0].count + columns[1].count;
  const double repeats = length(piece, array_.repeated());
  const double folds = own_folds(row_folds, column_folds, repeats);

  // The next fold's operand shifts in meanwhile, and a fold that streams for less time waits for it.
  const auto slot_of = [this](double streaming) { return std::max<double>(streaming, array_.shortest_fold); };
  const bool stays = same_fold && folds == 1 && array_.fold_overhead + array_.shortest_fold > 0;
  const double before = stays ? last_fold_cycles_ : 0;
  last_fold_cycles_ = before + command_cycles(piece);
  FoldRun run{stays ? slot_of(last_fold_cycles_) - slot_of(before)
                    : paced(folds * (slot_of(last_fold_cycles_) + array_.fold_overhead))};
  const double own_share = folds / (row_folds * column_folds * repeats);
  for (const Operand operand : kOperands) {
    const bool in_cells = stays && (array_.streamed & loops_indexing(operand)).empty();
    run.elements[slot(operand)] = in_cells ? 0 : elements(piece, operand, rows, columns) * own_share;
  }
  return run;
}

double FoldRunner::ramp_cycles() const {
  return last_fold_cycles_ == 0 ? 0 : array_.fill_cycles + std::min<double>(array_.shortest_fold, last_fold_cycles_);
}

}  // namespace ledge::machine
