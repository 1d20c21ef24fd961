// What each level of memory reads and writes, counted as Timeloop counts it. docs/reference/json.md has the rules.
#pragma once

#include "program/cost/nested_loops.hpp"
#include "program/transfer.hpp"

namespace ledge {

/// One operand in one memory, in elements over all instances. A sum's first read and first fill are not needed.
struct Holding {
  MemoryId memory;
  std::size_t level;
  double reads;    ///< For the level further in, or the array.
  double updates;  ///< Of sums, from there.
  double fills;    ///< From the level further out.
  double drains;   ///< Of sums, to there.
  double copies;   ///< How many instances take the same element.
};

/// What reaches the outermost memories from off chip, and what leaves them.
struct LinkElements {
  ByOperand<double> loaded{};  ///< For outputs, partial sums that come back.
  double stored = 0;           ///< Partial sums too.
  double kept = 0;             ///< Finished outputs that go to the inputs' memory instead.

  void add(const Transfer& transfer, double times);
};

enum class OuterOrder : std::uint8_t {
  as_given,
  best_for_each,  ///< For a lower bound: each operand gets the order of the first level that suits it.
};

/// The arguments must outlive it.
class LevelTraffic {
 public:
  LevelTraffic(const Nest& nest, std::span<const Level> levels, const ArrayLoops& array,
               const ByOperand<OperandUse>& uses, const Hardware& hardware, OuterOrder order = OuterOrder::as_given);

  const NestedLoops& loops() const { return loops_; }
  std::span<const Level> levels() const { return levels_; }
  const ByOperand<OperandUse>& uses() const { return uses_; }
  const ArrayWork& work() const { return work_; }
  /// As `array_accesses`, after multicast.
  const ByOperand<double>& accesses() const { return accesses_; }
  /// Outermost first.
  std::span<const Holding> holdings(Operand operand) const {
    return std::span(holdings_[slot(operand)]).first(counts_[slot(operand)]);
  }
  /// The elements that the loops fetch from off chip, or for outputs send there, if no tile is held.
  double over_link(Operand operand) const { return over_link_[slot(operand)]; }
  /// About how much of a first level's tile of the operand one tile of `level` is.
  double tile_share(Operand operand, std::size_t level) const;
  double kept() const { return kept_; }

  /// Puts what really moves in the place of that, in the outermost holdings.
  void set_link(const LinkElements& link);

 private:
  /// The temporal loops above a level, as one operand sees them.
  struct Visits {
    double repeats = 1;  ///< How often they come back to a tile after leaving it.
    std::size_t level = 0;
    LoopSet innermost;  ///< The first that has several trips, at `level`.
  };

  void count(Operand operand);
  Visits visits(Operand operand, std::size_t level) const;
  double fetched(Operand operand, std::size_t level, const Memory& memory) const;
  double window_positions(Loop axis, std::size_t level, const Visits* slides) const;
  double multicast(Operand operand, std::size_t first, std::size_t last) const;
  double overlap_multicast(Loop axis, std::size_t level) const;

  const Nest& nest_;
  std::span<const Level> levels_;
  const ByOperand<OperandUse>& uses_;
  const Hardware& hardware_;
  OuterOrder order_;
  NestedLoops loops_;
  /// By level: the loops that have several trips, innermost first, and how many they are.
  std::array<std::pair<LoopOrder, std::size_t>, kMostLevels> cut_loops_;
  ArrayWork work_;
  ByOperand<double> accesses_;
  ByOperand<std::array<Holding, kMostLevels>> holdings_;
  ByOperand<std::size_t> counts_{};
  ByOperand<double> over_link_{};
  double kept_ = 0;
};

}  // namespace ledge
