#pragma once

#include "program/commands/band_run.hpp"
#include "program/commands/frame.hpp"
#include "program/stages/traversal.hpp"

namespace ledge::machine {

/// Runs a band's outermost loops tile by tile, and follows which tile each copy of a buffer holds.
class TileLoop {
 public:
  explicit TileLoop(StreamState& state) : state_(state) {}

  /// `before` is the step whose last tile is the latest command, if one is. `frames` must outlive the band.
  void start(const BandRun& run, const StageFrames& frames, StepId before);
  /// Adds the commands of the next tile or slice, or returns false.
  bool advance();

 private:
  /// The latest commands to use a copy, by their count in their queues.
  struct Use {
    std::int64_t compute = 0;
    std::int64_t store = 0;
  };

  /// The copies of one operand's buffer, which new tiles take in turn.
  struct Ring {
    const Transfer* transfer = nullptr;
    bool passes_by = false;
    bool holds = false;    ///< Whether its tiles stay until their last use.
    bool reloads = false;  ///< Whether each tile of the loops loads it, changed or not.
    bool early = false;    ///< Whether its next load may overlap the step before.
    bool changes = true;   ///< Whether the loops have just moved to another of its tiles.
    Bytes address = kNoAddress;
    Bytes pitch = 0;  ///< Negative where the copies are used from the top down.
    std::vector<Use> uses;
    std::int64_t taken = 0;
    std::int64_t copy = 0;

    Use& use() { return uses[copy]; }
    void take_next() { copy = taken++ % std::ssize(uses); }
  };

  void open_ring(Operand operand, StepId before);
  bool move_on();
  std::int64_t ordinal_of(Operand operand) const;
  bool comes_back(Operand operand) const;
  double share_of(const Tile& tile, LoopSet loops) const;
  double elements_in(const Tile& tile, Operand operand) const;
  double bytes_of(const Transfer& transfer, const Tile& tile) const;

  Command* move(const Transfer& transfer, const Tile& tile, const Counts& after);
  void mark(Command& command) const;
  void load_sources(const Transfer& transfer, const Tile& tile, const Counts& after);
  void bring(Operand operand, const Tile& part);
  void bring_sums(const Tile& part);
  void bring_sides(const Tile& part);
  void move_sums(const Transfer& transfer, const Tile& tile, const Counts& after, bool repeats);
  void send_outputs(const Tile& part, bool leaves);

  StreamState& state_;
  BandRun run_;
  const Step* step_ = nullptr;
  const Tiling* tiling_ = nullptr;
  const StepOperands* operands_ = nullptr;
  Frame frame_;
  Counts early_start_{};

  ByLoop<std::int64_t> extents_{};
  ByLoop<Traversal> walks_;  ///< With only the tiles that start inside their loops.
  ByLoop<std::int64_t> trip_{};
  Tile tile_;
  std::int64_t slices_ = 1;
  std::int64_t slice_ = 0;
  bool done_ = true;

  ByOperand<Ring> rings_;
  Ring sides_;
  const Transfer* sums_in_ = nullptr;
  const Transfer* sums_out_ = nullptr;
  std::vector<std::int64_t> sum_stores_;  ///< By tile of outputs: the store that took its partial sums off chip.
  Counts ready_{};                        ///< What the next compute waits for.
  bool starts_sums_ = true;
  bool ends_sums_ = true;
  std::vector<Block> blocks_;
};

}  // namespace ledge::machine
