#include "compiler/search/tiling_search.hpp"

#include "compiler/passes/occupancy.hpp"
#include "compiler/search/state_cache.hpp"
#include "compiler/search/tiled_plan.hpp"
#include "compiler/search/weight_cache.hpp"
#include "configs/hierarchy.hpp"
#include "program/stages/step_loops.hpp"

namespace ledge {

void TilingSearch::schedule(const Job& job, Program& program) {
  program.freedom = Freedom::tiles;
  const Pins pins = match_mapping(job, program);
  for (StepId id = 0; id < std::ssize(program.steps); ++id) {
    Step& step = program.steps[id];
    if (is_tiled(program, step)) step.levels = add_levels({.halo = pins.of(id).halo}, job.hardware, program);
  }
  const bool caches = job.hardware.keep_parameters && can_keep(job.hardware, Operand::weights);
  const auto plan = [&](const Job& part, IfNothingFits otherwise, Program& trial) {
    return (caches ? plan_with_cached_weights : plan_tiles)(part, pins, mapper_, otherwise, trial);
  };
  plan_with_state(job, plan, program);
  if (!caches) {
    for (const Step& step : program.steps) {
      if (step.bands.count > 0)
        program.ledger.book(step.layer, Rule::weights, Account::streamed_parameters, step.parameter_bytes);
    }
  }
  measure_activations(program);
}

}  // namespace ledge
