#include "compiler/edgetpu/parameter_cache.hpp"

namespace ledge {
namespace {

/// A convolution's weights are passed around, and each core needs room for one tap of the filters that it is running.
Bytes usable_core_bytes(const SplitJob& job) {
  std::int64_t depth = job.hardware.split.reserved_depth;
  for (StepId id = 0; id < job.steps(); ++id) {
    const Step& step = job.program.steps[id];
    if (step.kind != StepKind::matrix || step.parameter_rule != Rule::weights || job.layouts[id].dense) continue;
    depth = std::max(depth, step.nest.channels);
  }
  const Bytes size = job.hardware.memory_for(Operand::weights).size_bytes;
  return size - std::min(size / 2, checked_mul(depth, job.hardware.array.columns));
}

Transfer weight_load(const SplitJob& job, StepId id, Timing timing, Rule rule) {
  return {.step = id,
          .timing = timing,
          .operand = Operand::weights,
          .rule = rule,
          .destination = job.hardware.index_of(job.hardware.memory_for(Operand::weights)),
          .bytes = job.program.steps[id].parameter_bytes};
}

void stream(const SplitJob& job, const Stage& stage, StepId id, Rule rule) {
  Program& program = job.program;
  const Step& step = program.steps[id];
  // A step that only renames its data has no compute to hide them behind.
  const bool computes = step.bands.count > 0;
  Transfer transfer = weight_load(job, id, computes ? Timing::stream : Timing::before_step, rule);
  // Each band reads all of the weights, but only its own part of a constant operand.
  transfer.parts = rule == Rule::constant_operand ? 1 : stage.bands;
  transfer.bytes = checked_mul(transfer.bytes, transfer.parts);
  if (computes) program.bands[step.bands.first].transfers = {static_cast<std::int32_t>(program.transfers.size()), 1};
  program.transfers.push_back(transfer);
  program.ledger.book(step.layer, rule, Account::streamed_parameters, step.parameter_bytes);
}

void keep(const SplitJob& job, StepId id, ParameterCache& cache) {
  Program& program = job.program;
  const Transfer& load =
      program.transfers.emplace_back(weight_load(job, id, Timing::first_inference, program.steps[id].parameter_rule));
  const Bytes bytes = checked_mul(job.layouts[id].cache_bytes, program.steps[id].repeats);
  program.buffers.push_back({.contents = Contents::parameters,
                             .operand = Operand::weights,
                             .memory = load.destination,
                             .owner = id,
                             .first = 0,
                             .last = job.steps() - 1,
                             .bytes = bytes / job.hardware.grid.cores()});
  cache.remaining_bytes -= bytes;
  cache.used_bytes += bytes;
}

}  // namespace

void cache_parameters(const SplitJob& job) {
  Program& program = job.program;
  const Bytes core_room = usable_core_bytes(job);
  ParameterCache& cache = program.parameter_cache.emplace();
  cache.remaining_bytes =
      std::max<Bytes>(0, checked_mul(core_room, job.hardware.grid.cores()) - job.options.cache_taken);
  for (const Stage& stage : program.stages) {
    for (StepId id = stage.steps.first; id < stage.steps.end(); ++id) {
      Step& step = program.steps[id];
      const StepLayout& layout = job.layouts[id];
      if (step.parameter_bytes == 0) continue;
      if (layout.cache_bytes == 0) {
        stream(job, stage, id, step.parameter_rule);
        continue;
      }
      // Streaming is booked as a move out of the cache, so that a layer's size and its eviction are separate causes.
      program.ledger.book(step.layer, step.parameter_rule, Account::cached_parameters, step.parameter_bytes);
      const bool too_wide = layout.cache_core_bytes > core_room;
      const Rule rule = too_wide ? Rule::cache_core_capacity : Rule::cache_capacity;
      const Bytes bytes = checked_mul(layout.cache_bytes, step.repeats);
      step.cached = !too_wide && bytes <= cache.remaining_bytes;
      program.decisions.push_back({step.layer, rule, step.cached ? Choice::cached : Choice::streamed, false, kNoTensor,
                                   too_wide ? layout.cache_core_bytes : bytes,
                                   too_wide ? core_room : cache.remaining_bytes});
      if (step.cached) {
        keep(job, id, cache);
      } else {
        program.ledger.book(step.layer, rule, Account::cached_parameters, -step.parameter_bytes);
        stream(job, stage, id, rule);
      }
    }
  }
}

}  // namespace ledge
