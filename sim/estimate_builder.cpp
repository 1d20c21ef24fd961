#include "sim/estimate_builder.hpp"

#include "program/cost/host_time.hpp"

namespace ledge {
namespace {

void add(std::int64_t& sum, std::int64_t more) { sum = checked_add(sum, more); }

void add(Accesses& sum, const Accesses& more, std::int64_t times) {
  for (std::size_t i = 0; i < kOperands.size(); ++i) {
    add(sum.on_chip[i], checked_mul(more.on_chip[i], times));
    add(sum.off_chip[i], checked_mul(more.off_chip[i], times));
  }
}

/// A call that follows a step of the host inside a repeated block is made in every repeat.
std::int64_t calls_of(const Program& program) {
  std::int64_t calls = program.subgraphs;
  for (std::size_t id = 1; id < program.steps.size(); ++id) {
    const Step& before = program.steps[id - 1];
    if (before.repeats > 1 && before.kind == StepKind::host && program.steps[id].kind != StepKind::host)
      calls += before.repeats - 1;
  }
  return calls;
}

}  // namespace

EstimateBuilder::EstimateBuilder(const Program& program, const Hardware& hardware, Estimate& estimate)
    : program_(program), estimate_(estimate), nanoseconds_per_cycle_(1e9 / hardware.clock_hz) {
  estimate.layers.assign(program.placements.size(), {});
  estimate.ledger.clear();
  estimate.used = {};
  estimate.compute_cycles = estimate.first_latency = 0;
  estimate.compute_time = estimate.link_time = estimate.host_time = 0;

  const Nanoseconds calls = checked_round(static_cast<double>(calls_of(program)) * hardware.host.call_seconds * 1e9);
  book_time(kWholeModel, Rule::call_overhead, calls, estimate.link_time);
  for (const Step& step : program.steps) {
    if (step.kind != StepKind::host) continue;
    book_time(step.layer, Rule::host_compute, checked_mul(host_time(program, step, hardware), step.repeats),
              estimate.host_time);
  }
}

void EstimateBuilder::compute(const Step& step, Cycles cycles, const StepPrice& price) {
  const Rule rule = step.parameter_rule == Rule::relayout_matrix ? Rule::relayout_matrix : Rule::compute;
  cycles = checked_mul(cycles, step.repeats);
  // Each part is rounded as a step in the running total, so that the parts add up.
  Cycles booked = 0;
  const auto book_until = [&](Rule cause, Cycles total) {
    estimate_.ledger.book(step.layer, cause, Account::cycles, total - booked);
    book_time(step.layer, cause, duration(total) - (booked == 0 ? 0 : duration(booked)), estimate_.compute_time);
    booked = total;
  };
  double lost = 0;
  for (std::size_t i = 0; i < kLossRules.size(); ++i) {
    if (price.losses[i] <= 0) continue;
    lost += price.losses[i] * step.repeats;
    book_until(kLossRules[i], std::min(cycles, checked_round(lost)));
  }
  book_until(rule, cycles);
  estimate_.compute_cycles += cycles;
  estimate_.layers[step.layer].compute += cycles;
  add(estimate_.layers[step.layer].accesses, price.accesses, step.repeats);
  estimate_.layers[step.layer].bound = {price.bound.memory, checked_mul(price.bound.cycles, step.repeats)};
}

void EstimateBuilder::stall(const Step& step, Rule rule, StallCause cause, Cycles cycles) {
  if (cycles == 0) return;
  cycles = checked_mul(cycles, step.repeats);
  if (cause == StallCause::bank_conflict) rule = Rule::memory_bandwidth;
  estimate_.ledger.book(step.layer, rule, Account::cycles, cycles);
  book_time(step.layer, rule, duration(cycles),
            cause == StallCause::bank_conflict ? estimate_.compute_time : estimate_.link_time);
  estimate_.layers[step.layer].stalls[static_cast<std::size_t>(cause)] += cycles;
}

void EstimateBuilder::wait(const Transfer& transfer, double seconds) {
  const Nanoseconds time = checked_round(seconds * 1e9 * program_.steps[transfer.step].repeats);
  if (transfer.timing == Timing::first_inference) {
    add(estimate_.first_latency, time);
  } else {
    book_time(program_.steps[transfer.step].layer, transfer.rule, time, estimate_.link_time);
  }
}

Nanoseconds EstimateBuilder::duration(Cycles cycles) const {
  return checked_round(static_cast<double>(cycles) * nanoseconds_per_cycle_);
}

void EstimateBuilder::book_time(LayerId layer, Rule rule, Nanoseconds time, Nanoseconds& share) {
  // The ledger refuses an overflow of its total, which bounds every part of it.
  estimate_.ledger.book(layer, rule, Account::latency_ns, time);
  add(estimate_.first_latency, time);
  share += time;
  if (layer != kWholeModel) estimate_.layers[layer].latency += time;
}

}  // namespace ledge
