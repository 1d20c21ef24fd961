// Chooses the stages that are run on data, within a budget.
#include "compiler/mapping/execute.hpp"

#include <cmath>

#include "compiler/mapping/mapping_faults.hpp"
#include "compiler/mapping/stage_run.hpp"
#include "program/stages/stage_bands.hpp"
#include "program/stages/step_loops.hpp"

namespace ledge {
namespace {

// What one stage, and one whole mapping, may take. Larger ones are still checked by their formulas.
constexpr double kMostElements = 1 << 26;
constexpr double kMostDepth = 1 << 19;  // Past this a float's sums are not exact.
constexpr double kMostWork = 1e11;      // In multiply-accumulates, or their worth in moving data.
constexpr double kWorkPerElement = 30;
constexpr double kWorkPerTile = 3000;

/// Infinite if the stage is too large to hold.
double work_of(const StageRun& run) {
  const std::vector<MemberBands> bands = cut_stage(run.shape, run.cut, 0);
  double elements = 0;
  double total = 0;
  for (std::size_t i = 0; i < bands.size(); ++i) {
    const Nest& nest = run.shape.members[i].nest;
    auto macs = static_cast<double>(run.cut.bands());
    auto tiles = macs;
    double unrolled = 1;
    double tile_filters = 1;
    for (const Loop loop : kLoops) {
      const std::int64_t extent = extent_of(bands[i].largest, loop);
      const Traversal walk = traversal_of(extent, run.layers[i].tiling.tile[slot(loop)], *run.layers[i].pins, loop);
      const auto trips = static_cast<double>(std::min(walk.count, ceil_div(extent, walk.step)));
      const auto tile = static_cast<double>(walk.tile);
      macs *= std::max(trips * tile, static_cast<double>(extent));
      tiles *= loop == Loop::groups ? trips * tile : trips;
      if (loop == Loop::filters) tile_filters = tile;
      if (loop != Loop::filters && loop != Loop::groups) unrolled *= tile;
    }
    elements += static_cast<double>(nest.inputs() + nest.outputs() + nest.weights()) + unrolled;
    if (run.shape.attention && !run.shape.members[i].multiplies) continue;
    total += macs * (2 + kWorkPerElement / tile_filters) + tiles * kWorkPerTile;
    if (static_cast<double>(nest.channels * nest.kernel_taps()) > kMostDepth) return HUGE_VAL;
  }
  return elements > kMostElements ? HUGE_VAL : total + elements * kWorkPerElement;
}

class Executor {
 public:
  Executor(const Program& program, const Pins& pins) : program_(program), pins_(pins), lives_(program) {}

  Execution run() {
    for (const Stage& stage : program_.stages) {
      if (&pins_.of(stage.steps.first) == &kNothingPinned) continue;
      const StageShape shape(program_, lives_, stage.steps);
      const std::int64_t down = stage.cut < 0 ? stage.bands / stage.bands_across : kMostBands;
      if (shape.members.empty()) continue;
      if (shape.faults.empty() || stage.bands == 1) {
        run_stage(stage.steps, shape, stage.cut < 0 ? in_rows(shape, stage.band_rows) : program_.cut_of(stage), down);
        continue;
      }
      // A grid's bands pass through layers, such as a resize, that have no arithmetic here. Each then runs alone.
      for (const Member& member : shape.members) {
        const Range step{stage.steps.first + member.offset, 1};
        const StageShape alone(program_, lives_, step);
        run_stage(step, alone, in_rows(alone, ceil_div(alone.last().nest.rows, down)), down);
      }
    }
    return result_;
  }

 private:
  /// What the result of one layer of a stage depends on.
  struct LayerKey {
    Nest nest;
    MemberSet producers = 0;
    bool escapes = false;
    std::array<ByLoop<std::int64_t>, 3> tiles;
    LoopOrder order;
    std::array<std::int32_t, 2> halo;

    bool operator==(const LayerKey&) const = default;
  };

  static BandCut in_rows(const StageShape& shape, std::int64_t rows) {
    ByBandAxis<std::int64_t> size{};
    size[slot(BandAxis::rows)] = rows;
    return shape.cut_into(size, false);
  }

  StageRun::Layer layer_of(Range steps, const StageShape& shape, const Member& member) const {
    const StepId id = steps.first + member.offset;
    const Step& step = program_.steps[id];
    StageRun::Layer layer{program_.tiling_of(step), &pins_.of(id)};
    // A grid's bands that lie side by side run here as tiles of one band.
    if (program_.freedom == Freedom::bands && step.bands.count > 0) {
      const std::int64_t columns = program_.bands_of(step).front().nest.columns;
      if (columns < member.nest.columns) layer.tiling.tile[slot(Loop::columns)] = columns;
    }
    if (step.op != OpKind::concatenation) return layer;
    layer.starts.resize(shape.members.size());
    std::int64_t start = 0;
    for (const ActivationId input : program_.inputs_of(step)) {
      const StepId offset = program_.activations[lives_.root[input]].producer - steps.first;
      const auto producer = std::ranges::find(shape.members, offset, &Member::offset);
      if (producer != shape.members.end()) layer.starts[producer - shape.members.begin()] = start;
      start += program_.activations[input].shape.inner(0);
    }
    return layer;
  }

  void run_stage(Range steps, const StageShape& shape, const BandCut& cut, std::int64_t most_down) {
    StageRun run{shape, cut, std::min({cut.trips[slot(BandAxis::rows)], most_down, claimed_bands(steps)})};
    std::vector<LayerKey> key;
    for (const Member& member : shape.members) {
      const auto& [tiling, pins, starts] = run.layers.emplace_back(layer_of(steps, shape, member));
      key.push_back({member.nest,
                     member.producers,
                     member.escapes,
                     {tiling.tile, pins->step, pins->count},
                     tiling.order,
                     pins->halo});
    }
    const auto layer_at = [&](const Member& member) { return program_.steps[steps.first + member.offset].layer; };
    const bool plain = cut.bands() == 1 && !shape.attention;
    if (plain && std::ranges::find(passed_, key) != passed_.end()) {
      result_.layers += std::ssize(key);
      return;
    }
    const double work = work_of(run);
    if (work > work_left_) {
      for (const Member& member : shape.members) result_.too_large.push_back(layer_at(member));
      return;
    }
    work_left_ -= work;
    result_.layers += std::ssize(key);
    const auto [outputs, equal] = shape.attention ? run_attention(run) : run_layers(run);
    if (equal != outputs) {
      result_.violations.push_back(
          {.fault = Fault::wrong_result, .layer = layer_at(shape.last()), .needed = outputs, .available = equal});
    } else if (plain) {
      passed_.push_back(std::move(key));
    }
  }

  std::int64_t claimed_bands(Range steps) const {
    for (const auto& [pinned, mapping] : pins_.stages) {
      if (pinned.end() == steps.end() && mapping->bands > 0) return mapping->bands;
    }
    return std::numeric_limits<std::int64_t>::max();
  }

  const Program& program_;
  const Pins& pins_;
  const TensorLives lives_;

  double work_left_ = kMostWork;
  std::vector<std::vector<LayerKey>> passed_;
  Execution result_;
};

}  // namespace

Execution execute_mapping(const Program& program, const Pins& pins) { return Executor(program, pins).run(); }

}  // namespace ledge
