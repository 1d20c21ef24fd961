// The SystemC engine's results. All time on the chip comes from the jobs; the cost model adds only what takes none:
// accesses and energy. The host is not simulated, and takes what its formula says.
#include "sim/event_engine.hpp"

#include <algorithm>
#include <map>

#include "program/cost/array_work.hpp"
#include "program/cost/host_time.hpp"
#include "sim/engines.hpp"
#include "sim/machine/machine.hpp"
#include "sim/machine/off_chip_memory.hpp"
#include "sim/run_watch.hpp"
#include "sim/systemc/platform.hpp"
#include "support/error.hpp"

namespace ledge {
namespace {

using machine::CommandKind;

constexpr std::int64_t kMostTilesAndTransfers = 20'000'000;

std::int64_t tiles_of(const Program& program) {
  std::int64_t all = 0;
  for (const Step& step : program.steps) {
    if (step.rides) continue;
    for (const Band& band : program.bands_of(step)) {
      std::int64_t tiles = band.count;
      for (const Loop loop : kLoops) {
        const std::int64_t tile = program.tiling_of(step).tile[slot(loop)];
        if (tile > 0) tiles = checked_mul(tiles, ceil_div(extent_of(band.nest, loop), tile));
      }
      all = checked_add(all, tiles);
    }
  }
  return all;
}

void refuse_if_too_long(const Program& program, std::int64_t tiles) {
  // The parts of the other transfers go with the tiles.
  for (const Transfer& transfer : program.transfers) {
    if (transfer.timing != Timing::tile && transfer.timing != Timing::untimed)
      tiles = checked_add(tiles, transfer.parts);
  }
  if (tiles <= kMostTilesAndTransfers) return;
  throw InputError(
      "the program has more than {} tiles and transfers, the SystemC engine's limit; use --engine analytic",
      format_count(kMostTilesAndTransfers));
}

}  // namespace

void check_core_count(const Hardware& hardware) {
  constexpr std::int64_t kMostCores = 4096;
  if (hardware.grid.cores() <= kMostCores) return;
  throw InputError("{} has {} cores, and SystemC simulates at most {}; use --engine analytic", hardware.name,
                   format_count(hardware.grid.cores()), format_count(kMostCores));
}

Cycles host_cycles(const machine::Command& command, const Program& program, const Hardware& hardware) {
  const double seconds = command.kind == CommandKind::call
                             ? hardware.host.call_seconds
                             : 1e-9 * real(host_time(program, program.steps[command.step], hardware));
  return checked_round(seconds * hardware.clock_hz);
}

JobCycles cycles_of(const machine::Job& job) {
  JobCycles cycles;
  if (job.command.queue == machine::Queue::compute) {
    cycles.working = std::min(job.exposed, job.busy);
    cycles.stalls[slot(StallCause::bank_conflict)] = job.exposed - cycles.working;
    return cycles;
  }
  const Cycles latency = std::min(job.exposed, job.latency);
  const Cycles conflicts = std::min(job.exposed - latency, job.conflicts);
  cycles.stalls = {job.exposed - latency - conflicts, latency, conflicts};
  return cycles;
}

void run_events(const Program& program, const Hardware& hardware,
                const std::function<void(const machine::Job&)>& on_end) {
  const std::int64_t tiles = tiles_of(program);
  refuse_if_too_long(program, tiles);
  check_core_count(hardware);
  const auto on_host = [&](const machine::Command& command) { return host_cycles(command, program, hardware); };
  std::int64_t done = 0;
  const auto follow = [&](const machine::Job& job) {
    on_end(job);
    const machine::Command& command = job.command;
    if (command.kind == CommandKind::compute && command.slice + 1 == command.slices) ++done;
    RunWatch::report(std::min(done, tiles - 1), tiles);
  };
  machine::CommandStream stream(program, hardware);
  const auto make_chip = [&](machine::Bus& port) {
    return std::make_unique<machine::Machine>(program, hardware, stream.source(), port,
                                              machine::Surroundings{.host_cycles = on_host, .on_end = follow});
  };
  machine::OffChipModel memory(program, hardware);
  systemc::run_platform(hardware.grid.cores(), make_chip, memory);
  RunWatch::report(tiles, tiles);
}

void run_systemc(const Program& program, const Hardware& hardware, EstimateBuilder& builder) {
  std::vector<Cycles> compute(program.steps.size());
  std::map<std::pair<StepId, Rule>, decltype(JobCycles::stalls)> stalls;
  std::map<const Transfer*, Cycles> waits;
  run_events(program, hardware, [&](const machine::Job& job) {
    const machine::Command& command = job.command;
    if (job.exposed == 0 || command.kind == CommandKind::call || command.kind == CommandKind::host) return;
    if (command.queue != machine::Queue::compute && is_around_call(command.transfer->timing)) {
      waits[command.transfer] += job.exposed;
      return;
    }
    const JobCycles cycles = cycles_of(job);
    compute[command.step] += cycles.working;
    if (cycles.working == job.exposed) return;
    auto& by_cause = stalls[{command.step, command.rule}];
    std::ranges::transform(by_cause, cycles.stalls, by_cause.begin(), std::plus());
  });

  const CostModel costs(program, hardware);
  for (StepId id = 0; id < std::ssize(program.steps); ++id) {
    const Step& step = program.steps[id];
    if (step.kind != StepKind::host) builder.compute(step, compute[id], costs.price(step, builder.used()));
  }
  costs.add_other_transfers(builder.used());
  for (const auto& [key, by_cause] : stalls) {
    for (std::size_t cause = 0; cause < kStallCauseCount; ++cause)
      builder.stall(program.steps[key.first], key.second, static_cast<StallCause>(cause), by_cause[cause]);
  }
  for (const auto& [transfer, cycles] : waits) builder.wait(*transfer, real(cycles) / hardware.clock_hz);
}

}  // namespace ledge
