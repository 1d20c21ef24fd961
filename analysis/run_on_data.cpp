#include "analysis/run_on_data.hpp"

#include <fmt/format.h>

#include "configs/load.hpp"
#include "program/stages/stage_shape.hpp"
#include "sim/data/data_run.hpp"

namespace ledge {
namespace {

bool is_named(const Pins& pins, StepId id) { return &pins.of(id) != &kNothingPinned; }

/// Buffers that cannot fit their memory have no addresses to try.
bool fits(const Program& program, const Stage& stage, std::span<const Violation> known) {
  const auto steps = std::span(program.steps).subspan(stage.steps.first, stage.steps.count);
  return std::ranges::none_of(known, [&](const Violation& violation) {
    return (violation.fault == Fault::capacity || violation.fault == Fault::accumulation) &&
           std::ranges::count(steps, violation.layer, &Step::layer) > 0;
  });
}

Execution run_program(const Program& program, const Hardware& hardware, const Pins& pins, bool runs_unnamed,
                      std::span<const Violation> known) {
  machine::StreamOptions options{.steps = std::vector<machine::StepOptions>(program.steps.size())};
  std::vector<bool> spare(program.steps.size());
  Execution execution;
  for (const Stage& stage : program.stages) {
    const bool named = is_named(pins, stage.steps.first);
    const bool runs = (named || runs_unnamed) && fits(program, stage, known);
    for (StepId id = stage.steps.first; id < stage.steps.end(); ++id) {
      options.steps[id] = {runs, pins.of(id).step, pins.of(id).count};
      spare[id] = !named;
      execution.layers += named && runs && program.steps[id].bands.count > 0 ? 1 : 0;
    }
  }
  for (const auto& [steps, mapping] : pins.stages) {
    for (StepId id = steps.first; id < steps.end() && mapping->bands > 0; ++id)
      options.steps[id].row_bands = mapping->bands;
  }
  machine::DataRun run(program, hardware, std::move(options), spare);
  for (const StepId id : run.left_out()) execution.too_large.push_back(program.steps[id].layer);
  execution.layers -= std::ssize(execution.too_large);
  execution.violations = run.run();
  return execution;
}

/// It runs every operator, and has room for any band.
Hardware roomy_array() {
  Hardware hardware = load_hardware("systolic-32x32");
  for (Memory& memory : hardware.memories) memory.size_bytes = Bytes{1} << 40;
  hardware.operators.fill({.supported = true});
  return hardware;
}

/// The bands and halos of the named stages. A grid's bands pass through layers, such as a resize, that an array's do
/// not. Each layer of such a stage runs alone.
Mapping bands_for_array(const Program& program, const Pins& pins) {
  const TensorLives lives(program);
  Mapping mapping;
  for (const Stage& stage : program.stages) {
    if (!is_named(pins, stage.steps.first)) continue;
    const StageShape shape(program, lives, stage.steps);
    const std::int64_t down = stage.bands / stage.bands_across;
    for (const Member& member : shape.members) {
      const StepId id = stage.steps.first + member.offset;
      if (!shape.faults.empty()) {
        const std::int64_t rows = StageShape(program, lives, {id, 1}).last().nest.rows;
        mapping.stages.push_back({.band_rows = ceil_div(rows, std::min(down, kMostBands))});
      } else if (&member == &shape.members.front()) {
        StageMapping& banded = mapping.stages.emplace_back();
        for (const auto& [steps, pinned] : pins.stages) {
          if (steps.first != stage.steps.first) continue;
          banded = {.place = pinned->place,
                    .band_rows = stage.band_rows,
                    .band_columns = pinned->band_columns,
                    .bands = pinned->bands};
        }
        // The two may see a layer's rows differently, so only a count that falls short is passed on.
        if (banded.bands * stage.band_rows >= program.steps[stage.steps.end() - 1].nest.rows) banded.bands = 0;
      }
      mapping.stages.back().layers.push_back(
          {.name = fmt::format("#{}", program.steps[id].layer), .halo = pins.of(id).halo});
    }
  }
  return mapping;
}

}  // namespace

Execution run_on_data(const Evaluation& given, const Pins& pins, const CompileOptions& options,
                      std::span<const Violation> known) {
  if (given.program.freedom == Freedom::tiles) return run_program(given.program, *given.hardware, pins, true, known);
  const Hardware array = roomy_array();
  const CompileOptions banded{.assume_quantized = options.assume_quantized,
                              .fusion = false,
                              .mapping = std::make_shared<const Mapping>(bands_for_array(given.program, pins))};
  Program program;
  Compiler().compile(given.sized, array, banded, program);
  Execution execution = run_program(program, array, match_mapping({given.sized, array, banded}, program), false, {});
  // The array's cycles and addresses say nothing of the user's chip.
  for (Violation& violation : execution.violations)
    violation = {.fault = violation.fault,
                 .layer = violation.layer,
                 .needed = violation.needed,
                 .available = violation.available};
  return execution;
}

}  // namespace ledge
