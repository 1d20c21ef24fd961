#include "compiler/search/adopt_plan.hpp"

#include "compiler/search/adopt_levels.hpp"
#include "compiler/search/early_loads.hpp"
#include "compiler/search/stage_decisions.hpp"
#include "compiler/search/write_step.hpp"
#include "program/stages/step_loops.hpp"

namespace ledge {
namespace {

class Adopter {
 public:
  Adopter(const Job& job, const Pins& pins, const TensorLives& lives, std::span<const std::optional<Block>> kept,
          Program& program)
      : job_(job),
        hardware_(job.hardware),
        memory_(hardware_.outer_memory_for(Operand::inputs)),
        pins_(pins),
        lives_(lives),
        kept_(kept),
        program_(program) {}

  void run(std::span<const PlannedStage> stages) {
    lay_out_stages(stages);
    for (Activation& activation : program_.activations) {
      if (!activation.state) activation.residence = Residence::off_chip;
    }
    auto planned = stages.begin();
    for (Stage& stage : program_.stages) {
      if (planned != stages.end() && planned->steps.first == stage.steps.first) adopt(*planned++, stage);
    }
    for (std::size_t id = 0; id < lives_.root.size(); ++id)
      program_.activations[id].residence = program_.activations[lives_.root[id]].residence;
    if (job_.options.fusion) start_loads_early(job_, lives_, program_);
  }

 private:
  void lay_out_stages(std::span<const PlannedStage> stages) {
    program_.stages.clear();
    auto planned = stages.begin();
    for (StepId id = 0; id < std::ssize(program_.steps); id = program_.stages.back().steps.end()) {
      const bool starts = planned != stages.end() && planned->steps.first == id;
      const Range steps = starts ? planned++->steps : Range{id, 1};
      program_.stages.push_back({.steps = steps});
      stage_ends_.insert(stage_ends_.end(), steps.count, steps.end() - 1);
    }
  }

  void adopt(const PlannedStage& planned, Stage& stage) {
    const StageShape& shape = *planned.setting->shape;
    std::erase_if(blocks_, [&](const Block& block) { return lives_.death[block.activation] < stage.steps.first; });
    for (const Member& member : shape.members) keep_output(stage, member);
    if (planned.plan != nullptr) cut(*planned.plan, shape, stage);
    for (std::size_t i = 0; i < shape.members.size(); ++i) {
      const StepId id = stage.steps.first + shape.members[i].offset;
      for (const ActivationId output : program_.outputs_of(program_.steps[id])) settle(planned, stage, i, output);
      if (planned.plan != nullptr) add_stage_buffers(planned, i);
      if (!shape.members[i].rides) adopt_tiling(planned, i);
    }
    write_steps(stage, shape, planned.setting->layers, hardware_, program_);
    if (planned.plan != nullptr)
      record_stage_decisions(planned, largest_gap(blocks_, memory_).bytes, hardware_, program_);
  }

  void cut(const StagePlan& plan, const StageShape& shape, Stage& stage) {
    const BandCut& cut = plan.choice.cut;
    stage.cut = static_cast<std::int32_t>(program_.cuts.size());
    program_.cuts.push_back(cut);
    stage.bands = cut.bands();
    stage.bands_across = cut.trips[slot(BandAxis::columns)];
    stage.band_rows = cut.cuts(BandAxis::rows) ? cut.size[slot(BandAxis::rows)] : shape.last()[BandAxis::rows].extent();
  }

  void add_activation_buffer(ActivationId id, Block block, StepId first, StepId last) {
    Activation& activation = program_.activations[id];
    activation.bytes_per_core = block.bytes;
    activation.last_use = std::max(activation.last_use, lives_.death[id]);
    program_.buffers.push_back({Contents::activation, Operand::inputs, hardware_.index_of(memory_), activation.bits, id,
                                first, last, block.bytes, block.offset});
  }

  /// Every band writes to it and reads from it, so it lives through whole stages.
  void keep_output(const Stage& stage, const Member& member) {
    const ActivationId output = program_.outputs_of(program_.steps[stage.steps.first + member.offset])[0];
    const std::optional<Block>& block = kept_[output];
    if (!block) return;
    insert_block(blocks_, *block);
    add_activation_buffer(output, *block, stage.steps.first, stage_ends_[lives_.death[output]]);
  }

  /// Says where an output resides, and why.
  void settle(const PlannedStage& planned, const Stage& stage, std::size_t i, ActivationId id) {
    Activation& activation = program_.activations[id];
    const Member& member = planned.setting->shape->members[i];
    if (!member.escapes) activation.residence = Residence::banded;
    activation.banded_copy = member.escapes && planned.setting->layers[i].needs_band;
    if (!member.escapes || lives_.leaves[id]) return;
    activation.residence = kept_[id] ? Residence::on_chip : Residence::spilled;
    const LayerId layer = program_.steps[activation.producer].layer;
    Decision decision{.layer = layer,
                      .rule = Rule::kept_on_chip,
                      .choice = kept_[id] ? Choice::on_chip : Choice::off_chip,
                      .tensor = activation.tensor,
                      .needed = kept_bytes(activation.bytes, hardware_),
                      .available = memory_.size_bytes};
    for (const Block& block : blocks_) {
      if (block.activation != id) decision.available = std::max<Bytes>(decision.available - block.bytes, 0);
    }
    if (hardware_.keep_activations) program_.decisions.push_back(decision);
    const bool ends_fusion = stage.bands > 1 && i > 0 && activation.producer + 1 == stage.steps.end();
    if (!kept_[id])
      program_.ledger.book(layer, ends_fusion ? Rule::fusion : Rule::kept_on_chip, Account::spill, activation.bytes);
  }

  static Block shifted(Block block, Bytes base) { return {block.offset + base, block.bytes}; }
  bool shares_memory(Operand operand) const { return &hardware_.outer_memory_for(operand) == &memory_; }

  void add_stage_buffers(const PlannedStage& planned, std::size_t i) {
    const auto& [steps, setting, mapped, plan, base] = planned;
    const std::vector<Member>& members = setting->shape->members;
    const MemberPlan& own = plan->members[i];
    const StepId id = steps.first + members[i].offset;
    Step& step = program_.steps[id];
    if (own.band.bytes > 0) {
      const StepId first = own.keeps_rows ? 0 : members[setting->shape->host_of(i)].offset;
      const StepId last = own.keeps_rows ? steps.count - 1 : members[members[i].last_reader.value_or(i)].offset;
      add_activation_buffer(program_.outputs_of(step)[0], shifted(own.band, base), steps.first + first,
                            steps.first + last);
    }
    step.holds_weights = own.weights.bytes > 0;
    if (step.holds_weights) {
      program_.buffers.push_back(
          {Contents::parameters, Operand::weights, hardware_.index_of(hardware_.outer_memory_for(Operand::weights)),
           static_cast<std::uint8_t>(setting->layers[i].layer.uses[slot(Operand::weights)].bits), id, steps.first,
           steps.end() - 1, own.weights.bytes, own.weights.offset + (shares_memory(Operand::weights) ? base : 0)});
    }
    if (plan->sums.bytes > 0 && i + 1 == members.size()) {
      program_.buffers.push_back({Contents::scratch, Operand::outputs, hardware_.index_of(memory_),
                                  static_cast<std::uint8_t>(hardware_.bits.accumulators), id, steps.first,
                                  steps.end() - 1, plan->sums.bytes, plan->sums.offset + base});
    }
  }

  /// What lies in the inputs' memory while a member runs, besides its tiles.
  void find_taken(const PlannedStage& planned, std::size_t at, std::vector<Block>& taken) const {
    taken = blocks_;
    if (planned.plan == nullptr) return;
    const StageShape& shape = *planned.setting->shape;
    const auto add = [&](const Block& block) {
      if (block.bytes > 0) insert_block(taken, shifted(block, planned.base));
    };
    add(planned.plan->sums);
    for (std::size_t i = 0; i < shape.members.size(); ++i) {
      const MemberPlan& member = planned.plan->members[i];
      if (member.keeps_rows || (shape.host_of(i) <= at && shape.members[i].last_reader >= at)) add(member.band);
      if (shares_memory(Operand::weights)) add(member.weights);
    }
  }

  void adopt_tiling(const PlannedStage& planned, std::size_t i) {
    const StepId id = planned.steps.first + planned.setting->shape->members[i].offset;
    const Step& step = program_.steps[id];
    const MappedLayer& mapped = planned.plan == nullptr ? *planned.mapped : planned.plan->members[i].mapped;
    TiledLayer layer = planned.setting->layers[i].layer;
    if (planned.plan != nullptr) layer.nest = planned.plan->members[i].largest;
    if (!mapped.fits && !job_.options.mapping) refuse_misfit(mapped, layer, job_.op(step.layer).name, hardware_);
    adopt_levels(mapped, layer, id, hardware_, program_);
    for (std::vector<Block>& blocks : taken_) blocks.clear();
    find_taken(planned, i, taken_[hardware_.index_of(memory_)]);
    const Bytes room = largest_gap(taken_[hardware_.index_of(memory_)], memory_).bytes;
    place_tiles(id, layer, mapped);
    program_.decisions.push_back({step.layer, Rule::tiling, Choice::tiled, false, kNoTensor, mapped.room_bytes, room});
  }

  /// The pinned buffers go first. The others lie at the bottom of the largest gap and at its top in turn, which leaves
  /// the next step room to load its first tiles.
  void place_tiles(StepId id, const TiledLayer& layer, const MappedLayer& mapped) {
    const TiledNest nest(layer.nest, mapped.tiling, hardware_.grid);
    for (const bool pinned : {true, false}) {
      for (const Operand operand : kOperands) {
        const Bytes bytes = mapped.buffer_bytes[slot(operand)];
        const std::optional<Bytes>& given = pins_.of(id).offsets[slot(operand)];
        if (bytes == 0 || given.has_value() != pinned) continue;
        const Memory& memory = hardware_.outer_memory_for(operand);
        std::vector<Block>& blocks = taken_[hardware_.index_of(memory)];
        const Block gap = largest_gap(blocks, memory);
        const Bytes chosen = gap.bytes < bytes ? force_fit(blocks, memory, bytes)
                             : at_top_         ? gap.end() - bytes
                                               : gap.offset;
        const Bytes offset = given.value_or(chosen);
        insert_block(blocks, {offset, bytes});
        const double copies = buffer_copies(nest.loops(), operand, mapped.tiling);
        program_.buffers.push_back({Contents::tiles, operand, hardware_.index_of(memory),
                                    static_cast<std::uint8_t>(layer.uses[slot(operand)].bits), id, id, id, bytes,
                                    offset, checked_round(copies)});
      }
    }
    at_top_ = !at_top_ && job_.options.fusion;
  }

  const Job& job_;
  const Hardware& hardware_;
  const Memory& memory_;  ///< The one in which activations are kept.
  const Pins& pins_;
  const TensorLives& lives_;
  const std::span<const std::optional<Block>> kept_;
  Program& program_;
  std::vector<StepId> stage_ends_;  ///< By step: the last step of its stage.
  std::vector<Block> blocks_;       ///< The kept tensors that are on chip now.
  std::array<std::vector<Block>, kMostMemories> taken_;
  bool at_top_ = false;
};

}  // namespace

void adopt_plan(const Job& job, const Pins& pins, const TensorLives& lives, std::span<const PlannedStage> stages,
                std::span<const std::optional<Block>> kept, Program& program) {
  Adopter(job, pins, lives, kept, program).run(stages);
}

}  // namespace ledge
