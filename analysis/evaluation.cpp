#include "analysis/evaluation.hpp"

#include <algorithm>

#include "program/cost/area.hpp"
#include "sim/roofline.hpp"

namespace ledge {

Summary Evaluation::summary() const {
  const auto on_host = static_cast<std::int32_t>(std::ranges::count(program.placements, Side::host, &Placement::side));
  Summary totals{.macs = sized.macs,
                 .accelerator_operators = static_cast<std::int32_t>(program.placements.size()) - on_host,
                 .host_operators = on_host,
                 .amounts = program.ledger.totals(),
                 .activation_peak_per_core = program.activation_peak_per_core,
                 .compute_cycles = estimate.compute_cycles,
                 .first_latency = estimate.first_latency,
                 .compiles = program.verdict.compiles};
  const Consumption& used = estimate.used;
  totals.off_chip_bytes = used.off_chip_bytes;
  totals.energy_pj = used.energy.total_pj();
  const Silicon silicon = area_of(*hardware).total();
  totals.area_mm2 = silicon.mm2;
  totals.leakage_mw = 1e3 * silicon.leakage_watts;
  totals.amounts[Account::cycles] = estimate.total_cycles();
  totals.amounts[Account::latency_ns] = estimate.steady_latency();
  totals.utilisation = utilisation(program, *hardware, estimate);
  return totals;
}

void evaluate(const Model& model, const InputShapes& inputs, const Hardware& hardware, const RunOptions& options,
              Compiler& compiler, Evaluation& result) {
  result.hardware = &hardware;
  result.engine = options.engine;
  model.resize(inputs, result.sized);
  compiler.compile(result.sized, hardware, options.compile, result.program);
  simulate(result.program, hardware, options.engine, result.estimate);
}

void evaluate(const Model& model, const SizeRequest& size, const Hardware& hardware, const RunOptions& options,
              Compiler& compiler, Evaluation& result) {
  const InputShapes inputs = model.input_shapes(size);
  try {
    evaluate(model, inputs, hardware, options, compiler, result);
  } catch (const SizeError& error) {
    throw SizeError(error.layer,
                    fmt::format("{}: {}. {}", model.graph().name, error.what(), model.suggest_sizes(inputs)));
  }
}

Evaluation evaluate(const Model& model, const SizeRequest& size, const Hardware& hardware, const RunOptions& options) {
  Compiler compiler;
  Evaluation result;
  evaluate(model, size, hardware, options, compiler, result);
  return result;
}

}  // namespace ledge
