#include "compiler/mapping/pins.hpp"

#include <algorithm>
#include <unordered_map>

#include "compiler/mapping/level_pins.hpp"
#include "program/stages/stage_shape.hpp"
#include "program/stages/step_loops.hpp"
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

void check_loop_names(const LayerMapping& layer, const Step& step) {
  const Nest& nest = step.nest;
  const bool is_product = step.kind == StepKind::matrix && nest.batch * nest.columns * nest.kernel_taps() == 1;
  if (layer.product_place.empty() || is_product) return;
  throw InputError("{}: M, N and K are the loops of a matrix product, and '{}' is a {}; name its loops as {}",
                   layer.product_place, layer.name, traits_of(step.op).name, join(kLoopNames));
}

/// Refuses what the compiler gives no say in.
void check_freedom(const StageMapping& stage, Freedom freedom, const Hardware& hardware) {
  if (freedom == Freedom::tiles) return;
  if (stage.band_groups + stage.band_batch + stage.band_keys > 0 || stage.keeps_halos) {
    throw InputError("{}: {} cuts bands by rows and columns only, and computes their halos again; drop the other keys",
                     stage.place, hardware.name);
  }
  for (const LayerMapping& layer : stage.layers) {
    if (!layer.tiled) continue;
    throw InputError(
        "{}: {} splits every layer over its grid, so only bands and halos can be set; for tiles, choose "
        "an array with --config, such as systolic-32x32",
        layer.place, hardware.name);
  }
}

void check_band_sizes(const StageMapping& stage, const StageShape& shape) {
  if (stage.band_keys > 0 && !shape.attention) {
    throw InputError(
        "{}: 'band_keys' is for a stage of a product, a softmax and a product of the result, with nothing wanted "
        "outside but that; drop it, or make those layers a stage",
        stage.place);
  }
  const BandCut cut = shape.cut_into(stage.band_sizes(), false);
  constexpr ByBandAxis<std::string_view> kBandKeys{"band_groups", "band_batch", "band_columns", "band_rows",
                                                   "band_keys"};
  const auto most = std::ranges::max_element(cut.trips);
  if (*most <= kMostBands && cut.bands() <= kMostBandsInAll) return;
  throw InputError("{}: more than {} bands, the limit; raise '{}'", stage.place,
                   *most > kMostBands ? kMostBands : kMostBandsInAll, kBandKeys[most - cut.trips.begin()]);
}

}  // namespace

Pins match_mapping(const Job& job, const Program& program) {
  Pins pins;
  if (!job.options.mapping) return pins;
  const LayerFinder finder(job, program);
  const TensorLives lives(program);
  const bool on_array = program.freedom == Freedom::tiles;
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
      // Views have nothing to tile, and so are not listed.
      while (on_array && steps.end() < id && program.steps[steps.end()].kind == StepKind::view) ++steps.count;
      if (id != steps.end() && pins.violations.size() == earlier_violations) {
        pins.violations.push_back({Fault::not_adjacent, program.steps[id].layer});
      }
      ++steps.count;
    }
    if (steps.count == 1 && std::ranges::max(stage.band_sizes()) == 0) continue;
    if (pins.violations.size() != earlier_violations) continue;
    const StageShape shape(program, lives, steps);
    if (on_array) std::ranges::copy(shape.faults, std::back_inserter(pins.violations));
    if (pins.violations.size() != earlier_violations) continue;
    if (!shape.members.empty()) check_band_sizes(stage, shape);
    pins.stages.push_back({steps, &stage});
  }
  std::ranges::sort(pins.stages, {}, [](const PinnedStage& stage) { return stage.steps.first; });
  return pins;
}

}  // namespace ledge
