#include "program/cost/overlap.hpp"

#include <algorithm>

#include "program/cost/band_work.hpp"
#include "program/slots.hpp"

namespace ledge {
namespace {

/// The last step before `end` that has tiles of its own, in the same call; -1 if there is none.
StepId last_to_compute(const Program& program, StepId end, std::int32_t subgraph) {
  for (StepId id = end - 1; id >= 0 && program.steps[id].subgraph == subgraph; --id) {
    if (program.steps[id].bands.count > 0 && !program.steps[id].rides) return id;
  }
  return -1;
}

bool moves_in_blocks(const Transfer& transfer) {
  return transfer.timing == Timing::tile && transfer.cargo == Cargo::operand && transfer.requests < 0 &&
         !transfer.evenly;
}

/// These bytes of each operand, with nothing to hide behind.
TilePipeline exposed(const Step& step, const ByOperand<double>& bytes) {
  TilePipeline pipeline;
  pipeline.computed_weights = has_computed_weights(step);
  for (std::size_t i = 0; i < bytes.size(); ++i) pipeline.flows[i] = {bytes[i], 1, bytes[i]};
  return pipeline;
}

/// How long the link has nothing to carry, from the start of the step's last tile to its end.
double idle_at_end(const Program& program, const Hardware& hardware, const LinkTiming& link, const Step& step) {
  const Band& band = *std::ranges::max_element(program.bands_of(step), {}, &Band::count);
  const BandWork& work = band_work(program, step, band, hardware);
  double idle = work.cycles / work.tiles;
  for (const Transfer& transfer : program.transfers_of(band)) {
    if (!transfer.is_store() || transfer.cargo != Cargo::operand) continue;
    // The tile before is still on its way out, and the last one waits out the link's latency.
    const TilePipeline one = exposed(step, {0, 0, real(transfer.bytes) / real(transfer.parts)});
    const double wire = link.wire_cycles(one);
    idle =
        std::max(idle - (transfer.parts >= band.count * checked_round(work.tiles) && work.tiles > 1 ? wire : 0), 0.0) +
        link.least_cycles(one) - wire;
  }
  return idle;
}

}  // namespace

std::optional<StepsBefore> steps_before(const Program& program, StepId id) {
  const Stage& stage = *std::ranges::upper_bound(program.stages, id, {}, [](const Stage& s) { return s.steps.end(); });
  const std::int32_t subgraph = program.steps[id].subgraph;
  const StepId before = last_to_compute(program, id, subgraph);
  if (before < 0) return std::nullopt;
  const bool comes_round = stage.bands > 1 && before < stage.steps.first;
  return StepsBefore{before, comes_round ? last_to_compute(program, stage.steps.end(), subgraph) : before};
}

Bytes early_bytes(const Program& program, const Step& step, Operand operand) {
  for (const Transfer& transfer : program.transfers_of(program.bands_of(step).front())) {
    if (transfer.operand == operand && moves_in_blocks(transfer)) return transfer.exposed_bytes;
  }
  return 0;
}

Cycles hidden_cycles(const Program& program, const Hardware& hardware, const LinkTiming& link, const Step& step) {
  const std::optional<StepsBefore> found = steps_before(program, static_cast<StepId>(&step - program.steps.data()));
  if (!found) return 0;
  const StepsBefore& before = *found;
  const double first_idle = idle_at_end(program, hardware, link, program.steps[before.first_band]);
  const double later_idle = before.later_bands == before.first_band
                                ? first_idle
                                : idle_at_end(program, hardware, link, program.steps[before.later_bands]);
  double hidden = 0;
  for (const Band& band : program.bands_of(step)) {
    ByOperand<double> all{};
    ByOperand<double> early{};
    ByOperand<double> rest{};
    for (const Transfer& transfer : program.transfers_of(band)) {
      const std::size_t operand = slot(transfer.operand);
      if (operand == kOut || !moves_in_blocks(transfer)) continue;
      all[operand] = (step.early[operand] ? early : rest)[operand] = real(transfer.exposed_bytes);
    }
    const double saved = link.least_cycles(exposed(step, all)) - link.least_cycles(exposed(step, rest));
    const double needed = link.least_cycles(exposed(step, early));
    const double first = &band == &program.bands_of(step).front() ? 1 : 0;
    hidden += first * (saved - std::max(needed - first_idle, 0.0)) +
              (real(band.count) - first) * (saved - std::max(needed - later_idle, 0.0));
  }
  return checked_round(std::max(hidden, 0.0));
}

}  // namespace ledge
