#pragma once

#include "program/program.hpp"

namespace ledge::machine {

/// The size of each loop in a part of a nest.
using Sizes = ByLoop<std::int64_t>;

double volume(const Sizes& sizes, LoopSet loops);

/// What the array did with one piece of a tile.
struct FoldRun {
  double cycles = 0;
  ByOperand<double> elements{};  ///< That it read, or for outputs wrote.
};

/// One core's array or vector lanes. It is handed one piece after another, lays each onto its sides in folds, and
/// streams the rest of the piece through each fold, command by command.
class FoldRunner {
 public:
  FoldRunner(const Step& step, const Nest& nest, const Hardware& hardware, std::int64_t core);

  /// With `same_fold`, the stationary operand is that of the piece before, and may stay in the cells.
  FoldRun run(const Sizes& piece, bool same_fold = false);
  /// The shift before the first fold and the skew after the last, less the wait for a fold that does not come.
  double ramp_cycles() const;

 private:
  /// `count` folds that each fill `cells` of one side.
  struct Folds {
    double count = 0;
    double cells = 0;
  };

  /// The full folds, and a last one that is not.
  using Side = std::array<Folds, 2>;

  double length(const Sizes& piece, LoopSet loops) const;
  Side fold(const Sizes& piece, LoopSet loops, double cells) const;
  double command_cycles(const Sizes& piece) const;
  double own_folds(double row_folds, double column_folds, double repeats) const;
  double elements(const Sizes& piece, Operand operand, const Side& rows, const Side& columns) const;
  FoldRun run_on_lanes(const Sizes& piece) const;
  double paced(double cycles);

  const Step& step_;
  const ArrayLoops& array_;
  Loop line_;  ///< Along which a row of outputs runs.
  double rows_;
  double columns_;
  std::int64_t core_;
  std::int64_t cores_;
  double last_fold_cycles_ = 0;  ///< For which the last fold streamed.
  double issued_ahead_cycles_ = 0;
};

}  // namespace ledge::machine
