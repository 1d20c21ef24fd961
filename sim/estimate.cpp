#include "sim/estimate.hpp"

#include <algorithm>

#include "sim/engines.hpp"

namespace ledge {

namespace {

/// The engines have counted one run of each step.
void add_repeats(const Program& program, const Hardware& hardware, Consumption& used) {
  if (std::ranges::none_of(program.steps, [](const Step& step) { return step.repeats > 1; })) return;
  const CostModel costs(program, hardware);
  for (const Step& step : program.steps) {
    if (step.repeats == 1 || step.kind == StepKind::host) continue;
    Consumption once;
    costs.price(step, once);
    const std::int32_t more = step.repeats - 1;
    const auto add = [more](double sum, double each) { return sum + each * more; };
    Energy& energy = used.energy;
    energy.arithmetic_pj = add(energy.arithmetic_pj, once.energy.arithmetic_pj);
    std::ranges::transform(energy.off_chip_pj, once.energy.off_chip_pj, energy.off_chip_pj.begin(), add);
    std::ranges::transform(energy.memory_pj, once.energy.memory_pj, energy.memory_pj.begin(), add);
    used.off_chip_bytes = checked_add(used.off_chip_bytes, checked_mul(once.off_chip_bytes, more));
  }
  for (const Transfer& transfer : program.transfers) {
    if (is_beside_compute(transfer.timing) || transfer.timing == Timing::first_inference || !transfer.crosses_link())
      continue;
    used.off_chip_bytes =
        checked_add(used.off_chip_bytes, checked_mul(transfer.bytes, program.steps[transfer.step].repeats - 1));
  }
}

}  // namespace

void simulate(const Program& program, const Hardware& hardware, Engine engine, Estimate& estimate) {
  EstimateBuilder builder(program, hardware, estimate);
  (engine == Engine::systemc ? run_systemc : run_analytic)(program, hardware, builder);
  add_repeats(program, hardware, estimate.used);
}

}  // namespace ledge
