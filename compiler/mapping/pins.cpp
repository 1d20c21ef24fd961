#include "compiler/mapping/pins.hpp"

#include <algorithm>
#include <unordered_map>

#include "compiler/mapping/level_pins.hpp"
#include "compiler/passes/step_loops.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace ledge {
namespace {

class LayerFinder {
 public:
  LayerFinder(const Job& job, const Program& program) : job_(job), program_(program), step_of_(job.layers(), -1) {
    for (LayerId layer = 0; layer < job.layers(); ++layer) {
      names_.emplace_back(job.op(layer).name);
      layers_.emplace(names_.back(), layer);
    }
    for (StepId id = 0; id < std::ssize(program.steps); ++id) step_of_[program.steps[id].layer] = id;
  }

  StepId step_for(const LayerMapping& layer) const {
    const StepId id = step_of_[layer_for(layer)];
    const bool on_host = id >= 0 && program_.steps[id].kind == StepKind::host;
    // Where only bands can be set, they may pass through views.
    if (id >= 0 && !on_host && (program_.freedom == Freedom::bands || is_tiled(program_, program_.steps[id])))
      return id;
    throw InputError("{}: '{}' {}, so it has nothing to tile; leave it out", layer.place, layer.name,
                     on_host ? "runs on the host" : "moves no data");
  }

 private:
  LayerId layer_for(const LayerMapping& layer) const {
    const auto index = layer.name.starts_with('#') ? to_integer(layer.name.substr(1)) : std::nullopt;
    if (index && *index >= 0 && *index < job_.layers()) return static_cast<LayerId>(*index);
    if (const auto found = layers_.find(layer.name); found != layers_.end()) return found->second;
    if (const auto found = find_name(layer.name, names_)) return static_cast<LayerId>(*found);
    throw InputError("{}: {} has no layer '{}'; did you mean '{}'?", layer.place, job_.graph().name, layer.name,
                     nearest_name(layer.name, names_));
  }

  const Job& job_;
  const Program& program_;
  std::vector<StepId> step_of_;
  std::vector<std::string_view> names_;
  std::unordered_map<std::string_view, LayerId> layers_;
};

/// Whether some rows of `consumer` need only some rows of what `producer` makes.
bool follows_by_rows(const Program& program, const Step& producer, const Step& consumer, ActivationId passed) {
  if (!is_tiled(program, producer) || !is_tiled(program, consumer)) return false;
  const Nest made = tiled_nest(program, producer);
  const Nest read = tiled_nest(program, consumer);
  if (producer.nest.transposed || consumer.nest.transposed || producer.outputs.count != 1) return false;
  if (made.batch != read.batch || made.rows != read.input_rows || made.columns != read.input_columns) return false;
  if (producer.op == OpKind::batch_matmul || consumer.op == OpKind::batch_matmul) return false;
  if (consumer.kind == StepKind::matrix || consumer.kind == StepKind::depthwise) {
    return consumer.parameter_bytes > 0 && made.outputs() == read.inputs();
  }
  const Activation& output = program.activations[program.outputs_of(consumer)[0]];
  if (consumer.op == OpKind::concatenation) return output.shape.inner(0) > program.activations[passed].shape.inner(0);
  const bool over_the_map = traits_of(consumer.op).has(OpTraits::kSpansMap);
  return consumer.kind == StepKind::vector && !over_the_map && read.channels == 1 &&
         made.groups * made.filters == read.groups;
}

void check_loop_names(const LayerMapping& layer, const Step& step) {
  const Nest& nest = step.nest;
  const bool is_product = step.kind == StepKind::matrix && nest.batch * nest.columns * nest.kernel_taps() == 1;
  if (layer.product_place.empty() || is_product) return;
  throw InputError("{}: M, N and K are the loops of a matrix product, and '{}' is a {}; name its loops as {}",
                   layer.product_place, layer.name, traits_of(step.op).name, join(kLoopNames));
}

/// Refuses what the compiler gives no say in.
void check_freedom(const StageMapping& stage, Freedom freedom, const Hardware& hardware) {
  if (freedom == Freedom::tiles) {
    if (stage.band_columns == 0) return;
    throw InputError("{}: {} cuts bands by rows only; drop 'band_columns'", stage.place, hardware.name);
  }
  for (const LayerMapping& layer : stage.layers) {
    if (!layer.tiled) continue;
    throw InputError(
        "{}: {} splits every layer over its grid, so only bands and halos can be set; for tiles, choose "
        "an array with --config, such as systolic-32x32",
        layer.place, hardware.name);
  }
}

}  // namespace

std::vector<Violation> fusion_faults(const Program& program, Range steps) {
  std::vector<Violation> found;
  for (StepId id = steps.first; id < steps.end(); ++id) {
    const Step& step = program.steps[id];
    for (const ActivationId input : program.inputs_of(step)) {
      const Activation& activation = program.activations[input];
      if (activation.producer < steps.first ||
          follows_by_rows(program, program.steps[activation.producer], step, input))
        continue;
      found.push_back({Fault::not_bandable, step.layer, Loop::rows, {}, {activation.tensor}});
    }
    if (id == steps.end() - 1) continue;
    for (const ActivationId output : program.outputs_of(step)) {
      const Activation& activation = program.activations[output];
      if (activation.last_use > id && activation.last_use < steps.end()) continue;
      found.push_back({Fault::escapes_stage, step.layer, Loop::rows, {}, {activation.tensor}});
    }
  }
  return found;
}

Pins match_mapping(const Job& job, const Program& program) {
  Pins pins;
  if (!job.options.mapping) return pins;
  const LayerFinder finder(job, program);
  pins.by_step.assign(program.steps.size(), nullptr);
  for (const StageMapping& stage : job.options.mapping->stages) {
    const std::size_t earlier_violations = pins.violations.size();
    check_freedom(stage, program.freedom, job.hardware);
    Range steps;
    for (const LayerMapping& layer : stage.layers) {
      const StepId id = finder.step_for(layer);
      if (const LayerMapping* const first = pins.by_step[id]) {
        throw InputError("{}: '{}' is already mapped at {}; list it once", layer.place, layer.name, first->place);
      }
      check_loop_names(layer, program.steps[id]);
      check_level_pins(layer, program.steps[id], job.hardware);
      pins.by_step[id] = &layer;
      if (steps.count == 0) steps.first = id;
      if (id != steps.end() && pins.violations.size() == earlier_violations) {
        pins.violations.push_back({Fault::not_adjacent, program.steps[id].layer});
      }
      ++steps.count;
    }
    if (steps.count == 1 && stage.band_rows == 0) continue;
    if (pins.violations.size() == earlier_violations && program.freedom == Freedom::tiles) {
      std::ranges::copy(fusion_faults(program, steps), std::back_inserter(pins.violations));
    }
    if (pins.violations.size() != earlier_violations) continue;

    const std::int64_t rows = tiled_nest(program, program.steps[steps.end() - 1]).rows;
    if (stage.band_rows > 0 && ceil_div(rows, stage.band_rows) > kMostBands) {
      throw InputError("{}: more than {} bands, the limit; raise 'band_rows'", stage.place, kMostBands);
    }
    pins.stages.push_back({steps, &stage});
  }
  std::ranges::sort(pins.stages, {}, [](const PinnedStage& stage) { return stage.steps.first; });
  return pins;
}

}  // namespace ledge
