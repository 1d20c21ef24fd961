#include "sim/roofline.hpp"

#include <algorithm>

#include "program/cost/link.hpp"

namespace ledge {
namespace {

/// How many multiplications all cores can do in a cycle of this step. Vector lanes may outnumber a small array's cells.
double peak_macs(const Step& step, const Hardware& hardware) {
  const Array& array = hardware.array;
  const std::int64_t cells = array.rows * array.columns;
  return real(hardware.grid.cores() * (step.array.on_array ? cells : std::max(cells, array.vector_lanes)));
}

/// The step's multiplications, less those that its loops leave out: for results that nothing reads, or by zero weights.
std::int64_t macs_run(const Program& program, const Step& step) {
  double run = 0;
  for (const Band& band : program.bands_of(step)) run += real(band.count) * real(band.nest.macs());
  const std::int64_t all = step.nest.macs();
  const std::int64_t macs = run < real(all) ? checked_round(run) : all;
  return checked_mul(step.sparsity.dense() ? macs : checked_round(real(macs) * step.array.density), step.repeats);
}

/// The cycles in which those ran. Only an array that is busy in every cycle needs the ones that go uncounted.
double cycles_run(const Program& program, const Step& step, const Hardware& hardware, const Estimate& estimate) {
  const double cycles = real(estimate.layers[step.layer].cycles());
  const bool busy = step.array.untimed_cycles > 0 && cycles * peak_macs(step, hardware) < real(macs_run(program, step));
  return cycles + (busy ? real(step.array.untimed_cycles) * step.repeats : 0);
}

/// Lowers the roof from `peak` to what the busiest channel, with `wire_cycles`, and the busiest memory can feed.
void set_roof(double peak, double wire_cycles, const LayerEstimate& layer, const Hardware& hardware,
              RooflinePoint& point) {
  const double macs = real(point.macs);
  point.link_bound = wire_cycles * peak > macs;
  point.roof_macs_per_cycle = point.link_bound ? macs / wire_cycles : peak;
  if (const auto [memory, busy] = layer.bound; real(busy) * point.roof_macs_per_cycle > macs) {
    point.link_bound = false;
    point.bound = hardware.memories[memory].name;
    point.roof_macs_per_cycle = macs / real(busy);
  }
  point.starved = point.roof_macs_per_cycle < peak && macs > point.roof_macs_per_cycle * real(layer.compute);
}

bool mostly_waits(const LayerEstimate& layer, const Hardware& hardware) {
  const Cycles busy = layer.compute + layer.stalls[slot(StallCause::bank_conflict)];
  return real(layer.latency) > 2 * real(busy) * 1e9 / hardware.clock_hz + 1;  // The latency is rounded to 1 ns.
}

}  // namespace

std::vector<RooflinePoint> roofline(const Program& program, const Hardware& hardware, const Estimate& estimate) {
  std::vector<RooflinePoint> points(estimate.layers.size());
  std::vector<ByOperand<double>> wire_cycles(program.steps.size());
  const Channels channels(hardware, program.link_per_operand);
  for (const Transfer& transfer : program.transfers) {
    const Step& step = program.steps[transfer.step];
    if (!step.multiplies() || !transfer.crosses_link() || is_around_call(transfer.timing)) continue;
    points[step.layer].off_chip_bytes += checked_mul(transfer.bytes, step.repeats);
    const Channel& channel = channel_of(transfer, step, channels);
    const double rate = channel.bytes_per_second(transfer.is_store());
    // What moves outside the layer's cycles cannot bound them.
    if (rate == 0 || transfer.timing == Timing::untimed) continue;
    wire_cycles[transfer.step][channel.id] += real(transfer.bytes) * step.repeats * hardware.clock_hz / rate;
  }
  for (StepId id = 0; id < std::ssize(program.steps); ++id) {
    const Step& step = program.steps[id];
    RooflinePoint& point = points[step.layer];
    if (step.multiplies()) point.macs = macs_run(program, step);
    const LayerEstimate& layer = estimate.layers[step.layer];
    const auto busiest = std::ranges::max_element(wire_cycles[id]) - wire_cycles[id].begin();
    if (point.macs > 0) {
      point.macs_per_cycle = real(point.macs) / std::max(1.0, cycles_run(program, step, hardware, estimate));
      set_roof(peak_macs(step, hardware), wire_cycles[id][busiest], layer, hardware, point);
    }
    if (!point.starved && step.kind != StepKind::host && mostly_waits(layer, hardware))
      point.starved = point.link_bound = true;
    if (point.link_bound) point.bound = channels[kOperands[busiest]].name;
  }
  return points;
}

double utilisation(const Program& program, const Hardware& hardware, const Estimate& estimate) {
  double macs = 0;
  double possible = 0;
  for (const Step& step : program.steps) {
    if (step.multiplies() && step.parameter_rule != Rule::relayout_matrix) macs += real(macs_run(program, step));
    possible += cycles_run(program, step, hardware, estimate) * peak_macs(step, hardware);
  }
  return possible > 0 ? macs / possible : 0;
}

std::array<Cycles, kStallCauseCount> total_stalls(const Estimate& estimate) {
  std::array<Cycles, kStallCauseCount> total{};
  for (const LayerEstimate& layer : estimate.layers) {
    for (std::size_t cause = 0; cause < kStallCauseCount; ++cause) total[cause] += layer.stalls[cause];
  }
  return total;
}

}  // namespace ledge
