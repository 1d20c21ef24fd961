#include "compiler/search/tiling_search.hpp"

#include "compiler/passes/occupancy.hpp"
#include "compiler/passes/step_loops.hpp"
#include "compiler/search/tiled_plan.hpp"
#include "compiler/search/weight_cache.hpp"
#include "configs/hierarchy.hpp"

namespace ledge {

void TilingSearch::schedule(const Job& job, Program& program) {
  program.freedom = Freedom::tiles;
  const Pins pins = match_mapping(job, program);
  for (StepId id = 0; id < std::ssize(program.steps); ++id) {
    Step& step = program.steps[id];
    if (is_tiled(program, step)) step.levels = add_levels({.halo = pins.of(id).halo}, job.hardware, program);
  }
  if (job.hardware.keep_parameters && can_keep(job.hardware, Operand::weights)) {
    plan_with_cached_weights(job, pins, mapper_, program);
  } else {
    plan_tiles(job, pins, mapper_, IfNothingFits::refuse, program);
    for (const Step& step : program.steps) {
      if (step.bands.count > 0)
        program.ledger.book(step.layer, Rule::weights, Account::streamed_parameters, step.parameter_bytes);
    }
  }
  measure_activations(program);
}

}  // namespace ledge
