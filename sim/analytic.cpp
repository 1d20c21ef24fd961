// The analytic engine. Steps run one after another, at the cost model's price. A transfer that runs beside no compute
// holds the chip up for as long as it takes.
#include "sim/engines.hpp"

namespace ledge {
namespace {

void add_link_stall(const Step& step, Rule rule, const Stall& stall, EstimateBuilder& builder) {
  builder.stall(step, rule, StallCause::link_bandwidth, stall.cycles - stall.latency_cycles);
  builder.stall(step, rule, StallCause::link_latency, stall.latency_cycles);
}

double seconds_of(const Transfer& transfer, const Channel& channel) {
  const double rate = channel.bytes_per_second(transfer.is_store());
  const double wire = rate > 0 ? real(bytes_in_bursts(transfer, channel.burst_bytes)) / rate : 0;
  return wire + channel.latency_seconds * real(transfer.parts);
}

}  // namespace

void run_analytic(const Program& program, const Hardware& hardware, EstimateBuilder& builder) {
  const CostModel costs(program, hardware);
  for (const Step& step : program.steps) {
    if (step.kind == StepKind::host) continue;
    const StepPrice price = costs.price(step, builder.used());
    builder.compute(step, price.compute, price);
    add_link_stall(step, price.link_rule, price.link_stall, builder);
    builder.stall(step, Rule::memory_stall, StallCause::bank_conflict, price.port_stall);
  }
  const Channels channels(hardware, program.link_per_operand);
  for (const Transfer& transfer : program.transfers) {
    if (transfer.bytes == 0 || is_beside_compute(transfer.timing)) continue;
    const Step& step = program.steps[transfer.step];
    const Channel& channel = channel_of(transfer, step, channels);
    if (is_around_call(transfer.timing)) {
      builder.wait(transfer, seconds_of(transfer, channel));
    } else {
      add_link_stall(step, transfer.rule, stream_stall(transfer, 0, channel, hardware.clock_hz), builder);
    }
  }
  costs.add_other_transfers(builder.used());
}

}  // namespace ledge
