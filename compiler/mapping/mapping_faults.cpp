#include "compiler/mapping/mapping_faults.hpp"

#include <algorithm>

#include "program/stages/stage_bands.hpp"
#include "program/stages/step_loops.hpp"
#include "program/stages/traversal.hpp"
#include "program/verify/verify.hpp"

namespace ledge {
namespace {

void check_traversal(const Traversal& walk, std::int64_t extent, LayerId layer, Loop loop,
                     std::vector<Violation>& found) {
  const auto report = [&](Fault fault, std::int64_t needed, std::int64_t available) {
    found.push_back({fault, layer, loop, {}, {}, {}, needed, available});
  };
  const std::int64_t inside = walk.inside(extent);
  const std::int64_t last = std::min(walk.tile, extent - (inside - 1) * walk.step);
  const std::int64_t reached = (inside - 1) * std::min(walk.tile, walk.step) + last;
  if (reached < extent) report(Fault::uncovered, extent, reached);
  if (inside > 1 && walk.step < walk.tile) report(Fault::repeated, walk.tile, walk.step);
  if (walk.count > inside) report(Fault::overrun, inside, walk.count);
}

void check_layer(const Program& program, const Step& step, const LayerMapping& pins, const Nest& nest,
                 std::vector<Violation>& found) {
  for (const Loop loop : kLoops) {
    const std::int64_t extent = extent_of(nest, loop);
    check_traversal(
        traversal_of(extent, program.tiling_of(step).tile[slot(loop)], pins.step[slot(loop)], pins.count[slot(loop)]),
        extent, step.layer, loop, found);
  }
  const Activation& output = program.activations[program.outputs_of(step)[0]];
  const bool kept = output.residence == Residence::on_chip || output.residence == Residence::banded;
  if (pins.keep_output && *pins.keep_output != kept) {
    found.push_back({kept ? Fault::escapes_stage : Fault::cannot_keep, step.layer, {}, {}, {output.tensor}});
  }
}

void check_stage(const Program& program, const TensorLives& lives, const PinnedStage& pinned,
                 std::vector<Violation>& found) {
  const auto stage =
      std::ranges::lower_bound(program.stages, pinned.steps.first, {}, [](const Stage& s) { return s.steps.first; });
  const Step& last = program.steps[pinned.steps.end() - 1];
  if (stage == program.stages.end() || stage->steps.first != pinned.steps.first ||
      stage->steps.count != pinned.steps.count || stage->band_rows == 0) {
    const std::vector<Violation> causes = StageShape(program, lives, pinned.steps).faults;
    found.push_back(causes.empty() ? Violation{Fault::not_bandable, last.layer, Loop::rows} : causes.front());
    return;
  }
  if (pinned.mapping->bands == 0) return;
  const std::int64_t rows = is_tiled(program, last)
                                ? StageShape(program, lives, pinned.steps).last()[BandAxis::rows].extent()
                                : last.nest.rows;
  check_traversal({stage->band_rows, stage->band_rows, pinned.mapping->bands}, rows, last.layer, Loop::rows, found);
}

}  // namespace

std::vector<Violation> mapping_faults(const Program& program, const Pins& pins, const Hardware& hardware) {
  std::vector<Violation> found = pins.violations;
  const TensorLives lives(program);
  for (const PinnedStage& stage : pins.stages) check_stage(program, lives, stage, found);
  for (const Stage& stage : program.stages) {
    if (program.freedom != Freedom::tiles || &pins.of(stage.steps.first) == &kNothingPinned) continue;
    const StageShape shape(program, lives, stage.steps);
    const std::vector<Nest> nests = largest_nests(program, stage, shape);
    for (std::size_t i = 0; i < nests.size(); ++i) {
      const StepId id = stage.steps.first + shape.members[i].offset;
      if (pins.of(id).tiled) check_layer(program, program.steps[id], pins.of(id), nests[i], found);
    }
  }
  std::ranges::copy(verify(program, hardware), std::back_inserter(found));
  std::ranges::stable_sort(found, {}, &Violation::layer);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace ledge
