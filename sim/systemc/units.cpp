#include "sim/systemc/units.hpp"

#include <algorithm>

namespace ledge::systemc {
namespace {

constexpr Cycles kBeatCycles = 64;
constexpr std::int64_t kMostBeats = 32;

}  // namespace

PipelineUnit::PipelineUnit(const sc_core::sc_module_name& name, Sequencer& sequencer, Phase phase,
                           const ByOperand<Sram*>& srams)
    : sc_module(name),
      sequencer_(sequencer),
      phase_(phase),
      srams_{Port(*srams[0]), Port(*srams[1]), Port(*srams[2])},
      banks_limit_(std::ranges::any_of(srams, &Sram::limits)) {
  SC_METHOD(advance);
  sensitive << sequencer.changed(phase);
}

void PipelineUnit::advance() {
  if (ticket_ != nullptr && beat_ == beats_) {
    (*ticket_)[phase_].end = now();
    sequencer_.finish(*ticket_, phase_);
    ticket_ = nullptr;
  }
  if (ticket_ == nullptr) {
    ticket_ = sequencer_.claim(phase_);
    if (ticket_ == nullptr) return;
    PhaseTimes& times = (*ticket_)[phase_];
    times.start = now();
    demand_ = begin(ticket_->task.work, times);
    beat_ = 0;
    beats_ = banks_limit_ ? std::clamp<std::int64_t>(demand_.length / kBeatCycles, 1, kMostBeats) : 1;
    if (demand_.lead > 0) return next_trigger(to_time(demand_.lead));
  }
  next_trigger(to_time(run_beat() - now()));
}

Cycles PipelineUnit::run_beat() {
  const Cycles start = now();
  const Cycles due = checked_add(start, even_share(demand_.length, beat_, beats_));
  Cycles end = due;
  for (std::size_t operand = 0; banks_limit_ && operand < srams_.size(); ++operand) {
    const bool writes = phase_ == Phase::load || (phase_ == Phase::compute && operand == 2);
    const Bytes bytes = even_share(demand_.sram_bytes[operand], beat_, beats_);
    end = std::max(end, srams_[operand].access(writes ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND, bytes, start));
  }
  (*ticket_)[phase_].conflicts += end - due;
  ++beat_;
  return end;
}

DmaChannel::DmaChannel(const sc_core::sc_module_name& name, Sequencer& sequencer, Phase phase, int channel,
                       const ByOperand<Sram*>& srams, const ByOperand<Wire*>& wires, const ByOperand<Cycles>& latencies)
    : PipelineUnit(name, sequencer, phase, srams),
      wires_(wires),
      ports_{Port(*wires[0]), Port(*wires[1]), Port(*wires[2])},
      channel_(channel),
      latencies_(latencies) {}

PipelineUnit::Demand DmaChannel::begin(const Work& work, PhaseTimes& times) {
  const bool loads = phase() == Phase::load;
  Demand demand{.sram_bytes = {0, 0, work.store_bytes}};
  if (loads) demand.sram_bytes = work.load_bytes;
  Cycles end = times.start;
  Cycles lead = 0;
  for (std::size_t operand = 0; operand < wires_.size(); ++operand) {
    const tlm::tlm_command command = loads ? tlm::TLM_READ_COMMAND : tlm::TLM_WRITE_COMMAND;
    if (demand.sram_bytes[operand] == 0) continue;
    const std::size_t wire = operand == slot(Operand::weights) ? slot(work.weights_with) : operand;
    const Cycles latency = latencies_[wire];
    lead = std::max(lead, latency);
    times.latency = std::max(times.latency, std::min(times.start + latency - wires_[wire]->free_at(), latency));
    Cycles crossed = ports_[wire].access(command, demand.sram_bytes[operand], times.start);
    const Cycles more = loads ? work.load_cycles[operand] : work.store_cycles;
    if (more > 0) crossed = wires_[wire]->hold(crossed, more);
    end = std::max(end, crossed);
  }
  times.channel = channel_;
  demand.lead = std::min(lead, end - times.start);
  demand.length = end - times.start - demand.lead;
  return demand;
}

}  // namespace ledge::systemc
