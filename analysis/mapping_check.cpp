#include "analysis/mapping_check.hpp"

#include <algorithm>

#include "analysis/run_on_data.hpp"
#include "compiler/mapping/mapping_faults.hpp"

namespace ledge {
namespace {

/// Compiles into `check.given` and returns the pins, which point into `options`.
Pins compile_under(const Model& model, const SizeRequest& size, const Hardware& hardware, RunOptions& options,
                   const TextFile& mapping, MappingCheck& check) {
  options.compile.mapping = std::make_shared<const Mapping>(parse_mapping(mapping));
  check.mapping_name = mapping.name();
  // The analytic engine is quick even on a mapping that turns out to be broken.
  check.given = evaluate(model, size, hardware, {options.compile, Engine::analytic});
  Pins pins = match_mapping({check.given.sized, hardware, options.compile}, check.given.program);
  check.violations = mapping_faults(check.given.program, pins, hardware);
  return pins;
}

void time_given(Engine engine, MappingCheck& check) {
  Evaluation& given = check.given;
  if (engine != given.engine) simulate(given.program, *given.hardware, engine, given.estimate);
  given.engine = engine;
  check.totals = given.summary();
}

}  // namespace

MappingCheck apply_mapping(const Model& model, const SizeRequest& size, const Hardware& hardware, RunOptions options,
                           const TextFile& mapping) {
  MappingCheck check;
  compile_under(model, size, hardware, options, mapping, check);
  if (check.valid()) time_given(options.engine, check);
  return check;
}

MappingCheck check_mapping(const Model& model, const SizeRequest& size, const Hardware& hardware,
                           const RunOptions& options, const TextFile& mapping) {
  MappingCheck check;
  RunOptions pinned = options;
  const Pins pins = compile_under(model, size, hardware, pinned, mapping, check);
  const Program& program = check.given.program;
  Execution execution = run_on_data(check.given, pins, pinned.compile, check.violations);
  check.executed_layers = execution.layers;
  check.unexecuted_layers = std::move(execution.too_large);
  check.violations.insert(check.violations.end(), execution.violations.begin(), execution.violations.end());
  std::ranges::stable_sort(check.violations, {}, &Violation::layer);
  if (!check.valid()) return check;

  time_given(options.engine, check);
  const Evaluation best = evaluate(model, size, hardware, options);
  check.best = best.summary();
  const std::vector<LowerBound> bounds = lower_bounds(program, hardware);
  for (StepId id = 0; id < std::ssize(bounds); ++id) {
    check.bound.compute = checked_add(check.bound.compute, bounds[id].compute);
    check.bound.wire = checked_add(check.bound.wire, bounds[id].wire);
    check.bound.off_chip_bytes = checked_add(check.bound.off_chip_bytes, bounds[id].off_chip_bytes);
    if (&pins.of(id) == &kNothingPinned) continue;
    const LayerId layer = program.steps[id].layer;
    check.layers.push_back(
        {layer, check.given.estimate.layers[layer].cycles(), best.estimate.layers[layer].cycles(), bounds[id].compute});
  }
  return check;
}

}  // namespace ledge
