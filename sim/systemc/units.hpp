#pragma once

#include "sim/systemc/memories.hpp"
#include "sim/systemc/sequencer.hpp"

// The initiators. They are methods and not threads, so the kernel needs no stacks of its own.
namespace ledge::systemc {

/// Takes one task at a time through one phase. Its SRAM accesses come in beats, between which other units' get in.
class PipelineUnit : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(PipelineUnit);
  PipelineUnit(const sc_core::sc_module_name& name, Sequencer& sequencer, Phase phase, const ByOperand<Sram*>& srams);

 protected:
  /// What a task asks of this unit.
  struct Demand {
    Cycles lead = 0;    ///< Before any data moves.
    Cycles length = 0;  ///< After that, if no bank holds it up.
    ByOperand<Bytes> sram_bytes{};
  };

  Phase phase() const { return phase_; }

 private:
  virtual Demand begin(const Work& work, PhaseTimes& times) = 0;
  void advance();
  Cycles run_beat();

  Sequencer& sequencer_;
  Phase phase_;
  ByOperand<Port> srams_;
  bool banks_limit_;
  Ticket* ticket_ = nullptr;
  Demand demand_;
  std::int64_t beat_ = 0;
  std::int64_t beats_ = 0;
};

/// Moves one half of a double buffer between off-chip memory and SRAM.
class DmaChannel final : public PipelineUnit {
 public:
  DmaChannel(const sc_core::sc_module_name& name, Sequencer& sequencer, Phase phase, int channel,
             const ByOperand<Sram*>& srams, const ByOperand<Wire*>& wires, const ByOperand<Cycles>& latencies);

 private:
  Demand begin(const Work& work, PhaseTimes& times) override;

  ByOperand<Wire*> wires_;
  ByOperand<Port> ports_;
  int channel_;
  ByOperand<Cycles> latencies_;
};

/// The cores' arrays, which run in step.
class Cores final : public PipelineUnit {
 public:
  Cores(const sc_core::sc_module_name& name, Sequencer& sequencer, const ByOperand<Sram*>& srams)
      : PipelineUnit(name, sequencer, Phase::compute, srams) {}

 private:
  Demand begin(const Work& work, PhaseTimes& times) override {
    times.conflicts += work.held_up;
    return {.length = work.compute + work.held_up, .sram_bytes = work.sram_bytes};
  }
};

}  // namespace ledge::systemc
