// The analytic engine. Steps run one after another; streamed parameters hide behind their own step's compute, and
// every other transfer holds the chip up for as long as it takes.
#include <algorithm>

#include "sim/engines.hpp"

namespace ledge {
namespace {

/// The time that the link spends on the bytes themselves, in whole bursts.
double wire_seconds(const Transfer& transfer, const Hardware& hardware) {
  const Link& link = hardware.link;
  const double rate = is_outbound(transfer.kind) ? hardware.outbound_bytes_per_second() : link.bytes_per_second;
  if (rate == 0) return 0;
  const Bytes piece = round_up(ceil_div(transfer.bytes, transfer.passes), link.burst_bytes);
  return static_cast<double>(piece) * static_cast<double>(transfer.passes) / rate;
}

/// Takes from `cycles` what `cover` can still hide, and returns the rest.
Cycles uncovered(Cycles cycles, Cycles& cover) {
  const Cycles hidden = std::min(cycles, cover);
  cover -= hidden;
  return cycles - hidden;
}

void price_transfer(const Transfer& transfer, const Step& step, const Hardware& hardware, Cycles& cover, Books& books) {
  const double wire = wire_seconds(transfer, hardware);
  const double latency = hardware.link.latency_seconds * static_cast<double>(transfer.passes);
  if (!stalls_array(transfer.kind)) return books.wait(transfer, wire + latency);

  Cycles wire_cycles = checked_round(wire * hardware.clock_hz);
  Cycles latency_cycles = checked_round(latency * hardware.clock_hz);
  if (transfer.kind == TransferKind::parameters) {
    latency_cycles = uncovered(latency_cycles, cover);
    wire_cycles = uncovered(wire_cycles, cover);
  }
  books.stall(step, transfer.rule, StallCause::link_bandwidth, wire_cycles);
  books.stall(step, transfer.rule, StallCause::link_latency, latency_cycles);
}

/// The least time in which the busiest memory beside the array can serve the array and the DMA.
Cycles port_cycles(const Accesses& accesses, const Hardware& hardware) {
  const OperandBits& bits = hardware.bits;
  const std::int64_t sum_bits = hardware.mapping == MappingPolicy::search ? bits.accumulators : bits.outputs;
  const auto bytes = [](std::int64_t elements, std::int64_t width) {
    return static_cast<double>(elements) * static_cast<double>(width) / 8;
  };
  const std::array by_operand{
      bytes(accesses.sram_input_reads, bits.inputs) + bytes(accesses.dram_input_reads, bits.inputs),
      bytes(accesses.sram_weight_reads, bits.weights) + bytes(accesses.dram_weight_reads, bits.weights),
      bytes(accesses.sram_output_writes, sum_bits) + bytes(accesses.dram_output_writes, bits.outputs)};
  double cycles = 0;
  for (const Memory& memory : hardware.memories) {
    if (memory.port_bytes == 0) continue;
    double served = 0;
    for (std::size_t i = 0; i < by_operand.size(); ++i) {
      if (&hardware.memory_for(static_cast<Operand>(i)) == &memory) served += by_operand[i];
    }
    const std::int64_t ports = memory.banks * memory.ports * (memory.shared ? 1 : hardware.grid.tiles());
    cycles = std::max(cycles, served / static_cast<double>(ports) / static_cast<double>(memory.port_bytes));
  }
  return checked_round(cycles);
}

}  // namespace

void run_analytic(const Program& program, const Hardware& hardware, Books& books) {
  thread_local std::vector<Cycles> scratch;
  std::vector<Cycles>& cover = scratch;  // By step.
  cover.assign(program.steps.size(), 0);

  const bool ports_limit = std::ranges::any_of(hardware.memories, [](const Memory& m) { return m.port_bytes > 0; });
  for (const Stage& stage : program.stages) {
    for (StepId id = stage.steps.first; id < stage.steps.end(); ++id) {
      const Step& step = program.steps[id];
      if (step.kind == StepKind::host) continue;
      const StepPrice price = price_step(program, stage, step, hardware);
      books.compute(step, price.compute, price.accesses);
      books.stall(step, Rule::memory_stall, StallCause::link_bandwidth, price.stall - price.latency_stall);
      books.stall(step, Rule::memory_stall, StallCause::link_latency, price.latency_stall);
      const Cycles conflicts =
          ports_limit ? std::max<Cycles>(0, port_cycles(price.accesses, hardware) - price.compute - price.stall) : 0;
      books.stall(step, Rule::memory_stall, StallCause::bank_conflict, conflicts);
      cover[id] = price.compute + conflicts;
    }
  }
  for (const Transfer& transfer : program.transfers) {
    if (transfer.bytes == 0) continue;
    price_transfer(transfer, program.steps[transfer.step], hardware, cover[transfer.step], books);
  }
}

}  // namespace ledge
