#pragma once

#include <ledge/detail/machine.hpp>
#include <optional>

#include "sim/machine/fabric.hpp"

namespace ledge::machine {

/// One core. It goes through the compute queue at its own pace, and does its share of each tile.
class Core final : public Unit {
 public:
  Core(Fabric& fabric, std::int64_t index) : fabric_(fabric), index_(index) {}

  Cycles advance(Cycles now) override;
  bool can_start() { return job_ == nullptr && fabric_.queues.ready(Queue::compute, next_) != nullptr; }

 private:
  /// The step's band that it is in.
  struct BandState {
    FoldRunner array;
    std::optional<ByLoop<Interval>> last_tile;
    double busy_cycles = 0;
    double held_cycles = 0;
    double ramp_cycles = 0;
  };

  /// What a command asks of it.
  struct Work {
    Cycles busy = 0;
    Cycles held = 0;
    ByOperand<Bytes> bytes{};
  };

  void start(Cycles now);
  void finish(Cycles now);
  Work work_of(const Command& command);
  Work work_on_tile(const Command& command);
  TileShare share_of(const Command& command) const;
  TileRun run(const TileShare& share, StepId id);
  double sum_cycles(const Command& command, const TileShare& share, const TileRun& run) const;
  Cycles run_beat(Cycles now);

  Fabric& fabric_;
  std::int64_t index_;
  std::int64_t next_ = 0;
  std::optional<BandState> band_;
  Work tile_;  ///< Of all its slices.
  Job* job_ = nullptr;
  Work work_;
  ByOperand<Sram*> srams_{};
  ByOperand<Bytes> addresses_{};
  std::int64_t beat_ = 0;
  std::int64_t beats_ = 0;
  Cycles busy_until_ = 0;
};

}  // namespace ledge::machine
