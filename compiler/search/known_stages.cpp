#include "compiler/search/known_stages.hpp"

#include "compiler/passes/tiled_layer.hpp"
#include "configs/hierarchy.hpp"
#include "program/stages/step_loops.hpp"

namespace ledge {
namespace {

/// Of runs and layers together. A few points of a sweep fit, and later ones seldom come back to earlier sizes.
constexpr std::size_t kMostKnown = 12000;

}  // namespace

std::size_t KnownStages::SignatureHash::operator()(const Signature& signature) const {
  std::size_t hash = 0;
  for (const std::int64_t value : signature) hash = hash * 1000003 + static_cast<std::size_t>(value);
  return hash;
}

bool KnownStages::serves(const Job& job) {
  if (objective_ != job.options.objective || job.options.mapping || runs_ + layers_.size() > kMostKnown) return false;
  // The size of the memory that keeps activations enters each question as its room. Only the energy of an access, and
  // the choice of inner tiles, read the size itself.
  const std::size_t index =
      static_cast<std::uint8_t>(job.hardware.index_of(job.hardware.outer_memory_for(Operand::inputs)));
  const bool by_room = !needs_energy(job.options.objective) && outermost_level(job.hardware) == 1;
  if (index < hardware_.memories.size() && by_room)
    hardware_.memories[index].size_bytes = job.hardware.memories[index].size_bytes;
  return hardware_ == job.hardware;
}

KnownStages& KnownStages::for_job(const Job& job, Mapper& mapper) {
  thread_local KnownStages known;
  if (!known.serves(job)) {
    known = {};
    known.hardware_ = job.hardware;
    if (!job.options.mapping) known.objective_ = job.options.objective;
  }
  known.layers_.use(mapper, job.hardware, job.options.objective);
  return known;
}

std::vector<std::int32_t> KnownStages::classify(const Program& program, const TensorLives& lives, const Pins& pins) {
  std::vector<std::int32_t> all;
  all.reserve(program.steps.size());
  Signature signature;
  for (StepId id = 0; id < std::ssize(program.steps); ++id) {
    const Step& step = program.steps[id];
    const Nest& nest = step.nest;
    const KnownLayers::Entry* const layer =
        is_tiled(program, step) ? &layers_.entry(tiled_layer(program, step, layers_.hardware()), pins.of(id)) : nullptr;
    signature = {layer == nullptr ? -1 : layer->number(),
                 &pins.of(id) == &kNothingPinned ? -1 : id,
                 static_cast<std::int64_t>(step.op),
                 (step.rides ? 1 : 0) + (step.transposes_data ? 2 : 0) + (step.cached ? 4 : 0),
                 step.parameter_bytes,
                 step.mask.tokens,
                 step.mask.window,
                 step.inputs.count};
    if (nest.transposed)
      signature.insert(signature.end(), {nest.row_stride, nest.column_stride, nest.pad_top, nest.pad_left});
    const auto describe = [&](ActivationId operand, StepId distance) {
      const Activation& activation = program.activations[operand];
      const bool stays = activation.state && activation.residence == Residence::on_chip;
      signature.insert(signature.end(), {std::min(distance, kFarthest), activation.bits, activation.written_bits,
                                         (activation.state ? 1 : 0) + (stays ? 1 : 0), activation.shape.rank()});
      signature.insert(signature.end(), activation.shape.begin(), activation.shape.end());
    };
    for (const ActivationId input : program.inputs_of(step)) {
      const StepId producer = program.activations[lives.root[input]].producer;
      describe(input, producer < 0 ? kFarthest : id - producer);
    }
    for (const ActivationId output : program.outputs_of(step)) {
      const ActivationId root = lives.root[output];
      describe(output, lives.leaves[root] ? kFarthest : lives.death[root] - id);
    }
    all.push_back(classes_.try_emplace(signature, classes_.size()).first->second);
  }
  return all;
}

KnownStages::Run& KnownStages::extend(Run& run, std::int32_t step_class) {
  const auto found =
      std::ranges::lower_bound(run.longer, step_class, {}, [](const auto& entry) { return entry.first; });
  if (found != run.longer.end() && found->first == step_class) return *found->second;
  ++runs_;
  return *run.longer.emplace(found, step_class, std::make_unique<Run>())->second;
}

StageSearch& KnownStages::search(Run& run, const StagePlace& place) {
  if (!run.search) run.search = std::make_unique<StageSearch>(place);
  return *run.search;
}

}  // namespace ledge
