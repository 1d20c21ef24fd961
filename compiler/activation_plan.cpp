#include "compiler/activation_plan.hpp"

#include "compiler/footprint.hpp"

namespace ledge {
namespace {

bool reads(const Program& program, StepId id, BufferId buffer) {
  const std::span<const BufferId> inputs = program.inputs_of(program.steps[id]);
  return std::ranges::find(inputs, buffer) != inputs.end();
}

bool joins_chain(const SplitJob& job, StepId id, StepId member) {
  return id >= 0 && id < job.steps() && job.program.steps[id].subgraph == job.program.steps[member].subgraph &&
         runs_in_bands(job.program.steps[id], job.layouts[id]);
}

}  // namespace

void ActivationPlanner::run(const SplitJob& job) {
  Program& program = job.program;
  capacity_ = job.hardware.memory_for(Operand::inputs).size_bytes;
  scratch_size_ = 0;
  scratch_.clear();
  size_buffers(job);
  find_lives(job);
  add_up(job);

  const Pins pins = match_mapping(job, program);
  program.stages.clear();
  StepId next = 0;
  for (const PinnedStage& pinned : pins.stages) {
    bool bandable = true;
    for (StepId id = pinned.steps.first; id < pinned.steps.end(); ++id)
      bandable &= joins_chain(job, id, pinned.steps.first);
    if (!bandable) continue;
    plan(job, next, pinned.steps.first);
    program.stages.push_back(run_in_bands(job, pinned.steps, &pinned));
    next = pinned.steps.end();
  }
  plan(job, next, job.steps());
  for (const Bytes bytes : program.activation_bytes_per_tile) {
    program.activation_peak_per_tile = std::max(program.activation_peak_per_tile, bytes);
  }
}

void ActivationPlanner::plan(const SplitJob& job, StepId first, StepId end) {
  std::vector<Stage>& stages = job.program.stages;
  std::vector<Bytes>& total = job.program.activation_bytes_per_tile;
  StepId earliest = first;  // That a new chain may start at.
  for (StepId id = first; id < end; id = stages.back().steps.end()) {
    Stage stage{.steps = {id, 1}};
    // Where only working space overflows, a tensor no larger than the step's own makes way.
    if (total[id] > capacity_ && own_[id] <= capacity_ && total[id] - working_bytes(job, id) <= capacity_) {
      spill_bystander(job, id, tile_bytes(job.layouts[id].output, job.hardware));
    }
    if (total[id] > capacity_ && joins_chain(job, id, id)) {
      stage = run_in_bands(job, find_chain(job, id, {earliest, end - earliest}), nullptr);
      stages.resize(stages.size() - (id - stage.steps.first));
      earliest = stage.steps.end();
    } else if (total[id] > capacity_) {
      spill_operands(job, id);
    }
    stages.push_back(stage);
  }
  // A step that still overflows works through its data in slices, and the verdict reports it.
  for (StepId id = first; id < end; ++id) total[id] = std::min(total[id], capacity_);
}

/// A result leaves for the host as soon as the call has no more use for it. Each call loads its own inputs.
void ActivationPlanner::find_lives(const SplitJob& job) {
  const Program& program = job.program;
  lives_.clear();
  life_of_.assign(program.buffers.size(), -1);
  const auto touch = [&](BufferId buffer, StepId id, bool read) {
    std::int32_t& index = life_of_[buffer];
    if (index >= 0 && program.steps[lives_[index].first].subgraph == program.steps[id].subgraph) {
      lives_[index].last = id;
      return;
    }
    index = static_cast<std::int32_t>(lives_.size());
    lives_.push_back({buffer, id, id, read});
  };
  for (StepId id = 0; id < job.steps(); ++id) {
    if (!job.on_accelerator(id)) continue;
    for (const BufferId input : program.inputs_of(program.steps[id])) touch(input, id, true);
    for (const BufferId output : program.outputs_of(program.steps[id])) touch(output, id, false);
  }
}

void ActivationPlanner::add_up(const SplitJob& job) {
  Program& program = job.program;
  std::vector<Bytes>& total = program.activation_bytes_per_tile;
  total.assign(program.steps.size() + 1, 0);
  for (const Life& life : lives_) {
    total[life.first] += program.buffers[life.buffer].bytes_per_tile;
    total[life.last + 1] -= program.buffers[life.buffer].bytes_per_tile;
  }
  total.pop_back();
  own_.assign(program.steps.size(), 0);
  Bytes live = 0;
  for (StepId id = 0; id < job.steps(); ++id) {
    live = checked_add(live, total[id]);
    total[id] = 0;
    if (!job.on_accelerator(id)) continue;
    const Step& step = program.steps[id];
    Bytes inputs = 0;
    Bytes outputs = 0;
    BufferId previous = -1;
    for (const BufferId input : program.inputs_of(step)) {
      if (input != previous) inputs += program.buffers[input].bytes_per_tile;
      previous = input;
    }
    for (const BufferId output : program.outputs_of(step)) outputs += program.buffers[output].bytes_per_tile;
    Bytes working = working_bytes(job, id);
    // Staging is over before the step writes its results.
    if (job.layouts[id].fed_by_host) working = std::max(working, staging_bytes(job.layouts[id].input) - outputs);
    own_[id] = inputs + outputs + working;
    total[id] = live + working;
  }
}

/// Spills the tensor that waits longest. One that a residual sum awaits stays, since bands can take in the sum.
bool ActivationPlanner::spill_bystander(const SplitJob& job, StepId id, Bytes largest) {
  const Program& program = job.program;
  const Life* chosen = nullptr;
  StepId farthest = id;
  for (const Life& life : lives_) {
    if (life.first >= id) break;
    const Buffer& buffer = program.buffers[life.buffer];
    if (life.last <= id || buffer.residence != Residence::on_chip) continue;
    if (tile_bytes(volume_of(buffer.shape), job.hardware) > largest) continue;
    StepId next = id;
    while (!reads(program, next, life.buffer)) ++next;
    if (next <= farthest || program.steps[next].op == OpKind::add) continue;
    chosen = &life;
    farthest = next;
  }
  if (chosen == nullptr) return false;
  spill(job, *chosen, id, farthest,
        {.rule = Rule::activation_spill, .needed = program.activation_bytes_per_tile[id], .available = capacity_});
  return true;
}

/// Takes a buffer off the chip from step `from`, until step `until` reads it.
void ActivationPlanner::spill(const SplitJob& job, Life life, StepId from, StepId until, Decision decision,
                              std::int64_t passes) {
  Program& program = job.program;
  Buffer& buffer = program.buffers[life.buffer];
  buffer.residence = Residence::spilled;
  for (StepId id = from; id < until; ++id) program.activation_bytes_per_tile[id] -= buffer.bytes_per_tile;

  const Bytes bytes = padded_bytes(volume_of(buffer.shape), job.hardware);
  decision.layer = program.steps[life.first].layer;
  decision.choice = Choice::spilled;
  decision.tensor = buffer.tensor;
  program.decisions.push_back(decision);
  program.transfers.push_back({life.first, TransferKind::spill_write, Rule::activation_spill, buffer.tensor, bytes});
  program.transfers.push_back(
      {until, TransferKind::spill_read, Rule::activation_spill, buffer.tensor, checked_mul(bytes, passes), passes});

  // Scratch is reused, so a spill is charged only what it adds to its size.
  scratch_.push_back({bytes, until});
  Bytes in_use = 0;
  for (const Scratch& stretch : scratch_) in_use = checked_add(in_use, stretch.last >= from ? stretch.bytes : 0);
  program.ledger.book(decision.layer, Rule::activation_spill, Account::spill,
                      std::max<Bytes>(0, in_use - scratch_size_));
  scratch_size_ = std::max(scratch_size_, in_use);
}

/// A step that bands cannot shrink reads its input back from the host, a slice of channels at a time.
void ActivationPlanner::spill_operands(const SplitJob& job, StepId id) {
  Program& program = job.program;
  const Step& step = program.steps[id];
  while (own_[id] <= capacity_ && program.activation_bytes_per_tile[id] > capacity_) {
    if (!spill_bystander(job, id, capacity_)) return;
  }
  if (own_[id] <= capacity_ || step.inputs.count == 0 || step.outputs.count == 0) return;
  const BufferId input = program.inputs_of(step).front();
  const Buffer& source = program.buffers[input];
  const Decision cause{step.layer, Rule::activation_too_large, Choice::spilled, true, source.tensor, own_[id],
                       capacity_};
  // A vector that a dense layer reads must lie on one tile, and no spill helps that.
  if (job.layouts[id].input.is_vector() && source.bytes_per_tile > capacity_) {
    program.decisions.push_back(
        {step.layer, Rule::activation_too_large, Choice::whole, true, source.tensor, source.bytes_per_tile, capacity_});
  } else if (job.made_in_call(source, step) && source.residence != Residence::spilled) {
    spill(job, {input, source.producer, id}, id, id, cause, ceil_div(own_[id], capacity_));
  } else {
    program.decisions.push_back(cause);
  }
}

ChainMemory ActivationPlanner::chain_memory(const SplitJob& job, Range chain) const {
  ChainMemory memory;
  for (const Life& life : lives_) {
    if (life.first >= chain.end()) break;
    if (life.last < chain.first) continue;
    const Buffer& buffer = job.program.buffers[life.buffer];
    if (buffer.residence == Residence::spilled) continue;
    if (life.first < chain.first) {
      (life.last < chain.end() ? memory.sources : memory.waiting) += buffer.bytes_per_tile;
    } else if (life.last >= chain.end()) {
      memory.kept += buffer.bytes_per_tile;
    } else if (!life.from_host && job.leaves_call(buffer)) {
      memory.returned += buffer.bytes_per_tile;
    }
  }
  return memory;
}

/// The chain grows until the tensors at both of its ends fit on the chip twice: whole, and in bands.
Range ActivationPlanner::find_chain(const SplitJob& job, StepId id, Range within) const {
  Range chain{id, 1};
  while (true) {
    const ChainMemory memory = chain_memory(job, chain);
    if (chain.end() < within.end() && joins_chain(job, chain.end(), id) &&
        (own_[chain.end()] > capacity_ || 2 * memory.kept > capacity_)) {
      ++chain.count;
    } else if (chain.first > within.first && joins_chain(job, chain.first - 1, id) && 2 * memory.sources > capacity_) {
      chain = {chain.first - 1, chain.count + 1};
    } else {
      return chain;
    }
  }
}

Stage ActivationPlanner::run_in_bands(const SplitJob& job, Range chain, const PinnedStage* pinned) {
  Program& program = job.program;
  ChainMemory memory = chain_memory(job, chain);
  while (2 * memory.waiting > capacity_ && spill_bystander(job, chain.first, capacity_))
    memory = chain_memory(job, chain);
  const bool results_fit = 2 * memory.kept <= capacity_;
  for (const Life& life : lives_) {
    if (life.first >= chain.end()) break;
    Buffer& buffer = program.buffers[life.buffer];
    if (life.first < chain.first || buffer.residence != Residence::on_chip) continue;
    if (life.last < chain.end()) {
      buffer.residence = Residence::banded;
    } else if (!results_fit) {
      StepId next = chain.end();
      while (!reads(program, next, life.buffer)) ++next;
      memory.kept -= buffer.bytes_per_tile;
      memory.returned += buffer.bytes_per_tile;
      spill(job, life, chain.end(), next,
            {.rule = Rule::activation_spill,
             .assumed = true,
             .needed = 2 * buffer.bytes_per_tile,
             .available = capacity_});
    }
  }
  // What could not be spilled is taken to make way, rather than shrink the bands to nothing.
  memory.waiting = std::min(memory.waiting, capacity_ / 2);

  std::vector<Bytes>& total = program.activation_bytes_per_tile;
  const Bytes needed = std::ranges::max(std::span(total).subspan(chain.first, chain.count));
  for (StepId member = chain.first; member < chain.end(); ++member) {
    program.decisions.push_back(
        {program.steps[member].layer, Rule::row_bands, Choice::banded, false, kNoTensor, needed, capacity_});
  }
  const bool cut_given =
      pinned != nullptr && pinned->mapping->band_rows + pinned->mapping->band_columns + pinned->mapping->bands > 0;
  const Stage stage = cut_given ? cut_as_pinned(job, *pinned, memory, own_, total)
                                : cut_into_bands(job, chain, memory, capacity_, own_, total);
  for (StepId member = chain.first; member < chain.end(); ++member) {
    for (const BufferId output : program.outputs_of(program.steps[member])) {
      Buffer& buffer = program.buffers[output];
      if (buffer.residence == Residence::banded) buffer.bytes_per_tile = ceil_div(buffer.bytes_per_tile, stage.bands);
    }
  }
  return stage;
}

}  // namespace ledge
