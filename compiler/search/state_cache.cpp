// The keys and values of all blocks lie together at the top of the memory that keeps activations, or all off chip.
#include "compiler/search/state_cache.hpp"

#include <algorithm>

#include "compiler/search/stage_plan.hpp"
#include "configs/hierarchy.hpp"

namespace ledge {
namespace {

/// The cache takes the memory in parts of this many, so that neighbouring contexts leave the tiles the same room.
constexpr std::int64_t kParts = 64;
/// One that takes no more than this many of them costs the tiles too little for a second plan to be worth its time.
constexpr std::int64_t kHarmlessParts = 4;

class StateCache {
 public:
  StateCache(const Job& job, const Program& program)
      : job_(job),
        memory_(job.hardware.outer_memory_for(Operand::inputs)),
        size_(job.hardware.keep_activations && can_keep(job.hardware, Operand::inputs)
                  ? memory_.size_bytes - memory_.size_bytes % memory_.alignment_bytes
                  : 0) {
    for (ActivationId id = 0; id < std::ssize(program.activations); ++id) {
      const Activation& activation = program.activations[id];
      if (!activation.state || program.steps[activation.producer].kind == StepKind::host) continue;
      caches_.push_back(id);
      needed_ = checked_add(needed_, bytes_of(program, id));
    }
  }

  void run(const PlanFunction& plan, Program& program) const {
    const Bytes part = round_up(ceil_div(size_, kParts), memory_.alignment_bytes);
    std::optional<Score> kept;
    Program trial;
    if (!caches_.empty() && needed_ < size_ && round_up(needed_, part) < size_) {
      Hardware rest = job_.hardware;
      rest.memories[job_.hardware.index_of(memory_)].size_bytes = size_ - round_up(needed_, part);
      trial = program;
      for (const ActivationId id : caches_) trial.activations[id].residence = Residence::on_chip;
      kept = plan({job_.sized, rest, job_.options}, IfNothingFits::give_up, trial);
    }
    if (!kept || needed_ > kHarmlessParts * part) {
      const std::optional<Score> apart = plan(job_, IfNothingFits::refuse, program);
      const double tolerance = 1 + tolerance_of(job_.options.objective);
      if (!kept || (apart && apart->objective * tolerance < kept->objective)) return record(Choice::off_chip, program);
    }
    program = std::move(trial);
    record(Choice::on_chip, program);
  }

 private:
  /// On each core, for all repeats.
  Bytes bytes_of(const Program& program, ActivationId id) const {
    const Activation& cache = program.activations[id];
    return checked_mul(kept_bytes(cache.bytes, job_.hardware), program.steps[cache.producer].repeats);
  }

  void record(Choice choice, Program& program) const {
    if (caches_.empty()) return;
    Bytes address = size_;
    for (const ActivationId id : caches_) {
      Activation& cache = program.activations[id];
      if (choice == Choice::off_chip) {
        program.ledger.book(program.steps[cache.producer].layer, Rule::kv_cache, Account::spill, cache.bytes);
        continue;
      }
      cache.bytes_per_core = bytes_of(program, id);
      address -= cache.bytes_per_core;
      program.buffers.push_back({.contents = Contents::activation,
                                 .memory = job_.hardware.index_of(memory_),
                                 .bits = cache.bits,
                                 .owner = id,
                                 .last = static_cast<StepId>(program.steps.size() - 1),
                                 .bytes = cache.bytes_per_core,
                                 .address = address});
    }
    const LayerId first = program.steps[program.activations[caches_[0]].producer].layer;
    program.decisions.push_back({first, Rule::kv_cache, choice, false, kNoTensor, needed_, size_});
    for (Transfer& transfer : program.transfers) {
      const std::span<const ActivationId> read = program.inputs_of(program.steps[transfer.step]);
      if (transfer.operand == Operand::weights && read.size() > 1 && program.activations[read[1]].state)
        transfer.rule = Rule::kv_cache;
    }
  }

  const Job& job_;
  const Memory& memory_;
  const Bytes size_;  ///< Of the memory, aligned; 0 if it keeps nothing.
  std::vector<ActivationId> caches_;
  Bytes needed_ = 0;
};

}  // namespace

void plan_with_state(const Job& job, const PlanFunction& plan, Program& program) {
  StateCache(job, program).run(plan, program);
}

}  // namespace ledge
